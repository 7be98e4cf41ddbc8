/** The small immutable values that every other package shares: names, slices, types, receipts and errors. */
@NullMarked
package dev.varve.value;

import org.jspecify.annotations.NullMarked;
