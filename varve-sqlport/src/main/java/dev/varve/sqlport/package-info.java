/** Serves readers in version 3.0 of PostgreSQL's protocol. It reaches the lake only through the public API. */
@NullMarked
package dev.varve.sqlport;

import org.jspecify.annotations.NullMarked;
