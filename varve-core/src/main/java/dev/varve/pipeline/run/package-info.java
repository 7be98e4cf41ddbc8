/** The one loop behind {@code run}, {@code plan} and {@code status}: it takes the tables in order, plans each, and hands the plan to an executor. */
@NullMarked
package dev.varve.pipeline.run;

import org.jspecify.annotations.NullMarked;
