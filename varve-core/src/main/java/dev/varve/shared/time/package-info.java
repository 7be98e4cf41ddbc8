/** Slices, their grains, and lengths and windows of time. */
@NullMarked
package dev.varve.shared.time;

import org.jspecify.annotations.NullMarked;
