package dev.varve.pipeline.load;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.varve.lake.engine.EngineSession;
import dev.varve.lake.engine.Row;
import dev.varve.lake.parquet.ParquetOutput;
import dev.varve.lake.table.TableSnapshot;
import dev.varve.lake.workspace.QueryContext;
import dev.varve.pipeline.ingest.IngestResult;
import dev.varve.project.Source;
import dev.varve.shared.schema.Column;
import dev.varve.shared.schema.ColumnNames;
import dev.varve.shared.schema.ColumnType;
import dev.varve.shared.schema.Scalar;
import dev.varve.shared.schema.Schema;
import dev.varve.shared.sql.Relation;
import dev.varve.shared.sql.Sql;
import dev.varve.shared.text.Digest;
import dev.varve.shared.text.Json;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * What has been erased from a source, as salted hashes, and the conditions that find it. This is a stored format.
 *
 * @param stored a salt; for each set of columns, the hashes of its values, apart from those that take only their own rows; and by length, those of single values, to find them in raw text
 */
public record ErasedValues(ObjectNode stored, Source source) {
    private static final String UNFINISHED = "unfinished";

    /** Which rows go with those that have a value. */
    public enum Reach {
        /** All rows of their keys. */
        KEY("columns"),
        /** No others. */
        VALUE("rows");

        private final String field;

        Reach(String field) {
            this.field = field;
        }
    }

    public static ErasedValues of(TableSnapshot table, Source source) {
        return new ErasedValues(
                table.erasures()
                        .map(json -> json.<ObjectNode>deepCopy())
                        .orElseGet(() -> Json.object().put("salt", Digest.randomId())),
                source);
    }

    boolean isEmpty() {
        return columns().isEmpty();
    }

    /** Returns the columns by which anything has been erased. */
    public List<String> columns() {
        return Stream.of(Reach.values())
                .flatMap(reach -> Json.texts(stored.path(reach.field)).keySet().stream())
                .flatMap(names -> Stream.of(names.split(",", -1)))
                .toList();
    }

    /** A value as text that stays the same if its column is widened. */
    static String canonical(String value, ColumnType type) {
        String text = Sql.cast(value, Scalar.STRING);
        if (type.isTime()) {
            return Sql.cast("epoch_us(" + Sql.cast(value, Scalar.TIMESTAMP) + ")", Scalar.STRING);
        }
        return type == Scalar.STRING ? text : "regexp_replace(%s, '\\.0+$|(\\.\\d*[1-9])0+$', '\\1')".formatted(text);
    }

    private String hash(String text) {
        return "sha256(%s || %s)".formatted(Sql.text(stored.path("salt").asText()), text);
    }

    /** Finds a column, which may have been renamed since the erase. */
    private Optional<Column> column(String name, Schema schema) {
        return schema.column(name)
                .or(() -> source.intake().columns().stream()
                        .filter(declared ->
                                declared.was().stream().map(ColumnNames::fold).anyMatch(ColumnNames.fold(name)::equals))
                        .flatMap(declared -> schema.column(declared.name()).stream())
                        .findFirst());
    }

    private Optional<String> hashOf(List<String> names, Schema schema) {
        List<String> values = names.stream()
                .flatMap(name -> column(name, schema).stream())
                .map(column -> canonical(Sql.name(column.name()), column.type()))
                .toList();
        return values.size() == names.size()
                ? Optional.of(hash(String.join(" || chr(31) || ", values)))
                : Optional.empty();
    }

    /** Remembers the values that the rows have in these columns, and gives their hashes. */
    public List<String> add(EngineSession session, Relation rows, List<String> columns, Reach reach) {
        String text = Sql.cast(Sql.name(columns.get(0)), Scalar.STRING);
        List<String> spellings = new ArrayList<>();
        List<String> hashes = new ArrayList<>();
        for (Row row : session.query("SELECT DISTINCT %s, %s FROM %s WHERE NOT %s"
                .formatted(hashOf(columns, rows.schema()).orElseThrow(), text, rows.from(), Sql.anyNull(columns)))) {
            stored.withObjectProperty(reach.field)
                    .withObjectProperty(String.join(",", columns))
                    .put(row.text(0), 1);
            hashes.add(row.text(0));
            spellings.addAll(columns.size() == 1 ? spellings(row.text(1)) : List.of());
        }
        session.query("SELECT length(t), %s FROM unnest(CAST([%s] AS VARCHAR[])) AS s(t)"
                        .formatted(hash("t"), Sql.texts(spellings)))
                .forEach(row -> stored.withObjectProperty("texts")
                        .withObjectProperty(row.text(0))
                        .put(row.text(1), 1));
        return hashes;
    }

