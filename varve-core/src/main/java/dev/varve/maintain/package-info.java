/** Changes to stored tables that no plan makes: SQL statements on free tables, optimize, vacuum and restore. Also what every change needs:
 * the rewriting for another schema, and the change feed. */
@NullMarked
package dev.varve.maintain;

import org.jspecify.annotations.NullMarked;
