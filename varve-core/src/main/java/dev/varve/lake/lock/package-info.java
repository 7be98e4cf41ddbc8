/** Keeps a lake's writers apart: most take turns at each table, and some need the whole lake to stand still. */
@NullMarked
package dev.varve.lake.lock;

import org.jspecify.annotations.NullMarked;