    /** Returns how far the value that one row has in its one column has been erased before, if it has. */
    public Optional<Reach> reachOf(EngineSession session, Relation value) {
        return Stream.of(Reach.values())
                .filter(reach -> !session.query(
                                value.where(matches(value.schema(), reach)).select())
                        .isEmpty())
                .findFirst();
    }

    /** Notes that the value with this hash is being erased, until {@link #finish}. */
    public void begin(String hash, String column) {
        stored.withObjectProperty(UNFINISHED).put(hash, column);
    }

    public boolean hasBegun(String hash) {
        return stored.path(UNFINISHED).has(hash);
    }

    /** @param version the source's first, after which it and all that was built from it have only what it had then */
    public void finish(long version) {
        stored.put("purged", version).remove(UNFINISHED);
    }

    public boolean wasPurgedAt(long version) {
        return stored.path("purged").asLong(-1) == version;
    }

    /** The columns by which an erase has begun and not finished. */
    public static Set<String> unfinished(TableSnapshot table) {
        return new TreeSet<>(table.erasures()
                .map(json -> Json.texts(json.path(UNFINISHED)))
                .orElse(Map.of())
                .values());
    }

    /** A value as it may stand in the raw text of CSV or JSON. */
    private static List<String> spellings(String value) {
        String json = Json.quote(value).replaceAll("^\"|\"$", "");
        UnaryOperator<String> inAscii = format -> json.chars()
                .mapToObj(c -> c < 128 ? Character.toString(c) : "\\u" + format.formatted(c))
                .collect(joining());
        return Stream.of(
                        value,
                        value.replace("\"", "\"\""),
                        json,
                        json.replace("/", "\\/"),
                        inAscii.apply("%04x"),
                        inAscii.apply("%04X"))
                .distinct()
                .toList();
    }

    private static String among(String hash, JsonNode hashes) {
        return hash + " IN (" + Sql.texts(Json.texts(hashes).keySet()) + ")";
    }

    /** A condition that holds for an erased row. */
    public String matches(Schema schema) {
        return Sql.group(matches(schema, Reach.KEY) + " OR " + matches(schema, Reach.VALUE));
    }

    private String matches(Schema schema, Reach reach) {
        return Stream.concat(
                        Stream.of("false"),
                        stored.path(reach.field).properties().stream()
                                .flatMap(entry -> hashOf(List.of(entry.getKey().split(",", -1)), schema)
                                        .map(hash -> among(hash, entry.getValue()))
                                        .stream()))
                .collect(joining(" OR ", "(", ") IS TRUE"));
    }

    /** The rows that take the others of their keys along. */
    public Relation takingKeys(Relation rows) {
        return rows.where(matches(rows.schema(), Reach.KEY));
    }

    /** A condition for a rejected row. Its fields are not known, so it holds if an erased value stands anywhere in it as a word of its own. */
    public String mentioned() {
        return Stream.concat(
                        Stream.of("false"),
                        stored.path("texts").properties().stream().map(entry -> """
                len(list_filter(range(1, length(raw) + 1), lambda i: NOT regexp_matches(if(i = 1, '', raw[i - 1]) || raw[i + %s], '[\\pL\\pN]') AND %s)) > 0""".formatted(
                                        Integer.parseInt(entry.getKey()),
                                        among(
                                                hash("substr(raw, i, " + Integer.parseInt(entry.getKey()) + ")"),
                                                entry.getValue()))))
                .collect(joining(" OR ", "(", ") IS TRUE"));
    }

    /** A delivery without what has been erased. */
    IngestResult filter(QueryContext context, IngestResult delivery) {
        if (isEmpty()) {
            return delivery;
        }
        List<String> key = source.rules().key();
        Relation rows = context.session().inParts(context.scan(delivery.rows()));
        Relation others = rows.where("NOT " + matches(rows.schema()));
        ParquetOutput rest;
        if (key.isEmpty()) {
            rest = context.write(others);
        } else {
            // The other rows of an erased row's key may lie in another part.
            ParquetOutput keys = context.write(takingKeys(rows).only(key::contains));
            rest = context.write(others.without(context.scan(keys), key));
            keys.discard();
        }
        return new IngestResult(
                rest,
                delivery.rejects().stream()
                        .map(file -> context.writeInParts(context.scan(file).where("NOT " + Sql.group(mentioned()))))
                        .toList(),
                delivery.settled(),
                delivery.notations(),
                delivery.formerNames(),
                delivery.unended(),
                delivery.sometimesAbsent(),
                delivery.notices());
    }
}
