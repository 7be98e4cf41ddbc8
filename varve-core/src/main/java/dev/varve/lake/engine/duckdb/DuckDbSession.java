package dev.varve.lake.engine.duckdb;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.varve.lake.engine.EmbeddedSession;
import dev.varve.lake.engine.FileSplit;
import dev.varve.lake.engine.QueryColumn;
import dev.varve.lake.engine.Row;
import dev.varve.lake.parquet.ParquetFile;
import dev.varve.lake.parquet.ParquetOutput;
import dev.varve.lake.parquet.Scan;
import dev.varve.lake.storage.LocalCopies;
import dev.varve.lake.storage.Scratch;
import dev.varve.shared.schema.Column;
import dev.varve.shared.schema.Scalar;
import dev.varve.shared.schema.Schema;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.sql.Relation;
import dev.varve.shared.sql.Sql;
import dev.varve.shared.sql.SqlText;
import dev.varve.shared.text.Digest;
import java.nio.file.Path;
import java.time.Duration;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A connection with a catalog of its own, so that sessions can give one name to different rows. */
final class DuckDbSession implements EmbeddedSession {
    private static final String PART = "varve_part";
    /** The column of RETURN_STATS that has a file's partition. */
    private static final int PARTITION_KEYS = 5;

    private static final long WORTH_A_BITMAP = 10_000;
    private static final long BITS_PER_ROW = 256;
    private static final long MOST_BITS = 1L << 28;

    private final DuckDbEngine engine;
    private final String catalog;
    private final ZoneId zone;
    private final LocalCopies copies = new LocalCopies();
    private volatile @Nullable JdbcConnection connected;

    private final Runnable afterClose;
    private final Map<TableName, String> views = new HashMap<>();
    private final List<Path> discarded = new ArrayList<>();
    private boolean keepsZonelessTimes;
    private volatile boolean interrupted;

    DuckDbSession(DuckDbEngine engine, String catalog, ZoneId zone, Runnable afterClose) {
        this.afterClose = afterClose;
        this.engine = engine;
        this.catalog = Sql.name(catalog);
        this.zone = zone;
    }

    /** A session that runs nothing does not start the engine. */
    private JdbcConnection connection() {
        if (connected == null) {
            connected = engine.connect();
            connected.execute(
                    "ATTACH ':memory:' AS %s; USE %s; SET SESSION TimeZone = %s; SET SESSION Calendar = 'gregorian'"
                            .formatted(catalog, catalog, Sql.text(zone.getId())));
        }
        return connected;
    }

    @Override
    public void interrupt() {
        interrupted = true;
        Optional.ofNullable(connected).ifPresent(JdbcConnection::interrupt);
    }

    @Override
    public boolean isInterrupted() {
        return interrupted;
    }

    @Override
    public void discardOnClose(Path file) {
        discarded.add(file);
    }

    @Override
    public void handOver(Relation rows, Path file) {
        connection()
                .execute(
                        "COPY %s TO %s (FORMAT parquet, COMPRESSION uncompressed, DICTIONARY_SIZE_LIMIT 0, WRITE_BLOOM_FILTER false)"
                                .formatted(rows.from(), Sql.text(file.toString())));
    }

    void set(String setting, String value) {
        connection().execute("SET %s = %s".formatted(Sql.name(setting), Sql.text(value)));
    }

    /** Restricts file access and running time. This applies to the whole database, and cannot be undone. */
    void confine(Duration time) {
        connection()
                .execute(
                        "SET allowed_paths = [%s]; SET enable_external_access = false; SET max_execution_time = %s; SET lock_configuration = true"
                                .formatted(
                                        copies.paths().stream()
                                                .flatMap(path -> Stream.of(Sql.text(path.toString()), Sql.path(path)))
                                                .distinct()
                                                .collect(joining(", ")),
                                        Math.max(1, time.toMillis())));
    }

    @Override
    public Relation scan(Scan scan) {
        return ParquetScan.of(scan, this, copies).read(scan.schema());
    }

    @Override
    public Relation scanNumbered(Scan scan) {
        return ParquetScan.of(scan, this, copies).read(scan.schema().plus(List.of(FILE_NUMBER, ROW_NUMBER)));
    }

    @Override
    public void define(TableName name, String select) {
        // Only a user's SQL names other views, so any other text means what it meant.
        if (select.equals(views.get(name)) && !Sql.hasUserSql(select)) {
            return;
        }
        if (name.schema().equals(TableName.DEFAULT_SCHEMA)) {
            defineView(List.of(name.table()), select);
        } else if (Sql.hasUserSql(select)) {
            // A view looks for a name without a schema in its own schema first, so the query itself must lie in the
            // default one.
            defineView(List.of(name.toString()), select);
            defineView(List.of(name.schema(), name.table()), "FROM " + catalog + ".main." + Sql.name(name.toString()));
        } else {
            defineView(List.of(name.schema(), name.table()), select);
        }
        views.put(name, select);
    }

