/** What the kinds mean: which slices a model has, what each reads of its inputs, and the SQL around the user's query. No I/O. */
@NullMarked
package dev.varve.project.model;

import org.jspecify.annotations.NullMarked;
