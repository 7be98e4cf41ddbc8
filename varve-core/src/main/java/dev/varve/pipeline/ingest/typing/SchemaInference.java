package dev.varve.pipeline.ingest.typing;

import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import dev.varve.pipeline.ingest.format.Cell;
import dev.varve.pipeline.ingest.format.FileNotes;
import dev.varve.pipeline.ingest.format.FileRow;
import dev.varve.pipeline.ingest.format.RowFile;
import dev.varve.project.DeclaredColumn;
import dev.varve.project.DriftPolicy.OnNewColumn;
import dev.varve.project.Source;
import dev.varve.shared.receipt.ColumnNotation;
import dev.varve.shared.receipt.NeighbourNotations;
import dev.varve.shared.schema.Column;
import dev.varve.shared.schema.ColumnType;
import dev.varve.shared.schema.Scalar;
import dev.varve.shared.schema.SettledColumn;
import dev.varve.shared.schema.SettledType.DecimalMark;
import dev.varve.shared.schema.SystemColumns;
import dev.varve.shared.schema.TableColumns;
import dev.varve.shared.text.Words;
import dev.varve.shared.time.Slice;
import java.io.Serializable;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Infers a source's columns for one delivery. It starts from what earlier deliveries settled, observes this one's headers and values, decides
 * once, and then converts the values. Only one thread may use it.
 */