    /** @param name with its schema, unless that is the session's own */
    void defineView(List<String> name, String select) {
        String schema = name.size() == 1 ? "" : "CREATE SCHEMA IF NOT EXISTS " + Sql.name(name.get(0)) + "; ";
        connection()
                .execute(schema + "CREATE OR REPLACE VIEW "
                        + name.stream().map(Sql::name).collect(joining(".")) + " AS " + select);
    }

    /** Returns the name under which another catalog finds a table that is defined here. */
    String fullName(TableName name) {
        return catalog + (name.schema().equals(TableName.DEFAULT_SCHEMA) ? ".main." : ".") + Sql.name(name);
    }

    /** Moves on to a new catalog, from which nothing that was defined so far can be named, except by {@link #fullName}. */
    void enter(String other) {
        connection().execute("ATTACH ':memory:' AS %s; USE %1$s".formatted(Sql.name(other)));
    }

    /** Returns whether a text names a file that the session reads. */
    boolean isFileIn(String text) {
        return copies.paths().stream().anyMatch(file -> text.contains(String.valueOf(file.getFileName())));
    }

    @Override
    public void defineMacro(String definition) {
        connection().execute("CREATE OR REPLACE MACRO " + definition);
    }

    @Override
    public Relation prepare(String select) {
        return QueryColumn.unique(describe(select), select);
    }

    @Override
    public Relation prepareForDisplay(String select) {
        return QueryColumn.numbered(describe(select), select);
    }

    @Override
    public void keepZonelessTimes() {
        keepsZonelessTimes = true;
    }

    @Override
    public List<QueryColumn> describe(String select) {
        return query("DESCRIBE " + Sql.group(select)).stream()
                .map(row -> new QueryColumn(
                        row.text(0),
                        keepsZonelessTimes ? DuckDbTypes.exact(row.text(1)) : DuckDbTypes.storable(row.text(1)),
                        (value, column) -> DuckDbTypes.convert(value, row.text(1), column)))
                .toList();
    }

    @Override
    public Relation holdCounted(Relation rows, Column count) {
        if (engine.isOnOneCore()) {
            return rows.with(count, "row_number() OVER ()");
        }
        String table = Sql.name("varve$" + Digest.randomId());
        String positions = IntStream.range(0, rows.schema().columns().size())
                .mapToObj(i -> "c" + i)
                .collect(joining(", "));
        connection().execute("CREATE TABLE %s (%s) AS %s".formatted(table, positions, rows.select()));
        Schema schema = rows.schema().plus(List.of(count));
        return new Relation(
                "SELECT * FROM (SELECT *, rowid + 1 FROM %s) AS counted(%s)"
                        .formatted(table, Sql.names(schema.names())),
                schema);
    }

    @Override
    public Optional<SqlText> lateral(SqlText query, Set<Nesting> nesting) {
        return new LateralQuery(query, nesting, engine::rowFunctions).of(new QueryParser(query).parse(connection()));
    }

    @Override
    public String newCounter() {
        String sequence = "varve_" + Digest.randomId();
        connection().execute("CREATE SEQUENCE " + sequence);
        return "nextval(" + Sql.text(sequence) + ")";
    }

    @Override
    public ParquetOutput write(Relation rows, Scratch scratch) {
        Row written = query(copy(rows.select(), scratch.newFile("parquet"), "")).get(0);
        return new ParquetOutput(rows.schema(), List.of(new CopyStatistics(this, rows.schema()).read(written)));
    }

    /** DuckDB copies and hashes a text for each row, unless it is an enum's. Both make the same column in Parquet. */
    @Override
    public ParquetOutput write(Relation rows, Column column, Set<String> texts, Scratch scratch) {
        if (texts.isEmpty() || (column.type() == Scalar.STRING && texts.size() > 1)) {
            return write(rows, scratch);
        }
        String select = "SELECT * REPLACE (CAST(%s AS %s) AS %1$s) FROM %3$s"
                .formatted(
                        Sql.name(column.name()),
                        Sql.type(column.type()).replace("VARCHAR", "ENUM(" + Sql.texts(List.copyOf(texts)) + ")"),
                        rows.from());
        Row written = query(copy(select, scratch.newFile("parquet"), "")).get(0);
        return new ParquetOutput(
                rows.schema(),
                List.of(new CopyStatistics(this, rows.schema())
                        .read(
                                written,
                                Map.of(List.of(column.name()), texts.iterator().next()))));
    }

