package dev.varve.value;

import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.Map;

/**
 * Parquet files to be read as one table, by column name. A column that a file lacks is null.
 *
 * @param partitionColumns the columns whose values are given here, and are not in the files
 */
public record Scan(Schema schema, List<String> partitionColumns, List<File> files) {
    /** @param partition values as text; a null value is left out */
    public record File(Path path, Map<String, String> partition) {}

    public static Scan of(Schema schema, Collection<ParquetFile> files) {
        return new Scan(
                schema,
                List.of(),
                files.stream().map(file -> new File(file.path(), Map.of())).toList());
    }

    public static Scan of(ParquetFile file) {
        return of(file.schema(), List.of(file));
    }
}
