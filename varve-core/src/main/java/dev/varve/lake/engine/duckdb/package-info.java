/** The embedded engine. One in-memory database serves a process, and each session has a catalog of its own in it. */
@NullMarked
package dev.varve.lake.engine.duckdb;

import org.jspecify.annotations.NullMarked;
