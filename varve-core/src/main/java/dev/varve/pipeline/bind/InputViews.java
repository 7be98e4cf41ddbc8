package dev.varve.pipeline.bind;

import dev.varve.lake.catalog.CachedStates;
import dev.varve.lake.catalog.Catalog;
import dev.varve.lake.engine.BatchRows;
import dev.varve.lake.engine.EmbeddedSession;
import dev.varve.lake.parquet.ParquetOutput;
import dev.varve.lake.parquet.Scan;
import dev.varve.lake.table.TableSnapshot;
import dev.varve.lake.workspace.QueryContext;
import dev.varve.project.Model;
import dev.varve.project.ModelReads;
import dev.varve.project.Project;
import dev.varve.project.model.Input;
import dev.varve.project.model.InputRows;
import dev.varve.project.model.ModelKind;
import dev.varve.project.model.ResolvedModel;
import dev.varve.project.model.Scd2Sql;
import dev.varve.shared.receipt.InputStamp;
import dev.varve.shared.receipt.Receipt;
import dev.varve.shared.schema.Column;
import dev.varve.shared.schema.Scalar;
import dev.varve.shared.schema.Schema;
import dev.varve.shared.schema.SystemColumns;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.sql.Relation;
import dev.varve.shared.sql.SqlDialect;
import dev.varve.shared.time.Slice;
import dev.varve.shared.time.Window;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Shows a model's query exactly the rows that a receipt's stamps stand for. Safe for use by several threads. */
public final class InputViews {
    private record Version(TableName table, long number, Optional<Slice> pin) {}

    /** Sorting these takes no longer than a look at their order. */
    private static final long FEW_ROWS = 5000;

    private final Project project;
    private final Catalog catalog;
    private final ResolvedModel resolved;
    private final StoredReads past;
    private final Map<Version, ParquetOutput> latest = new ConcurrentHashMap<>();

    private final Map<Version, Input> inputs = new ConcurrentHashMap<>();
    private final Optional<CachedStates> states;
    private final Map<Version, CarriedLog> logs = new ConcurrentHashMap<>();

    /** Creates views that read nothing but the tables. */
    public InputViews(Project project, Catalog catalog, ResolvedModel resolved) {
        this(project, catalog, resolved, Optional.empty(), new PastReads(catalog, resolved.zone()));
    }

    /** @param states given where the state of a change log is to be carried from slice to slice */
    public InputViews(
            Project project, Catalog catalog, ResolvedModel resolved, Optional<CachedStates> states, StoredReads past) {
        this.states = states.filter(any -> resolved.model().dialect() == SqlDialect.DUCKDB);
        this.project = project;
        this.catalog = catalog;
        this.resolved = resolved;
        this.past = past;
    }

    public PastReads.Read read(InputStamp stamp) {
        return past.find(resolved.input(stamp.table()), stamp);
    }

    /** The rows that the query sees of each input. */
    public Map<TableName, Relation> rows(QueryContext context, List<InputStamp> stamps) {
        Map<TableName, Relation> rows = new LinkedHashMap<>();
        stamps.forEach(stamp -> rows.put(stamp.table(), rows(context, stamp)));
        return rows;
    }

    /** The rows that the query sees, with all their columns. */
    private Relation rows(QueryContext context, InputStamp stamp) {
        Input input = resolved.input(stamp.table());
        PastReads.Read read = read(stamp);
        TableSnapshot table = read.table();
        if (!table.exists()) {
            return Relation.empty(input.declared());
        }
        Supplier<Relation> rows =
                () -> InputRows.in(stamp.window(), asRead(stamp, List.of(read)), stored(context, stamp, read));

        Optional<String> by = resolved.model().reads().by(stamp.table());
        if (by.isEmpty()) {
            Relation seen = rows.get();
            return isOrdered() && !isInOrder(context, stamp, read, seen) ? inOrder(stamp.table(), seen) : seen;
        }
        // Every slice reads the same latest rows, so they are worked out once, in an order that lets each skip the
        // others'.
        ParquetOutput sorted = latest.computeIfAbsent(
                new Version(stamp.table(), stamp.tableVersion(), stamp.pin()),
                version -> context.write(sortedBy(by.get(), input, rows.get())));
        return InputRows.during(stamp.window(), by.get(), context.scan(sorted));
    }

