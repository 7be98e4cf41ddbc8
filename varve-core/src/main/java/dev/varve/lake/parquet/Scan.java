package dev.varve.lake.parquet;

import dev.varve.lake.storage.Location;
import dev.varve.shared.schema.Column;
import dev.varve.shared.schema.Schema;
import java.util.Collection;
import java.util.List;
import java.util.Map;

/**
 * Parquet files to be read as one table, by column name. A column that a file lacks is null.
 *
 * @param partitionColumns the columns whose values are given here, and are not in the files
 */
public record Scan(Schema schema, List<String> partitionColumns, List<File> files, Physical physical) {
    /**
     * @param size in bytes, or 0 if it is not known
     * @param partition values as text; a null value is left out
     * @param deleted the positions of rows that are not to be read, in order
     * @param foreign whether another tool wrote it, which may spell timestamps in older ways
     */
    public record File(
            Location location, long size, Map<String, String> partition, List<Long> deleted, boolean foreign) {
        public File(Location location, Map<String, String> partition) {
            this(location, 0, partition, List.of(), false);
        }

        public File(ParquetFile written, Map<String, String> partition) {
            this(written.location(), written.size(), partition, List.of(), false);
        }
    }

    /**
     * How the files spell the columns.
     *
     * @param schema in the same order and shape as the scan's
     * @param ids Parquet field ids by physical name, where columns go by those
     */
    public record Physical(Schema schema, Map<String, Integer> ids) {}

    public Scan(Schema schema, List<String> partitionColumns, List<File> files) {
        this(schema, partitionColumns, files, new Physical(schema, Map.of()));
    }

    public static Scan of(Schema schema, Collection<ParquetOutput> written) {
        return new Scan(
                schema,
                List.of(),
                written.stream()
                        .flatMap(rows -> rows.files().stream())
                        .map(file -> new File(file, Map.of()))
                        .toList());
    }

    public static Scan of(ParquetOutput rows) {
        return of(rows.schema(), List.of(rows));
    }

    public Scan withFiles(List<File> others) {
        return new Scan(schema, partitionColumns, others, physical);
    }

    /** With one more column, which the files hold under its own name. */
    public Scan plus(Column column) {
        return new Scan(
                schema.plus(List.of(column)),
                partitionColumns,
                files,
                new Physical(physical.schema.plus(List.of(column)), Map.of()));
    }
}
