/** Environments: a catalog that lies over production's, the executors that adopt its slices, and its comparison with production. */
@NullMarked
package dev.varve.command.environment;

import org.jspecify.annotations.NullMarked;
