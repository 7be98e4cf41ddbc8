package dev.varve.ingest;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.varve.ingest.format.Cell;
import dev.varve.ingest.format.FileRow;
import dev.varve.ingest.format.RowFile;
import dev.varve.ingest.typing.Misfit;
import dev.varve.ingest.typing.Slot;
import dev.varve.ingest.typing.Typing;
import dev.varve.project.Intake;
import dev.varve.project.Source;
import dev.varve.value.Column;
import dev.varve.value.ColumnType;
import dev.varve.value.Relation;
import dev.varve.value.Scalar;
import dev.varve.value.Schema;
import dev.varve.value.Sql;
import dev.varve.value.SystemColumns;
import dev.varve.value.Words;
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
    private static final Column RESCUED = new Column("_rescued", Scalar.STRING);
    private static final Map<String, String> OPERATIONS =
            Map.of("i", "I", "insert", "I", "c", "I", "r", "I", "u", "U", "update", "U", "d", "D", "delete", "D");

    private final Source source;
    private final Typing typing;
    private final Map<Slot, Integer> positions = new LinkedHashMap<>();
    private final List<Slot> required;
    private final Schema schema;

    RowLayout(Source source, Typing typing) {
        this.source = source;
        this.typing = typing;
        typing.columns().forEach(slot -> positions.put(slot, positions.size()));
        this.required = typing.columns().stream()
                .filter(slot -> source.required().contains(slot.name()))
                .toList();
        this.schema = new Schema(typing.columns().stream().map(Slot::column).toList())
                .mapTypes(ColumnType::stored)
                .plus(source.intake().rescues() ? List.of(RESCUED) : List.of())
                .plus(source.systemColumns())
                .filter(name -> !name.equals(SystemColumns.INSERTED_AT.name()));
    }

    /** Without {@code _inserted_at}. */
    Schema schema() {
        return schema;
    }

    /** Why a row's shape alone makes it bad. */
    static Optional<Misfit> misshapen(FileRow row, Intake intake) {
        if (row.problem() != null) {
            return Optional.of(new Misfit(row.problem(), "To load the rest, "));
        }
        return row.cells().size() == row.names().size() || intake.ragged() == Intake.Ragged.ALLOW
                ? Optional.empty()
                : Optional.of(new Misfit(
                        "it has %s, and should have %s."
                                .formatted(
                                        Words.count(row.cells().size(), "field"),
                                        row.names().size()),
                        "Set ragged: allow to take such rows, or "));
    }

    /**
     * The row's values, for {@link JsonLines}.
     *
     * @param slots one for each of the row's names
     * @throws Misfit if it is a bad row
     */
    @Nullable
    Object[] convert(FileRow row, List<Slot> slots, String file) {
        @Nullable Object[] values = new Object[schema.columns().size()];
        Cell.Fields rescued = new Cell.Fields(new ArrayList<>(), new ArrayList<>());
        String operation = row.operation();
        for (int i = 0; i < row.cells().size(); i++) {
            Cell cell = row.cells().get(i);
            Integer position = i < slots.size() ? positions.get(slots.get(i)) : null;
            if (position != null) {
                values[position] = slots.get(i).convert(cell);
            } else if (cell != null
                    && (i >= slots.size() || source.intake().onNewColumn() == Intake.OnNewColumn.RESCUE)) {
                rescued.names().add(i < slots.size() ? slots.get(i).name() : "column_" + (i + 1));
                rescued.values().add(cell);
            }
            if (operation == null && i < slots.size() && Drift.isOperation(slots.get(i))) {
                operation = Cell.textOf(cell);
            }
        }
        for (Slot slot : required) {
            if (values[requireNonNull(positions.get(slot))] == null) {
                throw new Misfit(
                        "%s is empty, and is the source's %s."
                                .formatted(
                                        slot.name(), source.rules().key().contains(slot.name()) ? "key" : "event_time"),
                        "Correct the file, or ");
            }
        }
        int next = positions.size();
        if (source.intake().rescues()) {
            values[next++] = rescued.names().isEmpty() ? null : Cell.json(rescued);
        }
        if (source.delivery() == Source.Delivery.CDC) {
            values[next++] = operation(requireNonNullElse(operation, ""));
        }
        values[next] = file;
        values[next + 1] = row.number();
        return values;
    }

    private static String operation(String given) {
        String operation = OPERATIONS.get(Words.trim(given).toLowerCase(Locale.ROOT));
        if (operation == null) {
            throw new Misfit(
                    "its operation is " + Words.quote(given) + ", and must be I, U or D.", "Correct the file, or ");
        }
        return operation;
    }

    /** A query that gives what {@link #convert} would for each of a file's rows, less {@code _row}, or fails; nothing if there is none. */
    Optional<Relation> select(RowFile.Bulk bulk, List<Slot> slots, String file) {
        Map<String, String> values = new HashMap<>();
        Optional<String> operation = bulk.operation();
        for (int i = 0; i < slots.size(); i++) {
            Slot slot = slots.get(i);
            Column from = bulk.rows().schema().columns().get(i);
            Optional<String> value = positions.containsKey(slot)
                    ? typing.expression(slot, from, bulk.origin())
                    : Optional.of("NULL").filter(none -> source.intake().onNewColumn() == Intake.OnNewColumn.IGNORE);
            if (value.isEmpty()) {
                return Optional.empty();
            }
            values.put(
                    slot.name(),
                    required.contains(slot)
                            ? "coalesce(%s, error('an empty key'))".formatted(value.get())
                            : value.get());
            operation = operation.isEmpty() && Drift.isOperation(slot)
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
