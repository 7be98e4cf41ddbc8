/** PostgreSQL's values within a translated query: their literals, casts and texts. */
@NullMarked
package dev.varve.sqlport.dialect.value;

import org.jspecify.annotations.NullMarked;
