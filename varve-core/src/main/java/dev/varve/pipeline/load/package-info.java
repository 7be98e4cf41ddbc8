/** Executes a source's plan: it turns deliveries and feeds into slices. It also loads files into free tables. */
@NullMarked
package dev.varve.pipeline.load;

import org.jspecify.annotations.NullMarked;
