/** One class per file format. Each gives a file's records as names and untyped cells, and decides nothing about columns or types. */
@NullMarked
package dev.varve.ingest.format;

import org.jspecify.annotations.NullMarked;
