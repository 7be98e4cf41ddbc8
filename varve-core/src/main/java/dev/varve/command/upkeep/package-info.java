/** The {@code optimize} and {@code vacuum} commands, which change a table's files and none of its rows. */
@NullMarked
package dev.varve.command.upkeep;

import org.jspecify.annotations.NullMarked;
