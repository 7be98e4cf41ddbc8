package dev.varve.pipeline.ingest;

import dev.varve.lake.parquet.ParquetOutput;
import dev.varve.shared.receipt.ColumnNotation;
import dev.varve.shared.schema.SettledColumn;
import dev.varve.shared.schema.SystemColumns;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * A delivery that has been read.
 *
 * @param rejects with the columns {@link SystemColumns#REJECTS}
 * @param settled the columns, as this delivery leaves them
 * @param notations for its receipt
 * @param formerNames for a column that has a new name, the ones that it was stored under
 * @param unended the files whose last line has no end
 * @param sometimesAbsent the columns that some of its changes have left out
 */
public record IngestResult(
        ParquetOutput rows,
        List<ParquetOutput> rejects,
        List<SettledColumn> settled,
        Set<ColumnNotation> notations,
        Map<String, List<String>> formerNames,
        Set<String> unended,
        Set<String> sometimesAbsent,
        List<FileWarning> notices) {
    public static final String NO_ROWS = "has no rows.";

    /** @param text the rest of a sentence that begins with the file's name */
    public record FileWarning(String file, String text) {}
}
