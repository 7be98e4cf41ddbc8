package dev.varve.ingest;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.varve.ingest.format.Cell;
import dev.varve.ingest.format.FileRow;
import dev.varve.ingest.format.RowFile;
import dev.varve.ingest.typing.BadRow;
import dev.varve.ingest.typing.SchemaInference;
import dev.varve.ingest.typing.SourceColumn;
import dev.varve.project.IntakeSettings;
import dev.varve.project.Source;
import dev.varve.schema.Column;
import dev.varve.schema.ColumnType;
import dev.varve.schema.Scalar;
import dev.varve.schema.Schema;
import dev.varve.schema.SystemColumns;
import dev.varve.sql.Relation;
import dev.varve.sql.Sql;
import dev.varve.text.Words;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A source's row as its Parquet files hold it: the decided columns, and after them Varve's own. */
final class RowLayout {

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
                .plus(source.intake().rescues() ? List.of(SystemColumns.RESCUED) : List.of())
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
        return row.cells().size() == row.names().size() || intake.ragged() == IntakeSettings.Ragged.ALLOW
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
        String operation = row.operation();
        for (int i = 0; i < row.cells().size(); i++) {
            Cell cell = row.cells().get(i);
            Integer position = i < columns.size() ? positions.get(columns.get(i)) : null;
            if (position != null) {
                values[position] = columns.get(i).convert(cell);
            } else if (cell != null
                    && (i >= columns.size() || source.intake().onNewColumn() == IntakeSettings.OnNewColumn.RESCUE)) {
                rescued.names().add(i < columns.size() ? columns.get(i).name() : "column_" + (i + 1));
                rescued.values().add(cell);
            }
            if (operation == null && i < columns.size() && SchemaDrift.isOperation(columns.get(i))) {
                operation = Cell.textOf(cell);
            }
        }
        boolean truncates = FileRow.TRUNCATE.equals(operation) && source.is(IntakeSettings.Format.DEBEZIUM);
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
        if (source.intake().rescues()) {
            values[next++] = rescued.names().isEmpty() ? null : Cell.json(rescued);
        }
        if (source.delivery() == Source.Delivery.CDC) {
            values[next++] = truncates ? operation : operation(requireNonNullElse(operation, ""));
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
     * Returns a query that gives the same values as {@link #convert}, without {@code _row}, or else fails. Returns empty if the engine cannot
     * convert this file.
     */
    Optional<Relation> select(RowFile.Bulk bulk, List<SourceColumn> columns, String file) {
        Map<String, String> values = new HashMap<>();
        Optional<String> operation = bulk.operation();
        for (int i = 0; i < columns.size(); i++) {
            SourceColumn target = columns.get(i);
            Column from = bulk.rows().schema().columns().get(i);
            if (!positions.containsKey(target) && source.intake().onNewColumn() != IntakeSettings.OnNewColumn.IGNORE) {
                return Optional.empty();
            }
            Optional<String> value = positions.containsKey(target)
                    ? inference.expression(target, from, bulk.origin())
                    : Optional.of("NULL");
            if (value.isEmpty()) {
                return Optional.empty();
            }
            values.put(
                    target.name(),
                    required.contains(target)
                            ? "coalesce(%s, error('an empty key'))".formatted(value.get())
                            : value.get());
            operation = operation.isEmpty() && SchemaDrift.isOperation(target)
                    ? Optional.of(Sql.cast(Sql.name(from.name()), Scalar.STRING))
                    : operation;
        }
        operation.ifPresent(given -> values.put(
                SystemColumns.OP.name(),
                OPERATIONS.entrySet().stream()
                        .map(entry -> "WHEN %s THEN %s".formatted(Sql.text(entry.getKey()), Sql.text(entry.getValue())))
                        .collect(joining(
                                " ", "CASE lower(" + given + ") ", " ELSE error('an unusual operation') END"))));
        values.put(SystemColumns.FILE.name(), Sql.text(file));
        Schema uncounted = schema.filter(name -> !name.equals(SystemColumns.ROW.name()));
        return Optional.of(new Relation(
                uncounted.columns().stream()
                        .map(column -> Sql.cast(values.getOrDefault(column.name(), "NULL"), column.type()) + " AS "
                                + Sql.name(column.name()))
                        .collect(joining(", ", "SELECT ", " FROM " + bulk.rows().from())),
                uncounted));
    }
}
