package dev.varve.pipeline.ingest;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.varve.pipeline.ingest.format.Cell;
import dev.varve.pipeline.ingest.format.FileRow;
import dev.varve.pipeline.ingest.format.RowFile;
import dev.varve.pipeline.ingest.typing.BadRow;
import dev.varve.pipeline.ingest.typing.SchemaInference;
import dev.varve.pipeline.ingest.typing.SourceColumn;
import dev.varve.project.DriftPolicy.OnNewColumn;
import dev.varve.project.IntakeSettings;
import dev.varve.project.Source;
import dev.varve.project.SourceFormat;
import dev.varve.shared.schema.Column;
import dev.varve.shared.schema.ColumnType;
import dev.varve.shared.schema.Scalar;
import dev.varve.shared.schema.Schema;
import dev.varve.shared.schema.SystemColumns;
import dev.varve.shared.sql.Relation;
import dev.varve.shared.sql.Sql;
import dev.varve.shared.text.Words;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** A source's row as its Parquet files hold it: the decided columns, and after them Varve's own. */
final class RowLayout {
    /** Marks a row that the engine leaves to Java. */
    static final Column DOUBTFUL = new Column("v$doubtful", Scalar.BOOLEAN);

    private static final Map<String, String> OPERATIONS =
            Map.of("i", "I", "insert", "I", "c", "I", "r", "I", "u", "U", "update", "U", "d", "D", "delete", "D");

    private final Source source;
    private final SchemaInference inference;
    private final Map<SourceColumn, Integer> positions = new LinkedHashMap<>();
    private final List<SourceColumn> required;
    private final Schema schema;

    RowLayout(Source source, SchemaInference inference) {
        this.source = source;
        this.inference = inference;
        inference.columns().forEach(column -> positions.put(column, positions.size()));
        this.required = inference.columns().stream()
                .filter(column -> source.required().contains(column.name()))
                .toList();
        this.schema = new Schema(
                        inference.columns().stream().map(SourceColumn::toColumn).toList())
                .mapTypes(ColumnType::stored)
                .plus(source.intake().drift().rescues() ? List.of(SystemColumns.RESCUED) : List.of())
                .plus(source.systemColumns())
                .filter(name -> !name.equals(SystemColumns.INSERTED_AT.name()));
    }

    /** Without {@code _inserted_at}. */
    Schema schema() {
        return schema;
    }

    /** Returns why a row's shape alone makes it bad. */
    static Optional<BadRow> malformed(FileRow row, IntakeSettings intake) {
        if (row.problem() != null) {
            return Optional.of(new BadRow(row.problem(), "To load the rest, "));
        }
        return row.cells().size() == row.names().size() || intake.drift().allowsRaggedRows()
                ? Optional.empty()
                : Optional.of(new BadRow(
                        "it has %s, and should have %s."
                                .formatted(
                                        Words.count(row.cells().size(), "field"),
                                        row.names().size()),
                        "Set ragged: allow to take such rows, or "));
    }

    /**
     * The row's values, for {@link StagedRows}.
     *
     * @param columns one for each of the row's names
     * @throws BadRow if it is a bad row
     */
    @Nullable
    Object[] convert(FileRow row, List<SourceColumn> columns, String file) {
        @Nullable Object[] values = new Object[schema.columns().size()];
        Cell.Fields rescued = new Cell.Fields(new ArrayList<>(), new ArrayList<>());
        StringBuilder givenNulls = new StringBuilder(",");
        String operation = row.operation();
        for (int i = 0; i < row.cells().size(); i++) {
            Cell cell = row.cells().get(i);
            Integer position = i < columns.size() ? positions.get(columns.get(i)) : null;
            if (position != null) {
                values[position] = columns.get(i).convert(cell);
                if (values[position] == null && source.intake().changes().keepsAbsent()) {
                    givenNulls.append(columns.get(i).name()).append(',');
                }
            } else if (cell != null
                    && (i >= columns.size() || source.intake().drift().onNewColumn() == OnNewColumn.RESCUE)) {
                rescued.names().add(i < columns.size() ? columns.get(i).name() : "column_" + (i + 1));
                rescued.values().add(cell);
            }
            if (operation == null && i < columns.size() && SchemaDrift.isOperation(columns.get(i))) {
                operation = Cell.textOf(cell);
            }
        }
        boolean truncates = FileRow.TRUNCATE.equals(operation) && source.is(SourceFormat.DEBEZIUM);
        for (SourceColumn column : truncates ? List.<SourceColumn>of() : required) {
            if (values[requireNonNull(positions.get(column))] == null) {
                throw new BadRow(
                        "%s is empty, and is the source's %s."
                                .formatted(
                                        column.name(),
                                        source.rules().key().contains(column.name()) ? "key" : "event_time"),
                        "Correct the file, or ");
            }
        }
        int next = positions.size();
        if (source.intake().drift().rescues()) {
            values[next++] = rescued.names().isEmpty() ? null : Cell.json(rescued);
        }
        if (source.delivery() == Source.Delivery.CDC) {
            values[next++] = truncates ? operation : operation(requireNonNullElse(operation, ""));
        }
        if (source.intake().changes().keepsAbsent()) {
            values[next++] = givenNulls.toString();
        }
        if (source.marksSnapshots()) {
            values[next++] = FileRow.SNAPSHOT.equals(operation) ? true : null;
        }
        values[next] = file;
        values[next + 1] = row.number();
        return values;
    }