    private Input asRead(InputStamp stamp, List<PastReads.Read> reads) {
        Input input = resolved.input(stamp.table());
        TableSnapshot table = reads.get(0).table();
        Input known = inputs.computeIfAbsent(
                new Version(stamp.table(), table.version(), Optional.empty()), any -> input.storedAs(table.state()));
        return reads.stream().anyMatch(read -> mayRepeat(input, read)) ? known.readAs(stamp) : known.withoutEventKey();
    }

    /** Returns whether a stamp's rows are no more than a filter of its slices' files, so that a batch can read them. */
    public boolean isPlain(InputStamp stamp) {
        return stamp.pin().isEmpty()
                && stamp.window().mode() != Window.Mode.BY
                && (stamp.window().mode() == Window.Mode.STORED
                        || resolved.input(stamp.table()).semantics() != Input.Semantics.CHANGES);
    }

    /**
     * Returns what each slice of a batch sees of one input, as a query for a lateral join.
     *
     * @param stamps one for each slice, all plain and of one version
     * @param position an expression for the slice's position in the batch
     */
    public Relation rowsOfEach(QueryContext context, List<InputStamp> stamps, String position) {
        InputStamp first = stamps.get(0);
        List<PastReads.Read> reads = stamps.stream().map(this::read).toList();
        Optional<String> time = Optional.of(resolved.input(first.table()))
                .filter(input -> input.semantics() == Input.Semantics.EVENTS
                        && first.window().mode() != Window.Mode.STORED)
                .flatMap(Input::loaded)
                .flatMap(Input.Loaded::eventTime);
        if (!reads.get(0).table().exists()
                || (time.isEmpty()
                        && reads.stream().map(PastReads.Read::slices).distinct().count() == 1)) {
            return rows(context, first);
        }
        Relation all =
                BatchRows.scan(context.session(), reads.stream().map(past::scan).toList());
        Relation timely = time.map(column -> InputRows.during(
                        first.window(),
                        column,
                        all,
                        bound -> BatchRows.valueOf(
                                context.session(),
                                stamps.stream()
                                        .map(stamp ->
                                                bound.apply(stamp.window()).toString())
                                        .toList(),
                                Scalar.TIMESTAMP)))
                .orElse(all);
        return InputRows.in(
                new Window(first.window().mode(), Instant.MIN, Instant.MAX),
                asRead(first, reads),
                BatchRows.of(timely, position));
    }

    /** Returns what the query would see of an input that had these stored rows in a stamp's window. */
    public Relation rowsAmong(Relation stored, InputStamp stamp) {
        Input input = resolved.input(stamp.table());
        Relation rows = InputRows.in(stamp.window(), input.readAs(stamp), stored);
        Optional<String> by = resolved.model().reads().by(stamp.table());
        if (by.isPresent()) {
            return sortedBy(by.get(), input, InputRows.during(stamp.window(), by.get(), rows));
        }
        return isOrdered() ? inOrder(stamp.table(), rows) : rows;
    }

    private boolean isInOrder(QueryContext context, InputStamp stamp, PastReads.Read read, Relation rows) {
        Input input = asRead(stamp, List.of(read));
        return context.session() instanceof EmbeddedSession session
                && rows.schema().has(SystemColumns.ROW.name())
                && input.semantics() != Input.Semantics.CHANGES
                && (input.semantics() != Input.Semantics.EVENTS
                        || input.rules().key().isEmpty())
                && read.slices().stream()
                                .flatMap(slice -> read.table().state().receipt(slice).stream())
                                .mapToLong(Receipt::rows)
                                .sum()
                        > FEW_ROWS
                && DeliveredOrder.isKeptBy(rows, session);
    }

