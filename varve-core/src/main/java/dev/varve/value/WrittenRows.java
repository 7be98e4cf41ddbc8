package dev.varve.value;

import java.util.List;

/** The result of one query, in one file or more. */
public record WrittenRows(Schema schema, List<ParquetFile> files) {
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
