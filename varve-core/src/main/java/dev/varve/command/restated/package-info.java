/** The {@code restated} command, which lists the slices whose values have changed since a tag or a time. */
@NullMarked
package dev.varve.command.restated;

import org.jspecify.annotations.NullMarked;
