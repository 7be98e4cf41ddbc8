/** Answers what clients ask of PostgreSQL's catalog. */
@NullMarked
package dev.varve.sqlport.catalog;

import org.jspecify.annotations.NullMarked;
