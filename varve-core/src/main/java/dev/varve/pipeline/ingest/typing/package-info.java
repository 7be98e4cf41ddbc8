/**
 * Matches headers to columns by name, and finds each column's type from all of its values.
 * This is the authority on what a value means; the engine's one-pass casts accept only what they are sure to read alike.
 */
@NullMarked
package dev.varve.pipeline.ingest.typing;

import org.jspecify.annotations.NullMarked;
