/** What the loads and builds of one run share: its threads, its progress, its report, and the slices that have failed or are blocked. */
@NullMarked
package dev.varve.pipeline.execution;

import org.jspecify.annotations.NullMarked;
