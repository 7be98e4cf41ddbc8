/** Gives the names in a query their meaning: the rows that a slice reads of each input, and the views, macros and variables. */
@NullMarked
package dev.varve.pipeline.bind;

import org.jspecify.annotations.NullMarked;
