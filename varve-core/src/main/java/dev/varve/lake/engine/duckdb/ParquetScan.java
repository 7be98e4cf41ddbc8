package dev.varve.lake.engine.duckdb;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import dev.varve.lake.engine.EngineSession;
import dev.varve.lake.parquet.Scan;
import dev.varve.lake.storage.LocalCopies;
import dev.varve.lake.storage.LocalLocation;
import dev.varve.shared.error.Failure;
import dev.varve.shared.schema.Column;
import dev.varve.shared.schema.ColumnType;
import dev.varve.shared.schema.Scalar;
import dev.varve.shared.schema.Schema;
import dev.varve.shared.sql.Relation;
import dev.varve.shared.sql.Sql;
import dev.varve.shared.text.Words;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The query that reads a {@link Scan}.
 *
 * @param paths where each of its files is on this machine
 */
record ParquetScan(Scan scan, List<Path> paths, EngineSession session) {
    private static final String FILE = "CAST(file_index AS BIGINT)";

    static ParquetScan of(Scan scan, EngineSession session, LocalCopies copies) {
        // Files in a bucket are fetched side by side.
        boolean fetches = scan.files().stream().anyMatch(file -> !(file.location() instanceof LocalLocation));
        return new ParquetScan(
                scan,
                (fetches ? scan.files().parallelStream() : scan.files().stream())
                        .map(file -> whole(file, copies.add(file.location().hold())))
                        .toList(),
                session);
    }

    /** A file of another size than the log says has been replaced or cut, and may read well all the same. A missing one is left to the engine. */
    private static Path whole(Scan.File file, Path copy) {
        long size = copy.toFile().length();
        if (file.size() > 0 && size > 0 && size != file.size()) {
            throw new Failure(
                    "The data file %s has %s, and its table's log says %s. The table is damaged; varve status says how to repair it."
                            .formatted(
                                    file.location().uri(),
                                    Words.count(size, "byte"),
                                    Words.count(file.size(), "byte")));
        }
        return copy;
    }

    /** @param output the scan's columns, and perhaps those that number its files and rows */
    Relation read(Schema output) {
        if (scan.files().isEmpty()) {
            return new Relation(Sql.noRows(output), output);
        }
        Set<Path> legacy = withLegacyTimestamps();
        Map<Boolean, List<Integer>> groups =
                IntStream.range(0, scan.files().size()).boxed().collect(groupingBy(i -> legacy.contains(paths.get(i))));
        List<String> selects = groups.entrySet().stream()
                .map(group -> new Group(
                                scan, paths, group.getValue(), group.getKey() ? ParquetTypes.INT96 : ParquetTypes.USUAL)
                        .select(output))
                .toList();
        return new Relation(selects.size() == 1 ? selects.get(0) : Sql.union(selects), output);
    }

    /** The files with {@link ParquetTypes#INT96}. */
    private Set<Path> withLegacyTimestamps() {
        List<Path> foreign = IntStream.range(0, paths.size())
                .filter(i -> scan.files().get(i).foreign())
                .mapToObj(paths::get)
                .toList();
        if (foreign.isEmpty() || !scan.schema().toString().contains("timestamp")) {
            return Set.of();
        }
        return session
                .query("SELECT DISTINCT file_name FROM parquet_schema([%s]) WHERE type = 'INT96'"
                        .formatted(listed(foreign)))
                .stream()
                .map(row -> Path.of(row.text(0)))
                .collect(toSet());
    }

    private static String listed(List<Path> files) {
        return files.stream().map(Sql::path).collect(joining(", "));
    }

    /**
     * Files that are read alike.
     *
     * @param numbers their positions in the scan
     * */
    private record Group(Scan scan, List<Path> paths, List<Integer> numbers, ParquetTypes types) {
        private List<Scan.File> files() {
            return numbers.stream().map(scan.files()::get).toList();
        }

        String select(Schema output) {
            List<String> values = new ArrayList<>();
            List<String> stored = new ArrayList<>();
            for (int i = 0; i < scan.schema().columns().size(); i++) {
                Column column = scan.schema().columns().get(i);
                Column physical = scan.physical().schema().columns().get(i);
                if (scan.partitionColumns().contains(column.name())) {
                    values.add(perFile(file ->
                            partitionValue(file.partition().get(column.name()), physical.type(), column.type())));
                } else {
                    Integer id = scan.physical().ids().get(physical.name());
                    stored.add("%s: {name: 'c%s', type: %s, default_value: NULL}"
                            .formatted(
                                    id == null ? Sql.text(physical.name()) : id,
                                    i,
                                    Sql.text(Sql.type(types.asRead(physical.type())))));
                    values.add(whole(types.convert("c" + i, physical.type(), column.type()), column.type()));
                }
            }
            values.add(numbers.size() == scan.files().size() ? FILE : numbers + "[" + FILE + " + 1]");
            values.add("file_row_number");
            return "SELECT %s FROM read_parquet([%s], hive_partitioning = false, can_have_nan = %s, schema = MAP {%s})%s"
                    .formatted(
                            IntStream.range(0, output.columns().size())
                                    .mapToObj(i -> values.get(i) + " AS "
                                            + Sql.name(output.columns().get(i).name()))
                                    .collect(joining(", ")),
                            listed(numbers.stream().map(paths::get).toList()),
                            // Other writers leave a NaN out of a row group's bounds, by which DuckDB would skip it.
                            files().stream().anyMatch(Scan.File::foreign),
                            String.join(", ", stored),
                            undeleted());
        }

        /** DuckDB 2.0 crashes if it pushes a struct's field down to a file that lacks it. This keeps the struct whole. */
        private static String whole(String value, ColumnType type) {
            return type instanceof ColumnType.Struct
                    ? "CASE WHEN %s IS NULL THEN NULL ELSE %1$s END".formatted(value)
                    : value;
        }

        private String perFile(Function<Scan.File, String> value) {
            List<String> values = files().stream().map(value).toList();
            return Set.copyOf(values).size() == 1
                    ? values.get(0)
                    : "[" + String.join(", ", values) + "][" + FILE + " + 1]";
        }

        private static String partitionValue(@Nullable String text, ColumnType stored, ColumnType type) {
            if (text != null && type == Scalar.BINARY) {
                return "encode(" + Sql.text(text) + ")";
            }
            return Sql.literal(
                    text != null && stored == Scalar.TIMESTAMP && !text.endsWith("Z") ? text + "Z" : text, type);
        }

        /** Deleted rows go to the engine as a string of bits for each file. */
        private String undeleted() {
            List<Scan.File> files = files();
            String cases = IntStream.range(0, files.size())
                    .filter(i -> !files.get(i).deleted().isEmpty())
                    .mapToObj(i -> {
                        List<Long> deleted = files.get(i).deleted();
                        long last = deleted.get(deleted.size() - 1);
                        byte[] bits = new byte[Math.toIntExact(last / Byte.SIZE + 1)];
                        deleted.forEach(row -> bits[(int) (row / Byte.SIZE)] |= (byte) (0x80 >> (row % Byte.SIZE)));
                        return "WHEN file_index = %s AND file_row_number <= %s THEN get_bit(CAST(from_base64('%s') AS BIT), CAST(file_row_number AS INTEGER)) = 0"
                                .formatted(i, last, Base64.getEncoder().encodeToString(bits));
                    })
                    .collect(joining(" "));
            return cases.isEmpty() ? "" : " WHERE CASE " + cases + " ELSE true END";
        }
    }
}
