/** Remembers which tables have been found up to date, and tells cheaply whether they still are. */
@NullMarked
package dev.varve.pipeline.index;

import org.jspecify.annotations.NullMarked;
