/** Writes rows as the files that other programs open. */
@NullMarked
package dev.varve.command.export;

import org.jspecify.annotations.NullMarked;
