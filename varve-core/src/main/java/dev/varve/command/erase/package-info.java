/** The {@code erase} command, which removes a value from a source, from everything built from it, and from their history. */
@NullMarked
package dev.varve.command.erase;

import org.jspecify.annotations.NullMarked;
