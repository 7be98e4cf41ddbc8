/** The names and types of tables and columns. */
@NullMarked
package dev.varve.shared.schema;

import org.jspecify.annotations.NullMarked;