    /** Marks the values of a whole number in a bitmap, which is many times quicker than grouping them. */
    @Override
    public boolean isPlainlyUnique(ParquetOutput rows, List<String> key) {
        if (key.size() > 1
                || rows.rows() < WORTH_A_BITMAP
                || !rows.schema()
                        .type(key.get(0))
                        .map(Set.of(Scalar.INTEGER, Scalar.LONG)::contains)
                        .orElse(false)) {
            return false;
        }
        String name = rows.schema().spell(key).get(0);
        LongSummaryStatistics bounds = rows.files().stream()
                .flatMap(file -> Stream.ofNullable(file.statistics().get(List.of(name))))
                .flatMap(known -> Stream.concat(known.min().stream(), known.max().stream()))
                .mapToLong(Long::parseLong)
                .summaryStatistics();
        if (bounds.getCount() != 2L * rows.files().size()
                || (double) bounds.getMax() - bounds.getMin() > Math.min(MOST_BITS, rows.rows() * BITS_PER_ROW)) {
            return false;
        }
        return query(
                                "SELECT bit_count(bitstring_agg(CAST(%s AS BIGINT), CAST('%s' AS BIGINT), CAST('%s' AS BIGINT))) FROM %s"
                                        .formatted(
                                                Sql.name(name),
                                                bounds.getMin(),
                                                bounds.getMax(),
                                                scan(Scan.of(rows)).from()))
                        .get(0)
                        .number(0)
                == rows.rows();
    }

    @Override
    public Map<Long, ParquetOutput> writeParts(Relation rows, Schema columns, FileSplit split, Scratch scratch) {
        boolean isCut = split.rowsPerFile() < Long.MAX_VALUE;
        String order = split.order().isEmpty() ? "" : Sql.names(split.order());
        String within = ", (row_number() OVER (PARTITION BY %s %s) - 1) // %s AS %s_file"
                .formatted(split.part(), order.isEmpty() ? "" : "ORDER BY " + order, split.rowsPerFile(), PART);
        String select = "SELECT %s, CAST(%s AS BIGINT) AS %s%s FROM %s"
                .formatted(Sql.names(columns.names()), split.part(), PART, isCut ? within : "", rows.from());
        String options = ", PARTITION_BY (%s), HIVE_FILE_PATTERN false, FILENAME_PATTERN '{uuid}'%s"
                .formatted(
                        isCut ? PART + ", " + PART + "_file" : PART,
                        isCut || order.isEmpty() ? "" : ", ORDER_BY (" + order + ")");
        Path folder = scratch.newFile("parts");
        Map<Long, List<ParquetFile>> parts = new TreeMap<>();
        for (Row written : query(copy(select, folder, options))) {
            String number =
                    String.valueOf(((Map<?, ?>) requireNonNull(written.values().get(PARTITION_KEYS))).get(PART));
            parts.computeIfAbsent(Long.valueOf(number), key -> new ArrayList<>())
                    .add(new CopyStatistics(this, columns).read(written));
        }
        Map<Long, ParquetOutput> result = new TreeMap<>();
        parts.forEach((number, files) -> result.put(number, new ParquetOutput(columns, files)));
        return result;
    }

    @Override
    public Map<String, String> inDialect(Map<String, String> literals) {
        return literals;
    }

    @Override
    public String jsonField(String json, String name) {
        return "json_extract_string(%s, %s)"
                .formatted(json, Sql.text("/" + name.replace("~", "~0").replace("/", "~1")));
    }

    @Override
    public String earliestDate() {
        return "-infinity";
    }

    private static String copy(String select, Path target, String options) {
        return "COPY %s TO %s (FORMAT parquet, COMPRESSION snappy, RETURN_STATS%s)"
                .formatted(Sql.group(select), Sql.text(target.toString()), options);
    }

    @Override
    public Rows stream(String select) {
        return connection().stream(select);
    }

    @Override
    public Rows stream(Relation rows) {
        return NestedTimes.stream(rows, this);
    }

    @Override
    public ZoneId zone() {
        return zone;
    }

    @Override
    public EmbeddedSession sibling() {
        return engine.open(zone);
    }

    @Override
    public void close() {
        try (copies;
                JdbcConnection connection = connected) {
            if (connection != null) {
                connection.execute("USE memory; DETACH " + catalog);
            }
        } finally {
            discarded.forEach(Scratch::discard);
            afterClose.run();
        }
    }
}
