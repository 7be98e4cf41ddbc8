package dev.varve.parquet;

import dev.varve.schema.Schema;
import java.util.List;

/** The Parquet files that one query has written. */
public record ParquetOutput(Schema schema, List<ParquetFile> files) {
    public long rows() {
        return files.stream().mapToLong(ParquetFile::rows).sum();
    }

    public boolean mayHaveValues(String column) {
        return files.stream().anyMatch(file -> file.mayHaveValues(column));
    }

    public void discard() {
        files.forEach(file -> file.location().discard());
    }
}
