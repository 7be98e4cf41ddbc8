/** Compares what has arrived with the receipts, and says what to do and why. Pure functions: no I/O and no clock. */
@NullMarked
package dev.varve.pipeline.plan;

import org.jspecify.annotations.NullMarked;
