/** Slices, their grains, and lengths and windows of time. */
@NullMarked
package dev.varve.time;

import org.jspecify.annotations.NullMarked;
