/** The only package that uses Delta Kernel: it replays logs and writes checkpoints, over Varve's own storage. */
@NullMarked
package dev.varve.lake.table.kernel;

import org.jspecify.annotations.NullMarked;
