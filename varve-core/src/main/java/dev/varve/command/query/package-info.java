/** Gives the names in a user's query their meaning: the lake's tables, the information schema, and what a reader is granted. */
@NullMarked
package dev.varve.command.query;

import org.jspecify.annotations.NullMarked;
