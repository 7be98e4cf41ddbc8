package dev.varve.spark;

import static java.util.stream.Collectors.toMap;
import static org.apache.spark.sql.functions.count;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.max;
import static org.apache.spark.sql.functions.min;
import static org.apache.spark.sql.functions.substring;

import dev.varve.lake.parquet.ParquetFile;
import dev.varve.lake.storage.Location;
import dev.varve.shared.error.Failure;
import dev.varve.shared.schema.ColumnType;
import dev.varve.shared.schema.Scalar;
import dev.varve.shared.schema.Schema;
import dev.varve.shared.text.Words;
import java.io.IOException;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.LocatedFileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RemoteIterator;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.classic.SparkSession;
import org.jspecify.annotations.Nullable;

/** The files that a job has written. The executors work out their statistics, so the driver gets one row for each file. */
record JobOutput(SparkSession spark, Location folder, Schema schema) {
    /** More than a Delta log keeps of a text, so that it still knows one that was cut. */
    private static final int LONGEST_TEXT = 200;

    private static final DateTimeFormatter INSTANT = DateTimeFormatter.ofPattern(
                    "uuuu-MM-dd HH:mm:ss.SSSSSS'+00'", Locale.ROOT)
            .withZone(ZoneOffset.UTC);

    List<ParquetFile> files() throws IOException {
        Map<Location, Long> sizes = sizes();
        if (sizes.isEmpty()) {
            return List.of();
        }
        List<Map.Entry<List<String>, ColumnType>> leaves =
                List.copyOf(schema.leaves().entrySet());
        Map<String, Row> measured = ClusterScan.open(spark, schema, List.copyOf(sizes.keySet()))
                .groupBy(ClusterScan.FILE)
                .agg(
                        count(lit(1)),
                        leaves.stream()
                                .flatMap(leaf -> measures(leaf.getKey(), leaf.getValue()))
                                .toArray(Column[]::new))
                .collectAsList()
                .stream()
                .collect(toMap(row -> row.getString(0), row -> row));
        List<ParquetFile> files = sizes.entrySet().stream()
                .map(file -> {
                    Row row = measured.remove(ClusterScan.identity(ClusterScan.path(file.getKey())));
                    Map<List<String>, ParquetFile.Statistics> statistics = new HashMap<>();
                    for (int i = 0; row != null && i < leaves.size(); i++) {
                        statistics.put(
                                leaves.get(i).getKey(),
                                statistics(
                                        row.getLong(1) - row.getLong(2 + 3 * i),
                                        row.get(3 + 3 * i),
                                        row.get(4 + 3 * i)));
                    }
                    return new ParquetFile(
                            file.getKey(), schema, row == null ? 0 : row.getLong(1), file.getValue(), statistics);
                })
                .toList();
        if (!measured.isEmpty()) {
            throw new Failure("Spark names a file otherwise than Varve does: " + Words.list(measured.keySet()));
        }
        return files;
    }

    private Map<Location, Long> sizes() throws IOException {
        Path root = ClusterScan.path(folder);
        FileSystem files = root.getFileSystem(spark.sessionState().newHadoopConf());
        Map<Location, Long> sizes = new LinkedHashMap<>();
        for (RemoteIterator<LocatedFileStatus> all = files.listFiles(root, true); all.hasNext(); ) {
            LocatedFileStatus file = all.next();
            String below = file.getPath()
                    .toUri()
                    .getPath()
                    .substring(root.toUri().getPath().length() + 1);
            // An executor that was lost leaves its attempts in a hidden folder.
            if (below.matches("([^_./][^/]*/)?part-[^/]*\\.parquet")) {
                sizes.put(folder.child(below), file.getLen());
            }
        }
        return sizes;
    }

    private Stream<Column> measures(List<String> path, ColumnType type) {
        Column value = new Column("c" + schema.names().indexOf(path.get(0)));
        for (String field : path.subList(1, path.size())) {
            value = value.getField(field);
        }
        Column bounded = type == Scalar.BINARY || type == Scalar.TIMESTAMP_NTZ || type.isNested()
                ? lit(null)
                : type == Scalar.STRING ? substring(value, 1, LONGEST_TEXT) : value;
        return Stream.of(count(value), min(bounded), max(bounded));
    }

    /** To Spark, NaN is the greatest number, and where there is one a file has no bounds. */
    private static ParquetFile.Statistics statistics(long nulls, @Nullable Object min, @Nullable Object max) {
        boolean ordered = !(max instanceof Number number && Double.isNaN(number.doubleValue()));
        Function<@Nullable Object, Optional<String>> text = bound -> Optional.ofNullable(bound)
                .filter(value ->
                        ordered && !(value instanceof Number number && Double.isInfinite(number.doubleValue())))
                .map(value -> value instanceof Instant instant ? INSTANT.format(instant) : value.toString());
        return new ParquetFile.Statistics(nulls, text.apply(min), text.apply(max));
    }
}
