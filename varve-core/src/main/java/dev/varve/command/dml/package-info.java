/** SQL statements that create, change and drop free tables. */
@NullMarked
package dev.varve.command.dml;

import org.jspecify.annotations.NullMarked;
