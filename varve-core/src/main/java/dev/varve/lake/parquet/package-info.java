/** Descriptions of Parquet files: those that an engine has written, and those that it is asked to read. */
@NullMarked
package dev.varve.lake.parquet;

import org.jspecify.annotations.NullMarked;
