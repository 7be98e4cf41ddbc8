package dev.varve.spark;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;

import dev.varve.lake.engine.FileSplit;
import dev.varve.lake.engine.QueryColumn;
import dev.varve.lake.engine.Row;
import dev.varve.lake.engine.TaskSession;
import dev.varve.lake.parquet.ParquetOutput;
import dev.varve.lake.parquet.Scan;
import dev.varve.lake.storage.LocalLocation;
import dev.varve.lake.storage.Location;
import dev.varve.lake.storage.Scratch;
import dev.varve.shared.schema.Schema;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.sql.Relation;
import dev.varve.shared.sql.Sql;
import java.time.ZoneId;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.BinaryOperator;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.SparkContext;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.classic.SparkSession;
import org.jspecify.annotations.Nullable;

/** One slice's names for tables, over a {@code SparkSession} that all slices share. A session that runs nothing does not start Spark. */
final class ClusterSession implements TaskSession {
    private static final String PART = "varve_part";
    private final Supplier<SparkSession> spark;
    private final ZoneId zone;
    private final Supplier<SharedSparkContext> driver;
    private final SparkSettings settings;
    private final Map<String, LogicalPlan> tables = new HashMap<>();
    private final String jobGroup = "varve-" + UUID.randomUUID();
    private volatile Optional<SparkContext> started = Optional.empty();

    ClusterSession(
            Supplier<SparkSession> spark, Supplier<SharedSparkContext> driver, ZoneId zone, SparkSettings settings) {
        this.zone = zone;
        this.spark = spark;
        this.driver = driver;
        this.settings = settings;
    }

    private void join(SparkContext context) {
        started = Optional.of(context);
        context.setJobGroup(jobGroup, "Varve", true);
    }

    @Override
    public List<byte[]> run(Class<? extends BinaryOperator<byte[]>> entry, byte[] shared, List<byte[]> inputs) {
        return SparkCalls.make(() -> {
            SharedSparkContext running = driver.get();
            String archive = running.shipment().sendVarve();
            join(running.context());
            JavaSparkContext context = JavaSparkContext.fromSparkContext(running.context());
            Broadcast<byte[]> job = context.broadcast(shared);
            try {
                return context.parallelize(inputs, inputs.size())
                        .map(new ExecutorTask(archive, entry.getName(), job))
                        .collect();
            } finally {
                // Destroying it would fail a speculative attempt that is only just starting.
                job.unpersist(false);
            }
        });
    }

    @Override
    public Location folder(Scratch scratch) {
        return settings.isLocal() ? new LocalLocation(scratch.newFile("spark")) : scratch.newShared();
    }

    @Override
    public long partBytes() {
        return settings.partBytes();
    }

    private Dataset<org.apache.spark.sql.Row> analyse(String select) {
        SparkSession session = spark.get();
        join(session.sparkContext());
        return TableBindings.during(tables, () -> session.sql(SqlTranslator.of(select)));
    }

    @Override
    public ZoneId zone() {
        return zone;
    }

    @Override
    public Relation scan(Scan scan) {
        return scan(scan, scan.schema());
    }

    @Override
    public Relation scanNumbered(Scan scan) {
        return scan(scan, scan.schema().plus(List.of(FILE_NUMBER, ROW_NUMBER)));
    }

    private Relation scan(Scan scan, Schema output) {
        if (scan.files().isEmpty()) {
            return Relation.empty(output);
        }
        String name = "varve$scan" + tables.size();
        tables.put(
                name,
                SparkCalls.make(() -> new ClusterScan(spark.get(), scan)
                        .read(output)
                        .queryExecution()
                        .analyzed()));
        return new Relation("SELECT * FROM " + Sql.name(name), output);
    }

    @Override
    public void define(TableName name, String select) {
        tables.put(
                name.toString(),
                SparkCalls.make(() -> analyse(select).queryExecution().analyzed()));
    }

    @Override
    public Relation prepare(String select) {
        return QueryColumn.unique(
                Stream.of(SparkCalls.make(() -> analyse(select).schema().fields()))
                        .map(field -> new QueryColumn(
                                field.name(),
                                SparkTypes.storable(field.dataType()),
                                (value, column) -> Sql.cast(value, column.type())))
                        .toList(),
                select);
    }

    @Override
    public ParquetOutput write(Relation rows, Scratch scratch) {
        Location folder = folder(scratch);
        return SparkCalls.make(() -> {
            analyse(rows.select()).write().parquet(ClusterScan.path(folder).toString());
            return new ParquetOutput(rows.schema(), new JobOutput(spark.get(), folder, rows.schema()).files());
        });
    }

    @Override
    public Map<Long, ParquetOutput> writeParts(Relation rows, Schema columns, FileSplit split, Scratch scratch) {
        Location folder = folder(scratch);
        String order = Stream.concat(Stream.of(PART), split.order().stream().map(Sql::name))
                .collect(joining(", "));
        String parted = "SELECT %s, CAST(%s AS BIGINT) AS %s FROM %s"
                .formatted(Sql.names(columns.names()), split.part(), PART, rows.from());
        return SparkCalls.make(() -> {
            analyse(
                            split.order().isEmpty()
                                    ? "SELECT /*+ REBALANCE(%s) */ * FROM %s".formatted(PART, Sql.group(parted))
                                    : parted + " ORDER BY " + order)
                    .write()
                    .option("maxRecordsPerFile", split.rowsPerFile())
                    .partitionBy(PART)
                    .parquet(ClusterScan.path(folder).toString());
            return new JobOutput(spark.get(), folder, columns)
                    .files().stream()
                            .collect(groupingBy(
                                    file -> Long.valueOf(file.location()
                                            .uri()
                                            .getPath()
                                            .replaceFirst("(?s).*/" + PART + "=(\\d+)/.*", "$1")),
                                    TreeMap::new,
                                    Collectors.collectingAndThen(
                                            Collectors.toList(), files -> new ParquetOutput(columns, files))));
        });
    }

    @Override
    public Map<String, String> inDialect(Map<String, String> literals) {
        return literals.entrySet().stream()
                .collect(toMap(Map.Entry::getKey, literal -> SqlTranslator.of(literal.getValue())));
    }

    @Override
    public String jsonField(String json, String name) {
        return "from_json(%s, %s).%s".formatted(json, Sql.text(SqlTranslator.name(name) + " STRING"), Sql.name(name));
    }

    /** Spark has no infinite date. */
    @Override
    public String earliestDate() {
        return "-99999-01-01";
    }

    @Override
    public List<Row> query(String select) {
        return SparkCalls.make(() -> analyse(select).collectAsList()).stream()
                .map(ClusterSession::row)
                .toList();
    }

    @Override
    public Rows stream(String select) {
        Iterator<org.apache.spark.sql.Row> rows =
                SparkCalls.make(() -> analyse(select).toLocalIterator());
        return new Rows() {
            @Override
            public @Nullable Row next() {
                return SparkCalls.make(rows::hasNext) ? row(rows.next()) : null;
            }

            @Override
            public void close() {}
        };
    }

    private static Row row(org.apache.spark.sql.Row row) {
        return new Row(IntStream.range(0, row.size())
                .<@Nullable Object>mapToObj(i -> SparkTypes.plain(row.get(i)))
                .toList());
    }

    @Override
    public void interrupt() {
        started.ifPresent(context -> context.cancelJobGroup(jobGroup));
    }

    @Override
    public void close() {
        tables.clear();
    }
}
