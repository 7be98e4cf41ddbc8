/**
 * The {@code why} command. Two states of a table's slices are two trees of receipts, and the leaves in which those differ are the causes. It applies one cause
 * after another, and computes only the slices that lie between a cause and the figure.
 */
@NullMarked
package dev.varve.command.why;

import org.jspecify.annotations.NullMarked;
