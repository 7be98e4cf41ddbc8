/** Every port that an optional part of Varve implements, and {@link dev.varve.spi.OptionalParts}, which finds the implementations. */
@NullMarked
package dev.varve.spi;

import org.jspecify.annotations.NullMarked;
