/** The checks that rows must pass before they are committed: expectations, keys, and the limit on rejects. */
@NullMarked
package dev.varve.quality;

import org.jspecify.annotations.NullMarked;
