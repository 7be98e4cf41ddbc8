/** The names and types of tables and columns. */
@NullMarked
package dev.varve.schema;

import org.jspecify.annotations.NullMarked;
