/** Values as PostgreSQL's types, in text and in binary. */
@NullMarked
package dev.varve.sqlport.types;

import org.jspecify.annotations.NullMarked;
