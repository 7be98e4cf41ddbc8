package dev.varve.spark;

import static org.apache.spark.sql.functions.broadcast;
import static org.apache.spark.sql.functions.coalesce;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.raise_error;

import dev.varve.lake.parquet.Scan;
import dev.varve.lake.storage.Location;
import dev.varve.shared.schema.ColumnType;
import dev.varve.shared.schema.Scalar;
import dev.varve.shared.schema.Schema;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** Reads a {@link Scan}. What differs from file to file is joined to the rows by the file's path. */
record ClusterScan(SparkSession spark, Scan scan) {
    static final String FILE = "varve_file";
    private static final String ROW = "varve_row";
    private static final String NUMBER = "varve_number";

    static Path path(Location location) {
        URI uri = location.uri();
        return new Path(uri.getScheme().equals("s3") ? "s3a" : uri.getScheme(), uri.getAuthority(), uri.getPath());
    }

    /** Returns a path in the form in which Spark reports a row's file. */
    static String identity(Path path) {
        return new Path(path.toString()).toUri().toString();
    }

    /** The files' columns as {@code c0}, {@code c1} and so on, with each row's file and position. A path is never a glob or a partition. */
    static Dataset<Row> open(SparkSession spark, Schema schema, List<Location> files) {
        Dataset<Row> rows = spark.read()
                .schema(SparkTypes.of(schema))
                .option("__globPaths__", false)
                .option("recursiveFileLookup", true)
                .parquet(files.stream().map(file -> path(file).toString()).toArray(String[]::new));
        Column facts = rows.metadataColumn("_metadata");
        return rows.select(Stream.concat(
                        IntStream.range(0, schema.columns().size())
                                .mapToObj(i -> new Column(SqlTranslator.name(
                                                schema.names().get(i)))
                                        .as("c" + i)),
                        Stream.of(
                                facts.getField("file_path").as(FILE),
                                facts.getField("row_index").as(ROW)))
                .toArray(Column[]::new));
    }

    /** @param output the scan's columns, and perhaps those that number its files and rows */
    Dataset<Row> read(Schema output) {
        List<String> names = scan.schema().names();
        Schema stored = new Schema(IntStream.range(0, names.size())
                .filter(i -> !scan.partitionColumns().contains(names.get(i)))
                .mapToObj(scan.physical().schema().columns()::get)
                .toList());
        Dataset<Row> rows = undeleted(open(
                spark, stored, scan.files().stream().map(Scan.File::location).toList()));
        boolean alike = output.equals(scan.schema())
                && scan.files().stream().map(Scan.File::partition).distinct().count() == 1;
        List<Column> values = new ArrayList<>();
        for (int i = 0; i < names.size(); i++) {
            int partition = scan.partitionColumns().indexOf(names.get(i));
            dev.varve.shared.schema.Column physical =
                    scan.physical().schema().columns().get(i);
            Column value = partition < 0
                    ? new Column("c" + stored.columns().indexOf(physical))
                    : alike ? lit(partitionValue(scan.files().get(0), names.get(i))) : new Column("p" + partition);
            values.add(value.cast(SparkTypes.of(scan.schema().columns().get(i).type())));
        }
        values.add(coalesce(new Column(NUMBER), raise_error(lit("Spark names a file otherwise than Varve does."))));
        values.add(new Column(ROW));
        return (alike ? rows : rows.join(broadcast(files()), new String[] {FILE}, "left"))
                .select(IntStream.range(0, output.columns().size())
                        .mapToObj(i -> values.get(i).as(output.names().get(i)))
                        .toArray(Column[]::new));
    }

    /** An instant without a zone is in UTC here. */
    private @Nullable String partitionValue(Scan.File file, String column) {
        String text = file.partition().get(column);
        ColumnType type = scan.physical()
                .schema()
                .columns()
                .get(scan.schema().names().indexOf(column))
                .type();
        return text != null && type == Scalar.TIMESTAMP && !text.endsWith("Z") ? text + "Z" : text;
    }

    private Dataset<Row> files() {
        StructType columns = new StructType().add(FILE, "string").add(NUMBER, "long");
        for (int i = 0; i < scan.partitionColumns().size(); i++) {
            columns = columns.add("p" + i, "string");
        }
        return spark.createDataFrame(
                IntStream.range(0, scan.files().size())
                        .mapToObj(i -> RowFactory.create(Stream.concat(
                                        Stream.of(
                                                identity(
                                                        path(scan.files().get(i).location())),
                                                (long) i),
                                        scan.partitionColumns().stream()
                                                .map(column -> partitionValue(
                                                        scan.files().get(i), column)))
                                .toArray()))
                        .toList(),
                columns);
    }

    private Dataset<Row> undeleted(Dataset<Row> rows) {
        List<Row> deleted = scan.files().stream()
                .flatMap(file -> {
                    String identity = identity(path(file.location()));
                    return file.deleted().stream().map(row -> RowFactory.create(identity, row));
                })
                .toList();
        return deleted.isEmpty()
                ? rows
                : rows.join(
                        spark.createDataFrame(
                                deleted, new StructType().add(FILE, "string").add(ROW, "long")),
                        new String[] {FILE, ROW},
                        "left_anti");
    }
}
