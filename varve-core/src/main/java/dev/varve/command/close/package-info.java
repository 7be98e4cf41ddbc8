/** Closes a period, so that its slices keep their rows, and opens it again. The planner holds them. */
@NullMarked
package dev.varve.command.close;

import org.jspecify.annotations.NullMarked;
