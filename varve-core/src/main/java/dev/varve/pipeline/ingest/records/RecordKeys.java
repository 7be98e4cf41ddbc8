package dev.varve.pipeline.ingest.records;

import static java.util.stream.Collectors.toSet;

import dev.varve.pipeline.ingest.format.Cell;
import dev.varve.pipeline.ingest.format.Formats;
import dev.varve.shared.text.Words;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Finds the row that a delete means, in the delete itself or in its record's key. */
record RecordKeys(Formats.Request request, ConnectTypes types) {
    /** What Debezium writes for a column that must not be null, and that the database did not send. */
    private static final Pattern FILLER =
            Pattern.compile("|0(\\.0*)?|0E-\\d+|AA==|false|\\[]|\\{}|00:00:00Z?|1970-01-01(T00:00(:00(\\.0+)?)?)?Z?");

    private List<String> key() {
        return request.source().rules().key();
    }

    private boolean isKey(String field) {
        return key().contains(types.columnOf(field));
    }

    private boolean hasKey(List<String> fields) {
        return fields.stream().map(types::columnOf).toList().containsAll(key());
    }

    /** The texts of the key's columns, which are empty where the row has none. */
    List<String> of(Cell.Fields row) {
        return key().stream()
                .map(column -> row.names().stream()
                        .filter(name -> types.columnOf(name).equals(column))
                        .findFirst()
                        .map(name -> Cell.textOf(row.get(name)))
                        .orElse(""))
                .toList();
    }

    /** Returns the row of a delete that has only its record's key. */
    Cell.Fields rowOf(Datum key, boolean ofDebezium) {
        Cell.Fields document = ofDebezium ? MongoDocuments.key(key, request.known()) : null;
        if (key.value() instanceof Cell.Fields) {
            Cell.Fields row = document != null ? document : types.row(key, ofDebezium);
            if (!hasKey(row.names())) {
                throw wrongKey(row.names(), ofDebezium);
            }
            return only(row, this::isKey);
        }
        if (key.value() == null || key().size() > 1 || key.text().startsWith("Struct{")) {
            throw new BadRecord("it deletes its key, %s, which must be one value or a JSON object with %s."
                    .formatted(Words.quote(key.text()), Words.list(key())));
        }
        List<@Nullable Cell> schemas = new ArrayList<>();
        if (key.schema() instanceof Cell.Fields schema) {
            schemas.add(with(schema, "field", new Cell.Text(key().get(0), Cell.Origin.TYPED)));
        }
        return types.row(
                new Datum(
                        new Cell.Fields(key(), List.of(key.value())),
                        with(Change.NO_ROW, "fields", new Cell.Items(schemas))),
                ofDebezium);
    }

    /**
     * Returns the row of a delete event. A database may send only the primary key, and Debezium then fills the other columns. Such a filler must neither
     * choose the row nor date the delete.
     *
     * @param recordKey the fields of the record's key, where there is one
     */
    Cell.Fields deleted(Datum before, Cell.Fields row, List<String> recordKey) {
        List<Datum> given = before.fields();
        Set<String> fillers = IntStream.range(0, given.size())
                .filter(i -> FILLER.matcher(Cell.textOf(row.get(before.names().get(i))))
                                .matches()
                        || given.get(i).text().equals(given.get(i).attribute("default")))
                .mapToObj(before.names()::get)
                .collect(toSet());
        List<String> filled =
                row.names().stream().filter(name -> !fillers.contains(name)).toList();
        boolean keyIsSure = request.source().intake().changes().namesPrimaryKey() || hasKey(recordKey);
        if (!keyIsSure && !filled.isEmpty() && filled.stream().noneMatch(this::isKey)) {
            throw wrongKey(recordKey.isEmpty() ? filled : recordKey, true);
        }
        List<String> orderBy = request.source().rules().orderBy();
        return only(row, name -> isKey(name) || !fillers.contains(name) || !orderBy.contains(types.columnOf(name)));
    }

    /** Without the row before, an update of the source's key cannot take the old row away. */
    void warnOfAnotherKey(List<String> recordKey) {
        if (!recordKey.isEmpty() && !request.source().intake().changes().namesPrimaryKey() && !hasKey(recordKey)) {
            request.notes()
                    .warn(
                            "primary_key",
                            "has updates by %s without the row before, so a row whose %s changes is kept twice. Set primary_key: [%s]."
                                    .formatted(Words.list(recordKey), Words.list(key()), String.join(", ", recordKey)));
        }
    }

    /** A record's key that is one value is taken for the source's, so where they differ, a tombstone would hit another row. */
    void warnOfAnotherKey(Datum recordKey, Cell.Fields row) {
        String own = key().size() == 1 ? of(row).get(0) : "";
        if (!own.isEmpty() && recordKey.names().isEmpty() && !own.equals(recordKey.text())) {
            request.notes()
                    .warn(
                            "record key",
                            "has a record with the key %s whose %s is %s, so a tombstone would miss its row or delete another. Make the source's key the topic's, as with metadata: {record_key: key} and key: record_key."
                                    .formatted(Words.quote(recordKey.text()), key().get(0), Words.quote(own)));
        }
    }

    private BadRecord wrongKey(List<String> fields, boolean ofDebezium) {
        return new BadRecord("it deletes by %s, and does not say which %s that is. Set %s to the table's primary key."
                .formatted(Words.list(fields), Words.list(key()), ofDebezium ? "primary_key" : "key"));
    }

    static Cell.Fields only(Cell.Fields row, Predicate<String> kept) {
        Cell.Fields rest = new Cell.Fields(new ArrayList<>(), new ArrayList<>());
        for (int i = 0; i < row.names().size(); i++) {
            if (kept.test(row.names().get(i))) {
                rest.names().add(row.names().get(i));
                rest.values().add(row.values().get(i));
            }
        }
        return rest;
    }

    static Cell.Fields with(Cell.Fields row, String name, @Nullable Cell value) {
        Cell.Fields more = only(row, other -> !other.equals(name));
        more.names().add(name);
        more.values().add(value);
        return more;
    }
}
