package dev.varve.lake.parquet;

import dev.varve.lake.storage.Location;
import dev.varve.shared.schema.Schema;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A file that an engine has written, and that is not yet part of a table.
 *
 * @param statistics by column, or by path within a struct
 */
public record ParquetFile(
        Location location,
        Schema schema,
        long rows,
        long size,
        Map<List<String>, Statistics> statistics,
        Optional<Logged> logged) {
    /** How the table that it is borrowed from lists it. */
    public record Logged(String path, String statistics) {}

    public ParquetFile(
            Location location, Schema schema, long rows, long size, Map<List<String>, Statistics> statistics) {
        this(location, schema, rows, size, statistics, Optional.empty());
    }

    boolean mayHaveValues(String column) {
        Statistics known = statistics.get(List.of(column));
        return rows > 0 && (known == null || known.nulls < rows);
    }

    /** Returns the one text that all rows have in a column, if the statistics show that. */
    public Optional<String> onlyValue(String column) {
        return Optional.ofNullable(statistics.get(List.of(column)))
                .filter(known -> known.nulls == 0 && known.min.equals(known.max))
                .flatMap(Statistics::min);
    }

    /** Bounds are text, as DuckDB would cast them. They are missing where none can be given. */
    public record Statistics(long nulls, Optional<String> min, Optional<String> max) {}
}
