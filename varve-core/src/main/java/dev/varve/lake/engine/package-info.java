/** The port through which queries run. An engine reads given Parquet files and writes new ones; it knows nothing of Delta. */
@NullMarked
package dev.varve.lake.engine;

import org.jspecify.annotations.NullMarked;
