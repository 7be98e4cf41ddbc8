/** Turns a delivery's files into Parquet. Columns are matched by name, no value is changed, and every record is accounted for. */
@NullMarked
package dev.varve.pipeline.ingest;

import org.jspecify.annotations.NullMarked;
