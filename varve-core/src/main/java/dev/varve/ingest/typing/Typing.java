package dev.varve.ingest.typing;

import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.databind.JsonNode;
import dev.varve.ingest.format.Cell;
import dev.varve.ingest.format.FileRow;
import dev.varve.ingest.typing.Numeral.Mark;
import dev.varve.project.DeclaredColumn;
import dev.varve.project.Intake;
import dev.varve.project.Source;
import dev.varve.value.Column;
import dev.varve.value.ColumnNames;
import dev.varve.value.SystemColumns;
import dev.varve.value.Words;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * A source's columns in the course of one delivery. They begin as earlier deliveries settled them, take in what this one's
 * headers and values show, are decided once, and then convert its values. For one thread.
 */
public final class Typing {
    /** What all places in the rows share. */
    record Context(
            Source source,
            ZoneId zone,
            List<Leaf> leaves,
            Map<String, List<String>> formerNames,
            AtomicBoolean decided) {
        boolean isNull(Cell cell) {
            Set<String> nulls = source.intake().nulls();
            return !nulls.isEmpty()
                    && (cell instanceof Cell.Text || cell instanceof Cell.Numeric)
                    && (nulls.contains(Cell.textOf(cell)) || nulls.contains(Words.trim(Cell.textOf(cell))));
        }

        boolean isDeclared(String name) {
            return source.intake().columns().stream()
                    .anyMatch(column -> column.name().equals(name));
        }

        boolean isDecided() {
            return decided.get();
        }
    }

    private final Context context;
    private final Slots columns;
    private final boolean first;
    private final Set<Slot> inOrder = new LinkedHashSet<>();
    private final Map<String, List<String>> formerNames = new HashMap<>();
    private final Set<String> knownHeaders;
    private List<String> lastNames = List.of();

    /** @param settled as {@link #settled} gave it, or an empty array */
    public Typing(Source source, ZoneId zone, JsonNode settled) {
        this.context = new Context(source, zone, new ArrayList<>(), new HashMap<>(), new AtomicBoolean());
        this.columns = new Slots(Spot::of, settled, context);
        columns.forgetUnseen();
        this.first = columns.all().isEmpty();
        for (DeclaredColumn declared : source.intake().columns()) {
            Shape shape = named(declared.name(), declared.was()).shape();
            declared.type().ifPresent(shape::declare);
            declared.format().ifPresent(shape.leaf()::declareFormat);
        }
        Stream.concat(source.required().stream(), source.rules().orderBy().stream())
                .filter(name -> !SystemColumns.includes(name) && !context.isDeclared(name))
                .distinct()
                .forEach(name -> named(name, List.of()));
        columns.all().stream()
                .filter(slot -> source.eventTime().equals(Optional.of(slot.name())))
                .forEach(slot -> slot.shape().leaf().requireTime());
        if (!first && source.intake().onNewColumn() != Intake.OnNewColumn.ADD) {
            columns.refuseNewcomers();
        }
        this.knownHeaders = columns.all().stream()
                .flatMap(Slot::folds)
                .filter(fold -> !fold.isEmpty())
                .collect(toSet());
    }

    private Slot named(String name, List<String> was) {
        Slot slot = columns.declare(name, was);
        formerNames.put(name, context.formerNames().getOrDefault(name, List.of()));
        return slot;
    }

    /** Whether no delivery has brought columns yet. */
    public boolean isFirst() {
        return first;
    }

    public boolean knows(String header) {
        return knownHeaders.contains(ColumnNames.fold(header));
    }

    /**
     * For each header its column.
     *
     * @throws Misfit if two are spelled alike
     */
    public List<Slot> match(List<String> headers) {
        List<Slot> slots = columns.match(headers);
        inOrder.addAll(slots);
        return slots;
    }

    public void observe(FileRow row) {
        try {
            if (!row.names().equals(lastNames)) {
                match(row.names());
                lastNames = row.names();
            }
            columns.observe(row.names(), row.cells());
        } catch (Misfit e) {
            // It is a bad row, and will be reported as one when it is converted.
            lastNames = List.of();
        }
    }

    /**
     * Settles each column's type and spelling from what has been observed.
     *
     * @param warnings takes the rest of a sentence that begins with a file's name
     * @throws NoClue where two readings remain
     */
    public void decide(StoredValues stored, Consumer<String> warnings) {
        List<Leaf> leaves = context.leaves();
        Clues clues = new Clues(
                context.source().intake().dialect().decimal().map(mark -> mark.equals(",") ? Mark.COMMA : Mark.POINT),
                leaves.stream()
                        .flatMap(leaf -> leaf.mark().remembered().stream())
                        .collect(toSet()),
                leaves.stream()
                        .flatMap(leaf -> leaf.order().remembered().stream())
                        .collect(toSet()),
                leaves.stream().anyMatch(Leaf::showsCommas),
                stored,
                warnings);
        columns.arrange(List.copyOf(inOrder));
        columns.all().forEach(slot -> slot.shape().decide(clues));
        context.decided().set(true);
    }

    /** Whether further values that fit the decided types would have led to the same decision. */
    public boolean isFirm() {
        return context.leaves().stream().noneMatch(Leaf::isShaky);
    }

    /** The table's columns, less the system's. */
    public List<Slot> columns() {
        return columns.all();
    }

    /** For a column that {@code was} gives a new name, the names that it was stored under. */
    public Map<String, List<String>> formerNames() {
        return formerNames;
    }

    /** An expression that converts one of the engine's columns as {@link Slot#convert} would, or fails; nothing if there is none. */
    public Optional<String> expression(Slot slot, Column from, Cell.Origin origin) {
        return new BulkCast(
                        slot.shape().leaf(),
                        slot.column().type(),
                        context.source().intake().nulls())
                .of(from, origin);
    }

    /** The columns, to be stored with the table. This is a stored format. */
    public JsonNode settled() {
        return columns.store();
    }
}
