/** Executes a model's plan: it shows the query its inputs as views, runs it, and stores the rows with one of three materializers. */
@NullMarked
package dev.varve.pipeline.build;

import org.jspecify.annotations.NullMarked;
