package dev.varve.lake.parquet;

import dev.varve.lake.storage.Requests;
import dev.varve.shared.schema.Schema;
import java.util.List;

/** The Parquet files that one query has written. */
public record ParquetOutput(Schema schema, List<ParquetFile> files) {
    public long rows() {
        return files.stream().mapToLong(ParquetFile::rows).sum();
    }

    public boolean mayHaveValues(String column) {
        return files.stream().anyMatch(file -> file.mayHaveValues(column));
    }

    /** Unites outputs with the same columns, of which there is at least one. */
    public static ParquetOutput of(List<ParquetOutput> parts) {
        return new ParquetOutput(
                parts.get(0).schema(),
                parts.stream().flatMap(part -> part.files.stream()).toList());
    }

    /** Leaves out the files without rows, but for the first if there is no other. */
    public ParquetOutput withoutEmptyFiles() {
        return new ParquetOutput(
                schema,
                rows() == 0
                        ? files.stream().limit(1).toList()
                        : files.stream().filter(file -> file.rows() > 0).toList());
    }

    public void discard() {
        Requests.forEach(files, file -> file.location().discard());
    }
}
