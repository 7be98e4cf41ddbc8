/** Finds a source's files, and turns a delivery into Parquet: columns by name, no value changed, every record accounted for. */
@NullMarked
package dev.varve.ingest;

import org.jspecify.annotations.NullMarked;
