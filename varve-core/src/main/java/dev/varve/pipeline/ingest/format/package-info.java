/** One class per file format. Each gives a file's records as names and untyped cells, and decides nothing about columns or types. */
@NullMarked
package dev.varve.pipeline.ingest.format;

import org.jspecify.annotations.NullMarked;
