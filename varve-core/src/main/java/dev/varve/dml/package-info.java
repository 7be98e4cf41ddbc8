/** SQL statements that create, change and drop free tables. */
@NullMarked
package dev.varve.dml;

import org.jspecify.annotations.NullMarked;