    private boolean isOrdered() {
        return resolved.model().reads().rowOrder() != ModelReads.RowOrder.IGNORED;
    }

    /** A by read's digest is of values alone, so those must decide the order. */
    private Relation sortedBy(String column, Input input, Relation rows) {
        Stream<Column> ties = rows.schema().data().filter(input.used()::byQuery).columns().stream()
                .filter(each -> isOrdered() && !each.type().isNested());
        return rows.orderedBy(Stream.concat(Stream.of(column), ties.map(Column::name))
                .distinct()
                .toList());
    }

    /** Only a second file or batch can send an event again. A feed's batches may share one entry of a receipt. */
    private static boolean mayRepeat(Input input, PastReads.Read read) {
        return input.loaded().filter(Input.Loaded::inBatches).isPresent()
                || read.slices().size() > 1
                || read.slices().stream()
                        .anyMatch(slice -> read.table()
                                        .state()
                                        .receipt(slice)
                                        .orElseThrow()
                                        .files()
                                        .size()
                                > 1);
    }

    /** Gives rows an order that does not depend on how they came to be stored. Any other model's are in the order in which its query gave them. */
    private Relation inOrder(TableName table, Relation rows) {
        if (rows.schema().has(SystemColumns.ROW.name())) {
            return DeliveredOrder.of(rows);
        }
        boolean isKeyed = project.definitions().get(table) instanceof Model model
                && ModelKind.of(model, resolved.zone()).materialization() != ModelKind.Materialization.REPLACE;
        return !isKeyed
                ? rows
                : rows.orderedBy(Stream.concat(
                                project.definition(table).orElseThrow().rules().key().stream(), Stream.of(Scd2Sql.FROM))
                        .filter(rows.schema()::has)
                        .toList());
    }

    private Relation stored(QueryContext context, InputStamp stamp, PastReads.Read read) {
        Input input = resolved.input(stamp.table());
        TableSnapshot table = read.table();
        if (states.isEmpty()
                || input.semantics() != Input.Semantics.CHANGES
                || stamp.window().mode() == Window.Mode.STORED
                || stamp.pin().isPresent()
                || table.version() != catalog.snapshot(table.name()).version()
                || !CarriedLog.serves(table, read.slices())) {
            return inTodaysTypes(context.session().scan(past.scan(read)), stamp);
        }
        return logs.computeIfAbsent(
                        new Version(table.name(), table.version(), Optional.empty()),
                        version -> new CarriedLog(
                                input,
                                table,
                                past,
                                states.orElseThrow().slot(resolved.name(), table.name()),
                                resolved.zone()))
                .rows(context, read.slices().size());
    }

    /** A pinned version may be from before a column was added, renamed or widened, and the query is today's. */
    private Relation inTodaysTypes(Relation rows, InputStamp stamp) {
        return stamp.pin().isEmpty()
                ? rows
                : inColumnsOf(
                        catalog.snapshot(stamp.table()).schema(), rows.renaming(project.formerColumns(stamp.table())));
    }

    private static Relation inColumnsOf(Schema today, Relation rows) {
        return rows.as(today.plus(rows.schema().columns()));
    }

    /** Finds the stored rows that a slice read as its slice before. */
    public Optional<Scan> previous(InputStamp stamp) {
        if (stamp.newest().isEmpty()) {
            return Optional.empty();
        }
        PastReads.Read read = past.find(resolved.previous().orElseThrow().input(), stamp);
        return Optional.of(past.scan(read));
    }

    /** Ends the work on the rows, and leaves what the next run can start from. */
    public void finish() {
        logs.values().forEach(CarriedLog::save);
        logs.clear();
        latest.values().forEach(ParquetOutput::discard);
    }
}
