/** The two contenders of the benchmarks that run on a JVM. */
@NullMarked
package dev.varve.benchmarks;

import org.jspecify.annotations.NullMarked;
