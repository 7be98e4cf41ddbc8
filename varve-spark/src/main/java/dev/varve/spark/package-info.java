/** Spark as an engine. Executors read and write the lake's files themselves, and need no class of Varve's. */
@NullMarked
package dev.varve.spark;

import org.jspecify.annotations.NullMarked;
