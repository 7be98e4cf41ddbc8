/** The {@code publish} command, which copies changed slices to a warehouse or to files. */
@NullMarked
package dev.varve.command.publish;

import org.jspecify.annotations.NullMarked;