public final class SchemaInference implements Serializable {
    /**
     * The state that all columns and fields share.
     *
     * @param settlesReadings whether the settled columns are to remember how this delivery was read
     */
    record Context(
            Source source,
            ZoneId zone,
            boolean settlesReadings,
            List<ScalarInference> scalars,
            AtomicInteger columnCount,
            TrailingZeros.Recent recentSpellings,
            Map<String, String> remarks,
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
    private final ColumnMatcher columns;
    private final boolean first;
    private final Set<SourceColumn> inOrder = new LinkedHashSet<>();
    private final Map<String, List<String>> formerNames = new HashMap<>();
    private final TableColumns known;
    private final Slice date;
    private final NeighbourNotations neighbours;
    private final FileNotes.OnDoubt onDoubt;
    private final Set<ColumnNotation> notations = new HashSet<>();
    private final PartialRecords partial;
    private List<String> lastNames = List.of();
    private boolean pointsMayGroup;

    /**
     * @param settled as {@link #settled} gave it, or none
     * @param neighbours nothing where the settled columns have them all
     */
    public SchemaInference(
            Source source,
            ZoneId zone,
            List<SettledColumn> settled,
            Slice date,
            Optional<NeighbourNotations> neighbours,
            FileNotes.OnDoubt onDoubt) {
        this.context = new Context(
                source,
                zone,
                neighbours.isEmpty(),
                new ArrayList<>(),
                new AtomicInteger(),
                new TrailingZeros.Recent(),
                new LinkedHashMap<>(),
                new HashMap<>(),
                new AtomicBoolean());
        this.date = date;
        this.partial = new PartialRecords(source);
        this.neighbours = neighbours.orElseGet(() -> new NeighbourNotations(ColumnNotation.in(settled), List.of()));
        this.onDoubt = onDoubt;
        this.columns = new ColumnMatcher(Optional.empty(), settled, context);
        columns.forgetUnseen();
        this.first = columns.all().isEmpty();
        for (DeclaredColumn declared : source.intake().columns()) {
            TypeInference typeInference = named(declared.name(), declared.was()).typeInference();
            declared.type().ifPresent(typeInference::declare);
            declared.format()
                    .filter(format -> !declared.isBase64Decimal())
                    .ifPresent(typeInference.scalar()::declareFormat);
        }
        Stream.concat(source.required().stream(), source.rules().orderBy().stream())
                .filter(name -> !SystemColumns.includes(name) && !context.isDeclared(name))
                .distinct()
                .forEach(name -> named(name, List.of()));
        columns.all().stream()
                .filter(column -> source.eventTime().equals(Optional.of(column.name())))
                .forEach(column -> column.typeInference().scalar().requireTime());
        source.rules()
                .key()
                .forEach(name -> columns.named(name).typeInference().scalar().useAsKey());
        source.rules().orderBy().stream()
                .filter(name -> !SystemColumns.includes(name))
                .forEach(name -> columns.named(name).typeInference().scalar().useAsOrder());
        if (!first && source.intake().drift().onNewColumn() != OnNewColumn.ADD) {
            columns.refuseNewColumns();
        }
        Map<String, ColumnType> types = new HashMap<>();
        columns.all()
                .forEach(column -> column.folds()
                        .filter(fold -> !fold.isEmpty())
                        // A header that could mean two columns says nothing about its type.
                        .forEach(fold -> types.merge(fold, column.toColumn().type(), (one, other) -> Scalar.UNKNOWN)));
        this.known = TableColumns.of(types, first);
    }

    private SourceColumn named(String name, List<String> was) {
        SourceColumn column = columns.declare(name, was);
        formerNames.put(name, context.formerNames().getOrDefault(name, List.of()));
        return column;
    }

    /** Returns whether no delivery has brought columns yet. */
    public boolean isFirst() {
        return first;
    }

    public TableColumns known() {
        return known;
    }

    /** Takes note of what a file's format says about its names and numbers. */
    public void meet(RowFile file) {
        pointsMayGroup |= file.mayGroupWithPoints();
        if (file.header().isEmpty() && context.source().intake().layouts().isEmpty()) {
            columns.expectKeys();
            partial.expect();
        }
    }

    public boolean isNull(@Nullable Cell cell) {
        return cell == null || context.isNull(cell);
    }

    /**
     * Returns the column of each header.
     *
     * @throws BadRow if two are spelled alike
     */
    public List<SourceColumn> match(List<String> headers) {
        List<SourceColumn> targets = columns.match(headers);
        inOrder.addAll(targets);
        return targets;
    }

    public void observe(FileRow row) {
        try {
            if (!row.names().equals(lastNames)) {
                partial.observe(
                        match(row.names()).stream().map(SourceColumn::name).toList(), row);
                lastNames = row.removes() ? List.of() : row.names();
            }
            columns.observe(row.names(), row.cells());
        } catch (BadRow e) {
            // It is a bad row, and will be reported as one when it is converted.
            lastNames = List.of();
        }
    }

    /**
     * Meets the headers that another inference of this delivery has met, without its values. Returns whether they lead to the same columns here.
     */
    public boolean align(SchemaInference other) {
        boolean alike = columns.align(other.columns);
        if (alike) {
            other.inOrder.forEach(column -> inOrder.add(columns.named(column.name())));
        }
        return alike;
    }

    /**
     * Takes over what another inference of this delivery has observed, as if those values came now. So files can be surveyed apart, with the same
     * result. Returns false if the other has matched a header to another column: it must then be aligned with this one, and observe its values again.
     */
    public boolean absorb(SchemaInference other) {
        if (!align(other)) {
            return false;
        }
        columns.absorb(other.columns);
        pointsMayGroup |= other.pointsMayGroup;
        partial.absorb(other.partial);
        return true;
    }

    /** Returns whether another inference has decided on the same columns, and converts every value as this one does. */
    public boolean decidesAs(SchemaInference other) {
        return settled().equals(other.settled()) && spellings().equals(other.spellings());
    }

    private Map<String, List<?>> spellings() {
        Map<String, List<?>> spellings = new HashMap<>();
        columns.all().forEach(column -> column.typeInference().noteSpellings(spellings));
        return spellings;
    }

    /**
     * Settles each column's type and spelling from what has been observed.
     *
     * @param warnings takes the rest of a sentence that begins with a file's name
     * @throws AmbiguousFormat where two possible notations remain
     */
    public void decide(StoredValues stored, Consumer<String> warnings) {
        decide(stored, warnings, doubt -> {
            throw doubt;
        });
    }

    /** Decides each column of a new table that has one possible notation, and returns why the others have two. */
    public List<AmbiguousFormat> decideWhatItCan() {
        List<AmbiguousFormat> doubts = new ArrayList<>();
        decide(steps -> Optional.empty(), warning -> {}, doubts::add);
        return doubts;
    }

    private void decide(StoredValues stored, Consumer<String> warnings, Consumer<AmbiguousFormat> doubts) {
        List<ScalarInference> scalars = context.scalars();
        TableHints hints = new TableHints(
                context.source()
                        .intake()
                        .dialect()
                        .decimal()
                        .map(mark -> mark.equals(",") ? DecimalMark.COMMA : DecimalMark.POINT),
                neighbours,
                scalars.stream().flatMap(scalar -> scalar.shownMark().stream()).collect(toSet()),
                pointsMayGroup,
                date,
                onDoubt,
                stored,
                warnings,
                notations::add);
        columns.arrange(List.copyOf(inOrder));
        for (SourceColumn column : columns.all()) {
            try {
                column.typeInference().decide(hints);
            } catch (AmbiguousFormat e) {
                doubts.accept(e);
            }
        }
        context.decided().set(true);
    }

    /** Returns whether further values that fit the decided types would have led to the same decision. */
    public boolean isFirm() {
        return context.scalars().stream().noneMatch(ScalarInference::mayChange);
    }

    /** The table's columns, less the system's. */
    public List<SourceColumn> columns() {
        return columns.all();
    }

    /** Returns the columns that some of the observed changes have lacked, where the source does not say what that means. */
    public Set<String> sometimesAbsent() {
        return partial.absentAmong(
                columns.all().stream().map(SourceColumn::name).toList());
    }

    /** Returns the zone of each column whose times have named none. */
    public Map<String, ZoneId> localTimes() {
        return columns.all().stream()
                .filter(column -> column.typeInference().scalar().hasOnlyLocalTimes())
                .collect(toMap(
                        SourceColumn::name, column -> column.typeInference().zone()));
    }

    /** For a column that {@code was} gives a new name, the names that it was stored under. */
    public Map<String, List<String>> formerNames() {
        return formerNames;
    }

    /**
     * How the engine converts one column.
     *
     * @param value gives what {@link SourceColumn#convert} would, or else null
     * @param absent a condition under which null is the right value
     */
    public record Expression(String value, String absent) {}

    /** Returns empty if the engine cannot convert this column of a file. */
    public Optional<Expression> expression(SourceColumn column, Column from, RowFile.Bulk file) {
        BulkCast cast = new BulkCast(
                column.typeInference().scalar(),
                column.toColumn().type(),
                context.source().intake().nulls(),
                new BulkInstant(column.typeInference().zone(), context.zone()),
                file.bare().contains(from.name()));
        return cast.of(from, file.origin())
                .map(value -> new Expression(
                        column.toColumn().type() == Scalar.STRING ? value : "TRY(" + value + ")", cast.absent(from)));
    }

    /** How the values with two possible notations were read, to be stored in the delivery's receipt. */
    public Set<ColumnNotation> notations() {
        return context.settlesReadings() ? Set.of() : Set.copyOf(notations);
    }

    /** Returns the warnings about the values that were converted since the last call. */
    public List<String> takeWarnings() {
        List<String> warnings = List.copyOf(context.remarks().values());
        context.remarks().clear();
        return warnings;
    }

    /** The columns, to be stored with the table. */
    public List<SettledColumn> settled() {
        return columns.settled();
    }
}
