/** The checks that rows must pass before they are committed: expectations, keys, and the limit on rejects. */
@NullMarked
package dev.varve.pipeline.quality;

import org.jspecify.annotations.NullMarked;
