/** Delta tables: their snapshots, the receipts in them, and Varve's own commit writer. */
@NullMarked
package dev.varve.lake.table;

import org.jspecify.annotations.NullMarked;
