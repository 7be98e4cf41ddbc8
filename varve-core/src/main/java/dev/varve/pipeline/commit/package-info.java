/** Turns finished slices into commits: batches, changes of schema, the change feed, and the protocol that keeps rejects in step with their table. */
@NullMarked
package dev.varve.pipeline.commit;

import org.jspecify.annotations.NullMarked;
