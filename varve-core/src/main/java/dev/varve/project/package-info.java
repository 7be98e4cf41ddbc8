/**
 * Reads and checks {@code varve.yaml} and {@code models/} into immutable records.
 * Whatever is wrong with them is a {@link dev.varve.shared.error.UserError} that names the file and the line.
 */
@NullMarked
package dev.varve.project;

import org.jspecify.annotations.NullMarked;
