package dev.varve.run;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.varve.engine.Row;
import dev.varve.engine.Session;
import dev.varve.ingest.Ingested;
import dev.varve.maintain.Workbench;
import dev.varve.project.Source;
import dev.varve.table.TableSnapshot;
import dev.varve.value.Column;
import dev.varve.value.ColumnNames;
import dev.varve.value.ColumnType;
import dev.varve.value.Digest;
import dev.varve.value.Json;
import dev.varve.value.Relation;
import dev.varve.value.Scalar;
import dev.varve.value.Schema;
import dev.varve.value.Sql;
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
 * @param stored a salt; for each set of columns, the hashes of its values; and by length, those of single values, to find them in raw text
 */
record Erasures(ObjectNode stored, Source source) {
    private static final String UNFINISHED = "unfinished";

    static Erasures of(TableSnapshot table, Source source) {
        return new Erasures(
                table.erasures()
                        .map(json -> json.<ObjectNode>deepCopy())
                        .orElseGet(() -> Json.object().put("salt", Digest.fresh())),
                source);
    }

    boolean isEmpty() {
        return !stored.has("columns");
    }

    /** Those by which anything has been erased. */
    List<String> columns() {
        return Json.texts(stored.path("columns")).keySet().stream()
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

    /** A column may have got a new name since. */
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
        return Optional.of(hash(String.join(" || chr(31) || ", values))).filter(hash -> values.size() == names.size());
    }

    /** Remembers the values that the rows have in these columns, and gives their hashes. */
    List<String> add(Session session, Relation rows, List<String> columns) {
        String text = Sql.cast(Sql.name(columns.get(0)), Scalar.STRING);
        List<String> spellings = new ArrayList<>();
        List<String> hashes = new ArrayList<>();
        for (Row row : session.query("SELECT DISTINCT %s, %s FROM %s WHERE NOT %s"
                .formatted(hashOf(columns, rows.schema()).orElseThrow(), text, rows.from(), Sql.anyNull(columns)))) {
            stored.withObjectProperty("columns")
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

    /** Notes that the value with this hash is being erased, until {@link #finish}. */
    void begin(String hash, String column) {
        stored.withObjectProperty(UNFINISHED).put(hash, column);
    }

    boolean hasBegun(String hash) {
        return stored.path(UNFINISHED).has(hash);
    }

    /** @param version the source's first, after which it and all that was built from it have only what it had then */
    void finish(long version) {
        stored.put("purged", version).remove(UNFINISHED);
    }

    boolean wasPurgedAt(long version) {
        return stored.path("purged").asLong(-1) == version;
    }

    /** The columns by which an erase has begun and not finished. */
    static Set<String> unfinished(TableSnapshot table) {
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
    String matches(Schema schema) {
        return Stream.concat(
                        Stream.of("false"),
                        stored.path("columns").properties().stream()
                                .flatMap(entry -> hashOf(List.of(entry.getKey().split(",", -1)), schema)
                                        .map(hash -> among(hash, entry.getValue()))
                                        .stream()))
                .collect(joining(" OR ", "(", ") IS TRUE"));
    }

    /** The erased rows, and the others of their keys. */
    Relation found(Relation rows) {
        Relation direct = rows.where(matches(rows.schema()));
        return source.rules().key().isEmpty()
                ? direct
                : rows.matching(direct, source.rules().key());
    }

    Relation without(Relation rows) {
        return source.rules().key().isEmpty()
                ? rows.where("NOT " + Sql.group(matches(rows.schema())))
                : rows.without(
                        rows.where(matches(rows.schema())), source.rules().key());
    }

    /** A condition for a rejected row. Its fields are not known, so it holds if an erased value stands anywhere in it as a word of its own. */
    String mentioned() {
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
    Ingested filter(Workbench bench, Ingested delivery) {
        return isEmpty()
                ? delivery
                : new Ingested(
                        bench.write(without(bench.scan(delivery.rows()))),
                        delivery.rejects().stream()
                                .map(file -> bench.write(bench.scan(file).where("NOT " + Sql.group(mentioned()))))
                                .toList(),
                        delivery.settled(),
                        delivery.formerNames(),
                        delivery.notices());
    }
}
