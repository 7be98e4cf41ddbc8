/** Reads the cells of workbooks as they are stored, a row at a time. */
@NullMarked
package dev.varve.pipeline.ingest.workbook;

import org.jspecify.annotations.NullMarked;
