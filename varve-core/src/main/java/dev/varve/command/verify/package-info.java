/** The {@code verify} and {@code reproduce} commands, which compute slices again and compare them with what is stored. */
@NullMarked
package dev.varve.command.verify;

import org.jspecify.annotations.NullMarked;
