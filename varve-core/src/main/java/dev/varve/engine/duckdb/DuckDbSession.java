package dev.varve.engine.duckdb;

import static java.util.stream.Collectors.joining;

import dev.varve.engine.Row;
import dev.varve.engine.Session;
import dev.varve.value.Column;
import dev.varve.value.Digest;
import dev.varve.value.Failure;
import dev.varve.value.ParquetFile;
import dev.varve.value.Relation;
import dev.varve.value.Scan;
import dev.varve.value.Schema;
import dev.varve.value.Sql;
import dev.varve.value.SystemColumns;
import dev.varve.value.TableName;
import java.nio.file.Path;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A connection with a catalog of its own, so that sessions can give one name to different rows. */
final class DuckDbSession implements Session {
    private static final String PART = "varve_part";

    private final DuckDbEngine engine;
    private final String catalog;
    private final ZoneId zone;
    private @Nullable Statements connected;

    DuckDbSession(DuckDbEngine engine, String catalog, ZoneId zone) {
        this.engine = engine;
        this.catalog = Sql.name(catalog);
        this.zone = zone;
    }

    /** A session that runs nothing does not start the engine. */
    private Statements statements() {
        if (connected == null) {
            connected = engine.connect();
            connected.execute(
                    "ATTACH ':memory:' AS %s; USE %s; SET SESSION TimeZone = %s; SET SESSION Calendar = 'gregorian'"
                            .formatted(catalog, catalog, Sql.text(zone.getId())));
        }
        return connected;
    }

    @Override
    public Relation scan(Scan scan) {
        return new ParquetScan(scan, this).read(scan.schema());
    }

    @Override
    public Relation scanNumbered(Scan scan) {
        return new ParquetScan(scan, this).read(scan.schema().plus(List.of(FILE_NUMBER, ROW_NUMBER)));
    }

    @Override
    public void define(TableName name, String select) {
        String schema = name.schema().equals(TableName.DEFAULT_SCHEMA)
                ? ""
                : "CREATE SCHEMA IF NOT EXISTS " + Sql.name(name.schema()) + "; ";
        statements().execute(schema + "CREATE OR REPLACE VIEW " + Sql.name(name) + " AS " + select);
    }

    @Override
    public Relation prepare(String select) {
        return prepare(select, name -> {
            throw new Failure("The query gives two columns named " + name + ". Rename one with AS, or leave it out.");
        });
    }

    @Override
    public Relation prepareForDisplay(String select) {
        return prepare(select, name -> {});
    }

    private Relation prepare(String select, Consumer<String> onRepeat) {
        List<Column> columns = new ArrayList<>();
        List<String> values = new ArrayList<>();
        List<String> positions = new ArrayList<>();
        Set<String> taken = new HashSet<>();
        for (Row described : query("DESCRIBE " + Sql.group(select))) {
            String name = described.text(0);
            for (int number = 2; !taken.add(name.toLowerCase(Locale.ROOT)); number++) {
                // Two inputs may both show a system column, which the output loses anyway.
                if (!SystemColumns.includes(described.text(0))) {
                    onRepeat.accept(name);
                }
                name = described.text(0)
                        + (SystemColumns.includes(described.text(0)) ? SystemColumns.REPEAT : "_")
                        + number;
            }
            Column column = new Column(name, DuckDbTypes.storable(described.text(1)));
            String position = "c" + columns.size();
            values.add(DuckDbTypes.convert(position, described.text(1), column) + " AS " + Sql.name(name));
            positions.add(position);
            columns.add(column);
        }
        return new Relation(
                "SELECT %s FROM %s AS q(%s)"
                        .formatted(String.join(", ", values), Sql.group(select), String.join(", ", positions)),
                new Schema(columns));
    }

    @Override
    public Relation holdCounted(Relation rows, Column count) {
        String table = Sql.name("varve$" + Digest.fresh());
        String positions = IntStream.range(0, rows.schema().columns().size())
                .mapToObj(i -> "c" + i)
                .collect(joining(", "));
        statements().execute("CREATE TABLE %s (%s) AS %s".formatted(table, positions, rows.select()));
        Schema schema = rows.schema().plus(List.of(count));
        return new Relation(
                "SELECT * FROM (SELECT *, rowid + 1 FROM %s) AS counted(%s)"
                        .formatted(table, Sql.names(schema.names())),
                schema);
    }

    @Override
    public ParquetFile write(Relation rows, Path file) {
        return new WrittenFile(this, rows.schema())
                .read(query(copy(rows.select(), file, "")).get(0));
    }

    @Override
    public Map<Long, List<ParquetFile>> writeParts(Relation rows, Schema columns, String part, Path folder) {
        String select = "SELECT %s, CAST(%s AS BIGINT) AS %s FROM %s"
                .formatted(Sql.names(columns.names()), part, PART, rows.from());
        Map<Long, List<ParquetFile>> parts = new TreeMap<>();
        for (Row written : query(copy(select, folder, ", PARTITION_BY (" + PART + ")"))) {
            ParquetFile file = new WrittenFile(this, columns).read(written);
            String number = folder.relativize(file.path()).getName(0).toString().substring(PART.length() + 1);
            parts.computeIfAbsent(Long.valueOf(number), key -> new ArrayList<>())
                    .add(file);
        }
        return parts;
    }

    private static String copy(String select, Path target, String options) {
        return "COPY %s TO %s (FORMAT parquet, COMPRESSION snappy, RETURN_STATS%s)"
                .formatted(Sql.group(select), Sql.text(target.toString()), options);
    }

    @Override
    public Rows stream(String select) {
        return statements().stream(select);
    }

    @Override
    public Session sibling() {
        return engine.open(zone);
    }

    @Override
    public void close() {
        if (connected != null) {
            try (Statements statements = connected) {
                statements.execute("USE memory; DETACH " + catalog);
            }
        }
    }
}
