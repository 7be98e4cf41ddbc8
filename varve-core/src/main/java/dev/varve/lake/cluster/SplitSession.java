package dev.varve.lake.cluster;

import dev.varve.lake.engine.EmbeddedSession;
import dev.varve.lake.engine.EngineSession;
import dev.varve.lake.engine.FileSplit;
import dev.varve.lake.engine.FullSqlSession;
import dev.varve.lake.engine.QueryColumn;
import dev.varve.lake.engine.Row;
import dev.varve.lake.parquet.ParquetOutput;
import dev.varve.lake.parquet.Scan;
import dev.varve.lake.storage.Scratch;
import dev.varve.shared.schema.Schema;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.sql.Relation;
import dev.varve.shared.sql.Sql;
import java.time.ZoneId;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A session in DuckDB's dialect that reads no file here. A statement goes to the executors, where each task has a DuckDB of its own, so a source's
 * checks mean on a cluster just what they mean on one machine.
 *
 * <p>A statement is one task, unless it reads rows {@linkplain #inParts in parts}, or is {@linkplain #shuffling left to the cluster's own SQL}.
 */
public final class SplitSession implements FullSqlSession {
    private final Cluster cluster;
    private final EmbeddedSession local;
    private final Scans scans;

    /** By a view's name or a macro's text, in the order in which they were first defined. */
    private final Map<String, SqlJob.Definition> definitions;

    private final boolean shuffles;

    /** @param local binds statements, over scans without rows. It is closed with this session, as is the cluster's */
    public SplitSession(Cluster cluster, EmbeddedSession local) {
        this(cluster, local, new Scans(), new LinkedHashMap<>(), false);
    }

    private SplitSession(
            Cluster cluster,
            EmbeddedSession local,
            Scans scans,
            Map<String, SqlJob.Definition> definitions,
            boolean shuffles) {
        this.cluster = cluster;
        this.local = local;
        this.scans = scans;
        this.definitions = definitions;
        this.shuffles = shuffles;
    }

    public Cluster cluster() {
        return cluster;
    }

    @Override
    public ZoneId zone() {
        return local.zone();
    }

    @Override
    public Relation scan(Scan scan) {
        return scans.add(new Scans.Entry(scan, false, false));
    }

    @Override
    public Relation scanNumbered(Scan scan) {
        return scans.add(new Scans.Entry(scan, true, false));
    }

    /** The numbers of a scan's files would start anew in each part, so a numbered scan cannot be cut. */
    @Override
    public Relation inParts(Relation rows) {
        if (scans.in(rows.select())
                .anyMatch(number -> scans.entries().get(number).numbered())) {
            return rows;
        }
        return new Relation(
                scans.fill(
                        rows.select(),
                        entry -> scans.add(new Scans.Entry(entry.scan(), false, true))
                                .select()),
                rows.schema());
    }

    @Override
    public Relation withoutRows(Relation rows) {
        return new Relation(empty(rows.select()), rows.schema()).where("false");
    }

    private String empty(String select) {
        return scans.fill(select, entry -> Sql.noRows(entry.columns()));
    }

    @Override
    public EngineSession shuffling() {
        return new SplitSession(cluster, local, scans, definitions, true);
    }

    @Override
    public void define(TableName name, String select) {
        local.define(name, empty(select));
        definitions.put(name.toString(), new SqlJob.Definition(Optional.of(name), select));
    }

    @Override
    public void defineMacro(String definition) {
        local.defineMacro(definition);
        definitions.put(definition, new SqlJob.Definition(Optional.empty(), definition));
    }

    @Override
    public Relation prepare(String select) {
        return QueryColumn.unique(local.describe(empty(select)), select);
    }

    @Override
    public Relation prepareForDisplay(String select) {
        return QueryColumn.numbered(local.describe(empty(select)), select);
    }

    @Override
    public ParquetOutput write(Relation rows, Scratch scratch) {
        if (needsShuffle(rows.select())) {
            return cluster.session().write(onCluster(rows), scratch);
        }
        SqlJob.Target target =
                new SqlJob.Target(rows.schema(), cluster.session().folder(scratch));
        return ParquetOutput.of(run(rows.select(), Optional.of(target)).stream()
                        .flatMap(result -> result.written().stream())
                        .toList())
                .withoutEmptyFiles();
    }

    @Override
    public Map<Long, ParquetOutput> writeParts(Relation rows, Schema columns, FileSplit split, Scratch scratch) {
        return cluster.session().writeParts(onCluster(rows), columns, split, scratch);
    }

    @Override
    public List<Row> query(String select) {
        if (scansOf(select).isEmpty()) {
            return local.query(select);
        }
        return needsShuffle(select)
                ? cluster.session().query(onCluster(select))
                : run(select, Optional.empty()).stream()
                        .flatMap(result -> result.rows().stream())
                        .toList();
    }

    /** All rows come at once, so this is only for small results. */
    @Override
    public Rows stream(String select) {
        Deque<Row> rows = new ArrayDeque<>(query(select));
        return new Rows() {
            @Override
            public @Nullable Row next() {
                return rows.poll();
            }

            @Override
            public void close() {}
        };
    }

    /** What fits into one task needs no shuffle. Spark cannot compare maps, so they go to one task too. */
    private boolean needsShuffle(String select) {
        Collection<Scans.Entry> read = scansOf(select).values();
        return shuffles
                && !Sql.hasUserSql(select)
                && read.stream()
                        .noneMatch(entry -> entry.scan().schema().toString().contains("map<"))
                && read.stream()
                                .flatMap(entry -> entry.scan().files().stream())
                                .mapToLong(Scan.File::size)
                                .sum()
                        > cluster.session().partBytes();
    }

    private Relation onCluster(Relation rows) {
        return new Relation(onCluster(rows.select()), rows.schema());
    }

    private String onCluster(String select) {
        return scans.fill(select, entry -> entry.select(cluster.session()));
    }

    /** Only a user's SQL can name a view or a macro. */
    private List<SqlJob.Definition> definitionsFor(String select) {
        return Sql.hasUserSql(select) ? List.copyOf(definitions.values()) : List.of();
    }

    private Map<Integer, Scans.Entry> scansOf(String select) {
        Map<Integer, Scans.Entry> read = new TreeMap<>();
        Stream.concat(Stream.of(select), definitionsFor(select).stream().map(SqlJob.Definition::sql))
                .flatMapToInt(scans::in)
                .forEach(number -> read.put(number, scans.entries().get(number)));
        return read;
    }

    private List<SqlJob.Result> run(String select, Optional<SqlJob.Target> target) {
        Map<Integer, Scans.Entry> read = scansOf(select);
        List<SqlJob.Part> parts = new ArrayList<>();
        read.replaceAll((number, entry) -> {
            if (!entry.inParts()) {
                return entry;
            }
            cut(entry.scan().files()).forEach(files -> parts.add(new SqlJob.Part(number, files)));
            return entry.withFiles(List.of());
        });
        return cluster.run(
                new SqlJob(select, definitionsFor(select), scans.mark(), read, target),
                parts.isEmpty() ? List.of(SqlJob.Part.ALL) : parts);
    }

    /** Groups neighbouring files, up to the size of a part. */
    private List<List<Scan.File>> cut(List<Scan.File> files) {
        long most = cluster.session().partBytes();
        List<List<Scan.File>> parts = new ArrayList<>();
        long bytes = 0;
        for (Scan.File file : files) {
            bytes += file.size();
            if (parts.isEmpty() || bytes > most) {
                parts.add(new ArrayList<>());
                bytes = file.size();
            }
            parts.get(parts.size() - 1).add(file);
        }
        return parts;
    }

    @Override
    public Map<String, String> inDialect(Map<String, String> literals) {
        return local.inDialect(literals);
    }

    @Override
    public String jsonField(String json, String name) {
        return local.jsonField(json, name);
    }

    @Override
    public String earliestDate() {
        return local.earliestDate();
    }

    @Override
    public void interrupt() {
        cluster.session().interrupt();
        local.interrupt();
    }

    @Override
    public void close() {
        try (local) {
            cluster.session().close();
        }
    }
}
