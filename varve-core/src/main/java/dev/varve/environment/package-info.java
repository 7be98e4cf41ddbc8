/** Compares an environment with production. */
@NullMarked
package dev.varve.environment;

import org.jspecify.annotations.NullMarked;