    private static String operation(String given) {
        String operation = OPERATIONS.get(Words.trim(given).toLowerCase(Locale.ROOT));
        if (operation == null) {
            throw new BadRow(
                    "its operation is " + Words.quote(given) + ", and must be I, U or D.", "Correct the file, or ");
        }
        return operation;
    }

    /**
     * Returns a query that gives the same values as {@link #convert}, with {@link #DOUBTFUL} in place of {@code _row}. Returns empty if the engine cannot
     * convert this file.
     */
    Optional<Relation> select(RowFile.Bulk bulk, List<SourceColumn> columns, String file) {
        // The engine's rows do not tell a field that a record lacks from a null.
        if (source.intake().changes().keepsAbsent()) {
            return Optional.empty();
        }
        Map<String, String> values = new HashMap<>();
        Map<String, String> mayBeNull = new LinkedHashMap<>();
        required.forEach(column -> mayBeNull.put(column.name(), "false"));
        Optional<String> operation = bulk.operation();
        for (int i = 0; i < columns.size(); i++) {
            SourceColumn target = columns.get(i);
            Column from = bulk.rows().schema().columns().get(i);
            if (positions.containsKey(target)) {
                Optional<SchemaInference.Expression> expression = inference.expression(target, from, bulk);
                if (expression.isEmpty()) {
                    return Optional.empty();
                }
                values.put(target.name(), expression.get().value());
                mayBeNull.putIfAbsent(target.name(), expression.get().absent());
            } else if (source.intake().drift().onNewColumn() != OnNewColumn.IGNORE) {
                return Optional.empty();
            }
            operation = operation.isEmpty() && SchemaDrift.isOperation(target)
                    ? Optional.of(Sql.cast(Sql.name(from.name()), Scalar.STRING))
                    : operation;
        }
        if (source.delivery() == Source.Delivery.CDC) {
            mayBeNull.put(SystemColumns.OP.name(), "false");
            operation.ifPresent(given -> values.put(
                    SystemColumns.OP.name(),
                    new TreeMap<>(OPERATIONS)
                            .entrySet().stream()
                                    .map(entry -> "WHEN %s THEN %s"
                                            .formatted(Sql.text(entry.getKey()), Sql.text(entry.getValue())))
                                    .collect(joining(" ", "CASE lower(" + given + ") ", " END"))));
        }
        values.put(SystemColumns.FILE.name(), Sql.text(file));
        return Optional.of(flagged(bulk, values, mayBeNull));
    }

    private Relation flagged(RowFile.Bulk bulk, Map<String, String> values, Map<String, String> mayBeNull) {
        Schema uncounted = schema.filter(name -> !name.equals(SystemColumns.ROW.name()));
        List<String> converted = new ArrayList<>(List.of(bulk.odd() + " AS \"v$$$odd\""));
        List<String> doubts = new ArrayList<>(List.of("\"v$$$odd\""));
        for (Column column : uncounted.columns()) {
            // A column's own name could hide one of the file's from the expressions that follow.
            String name = Sql.name("v$" + column.name());
            converted.add(Sql.cast(values.getOrDefault(column.name(), "NULL"), column.type()) + " AS " + name);
            if (mayBeNull.containsKey(column.name())) {
                String absent = Sql.name("v$$" + column.name());
                converted.add("(%s) AS %s".formatted(mayBeNull.get(column.name()), absent));
                doubts.add("(%s IS NULL AND NOT %s)".formatted(name, absent));
            }
        }
        return new Relation(
                "SELECT %s, (%s) IS TRUE AS %s FROM (SELECT %s FROM %s)"
                        .formatted(
                                uncounted.names().stream()
                                        .map(name -> Sql.name("v$" + name) + " AS " + Sql.name(name))
                                        .collect(joining(", ")),
                                String.join(" OR ", doubts),
                                Sql.name(DOUBTFUL.name()),
                                String.join(", ", converted),
                                bulk.rows().from()),
                uncounted.plus(List.of(DOUBTFUL)));
    }
}
