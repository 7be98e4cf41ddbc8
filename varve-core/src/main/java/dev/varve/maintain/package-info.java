/** Changes to stored tables that no plan makes: SQL statements on free tables, and the rewriting that any change of schema needs. */
@NullMarked
package dev.varve.maintain;

import org.jspecify.annotations.NullMarked;
