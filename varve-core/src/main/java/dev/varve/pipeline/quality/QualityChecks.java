package dev.varve.pipeline.quality;

import static java.util.stream.Collectors.joining;

import dev.varve.lake.engine.QueryFailure;
import dev.varve.lake.engine.Row;
import dev.varve.lake.parquet.ParquetOutput;
import dev.varve.lake.workspace.QueryContext;
import dev.varve.pipeline.bind.QueryBinder;
import dev.varve.project.Expectation;
import dev.varve.project.Model;
import dev.varve.shared.error.Failure;
import dev.varve.shared.schema.ColumnType;
import dev.varve.shared.schema.Scalar;
import dev.varve.shared.schema.Schema;
import dev.varve.shared.schema.SystemColumns;
import dev.varve.shared.sql.Relation;
import dev.varve.shared.sql.Sql;
import dev.varve.shared.text.Words;
import dev.varve.shared.time.Slice;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/** Checks written rows against a table's expectations and key, before they are committed. */
public final class QualityChecks {
    private final QueryContext context;
    private final CheckQueries queries;
    private final Model table;
    private final Slice slice;
    private final Map<Expectation.Check, Boolean> aggregates = new HashMap<>();

    /** @param unmet for each expectation, how many rows did not meet it */
    public record CheckedRows(ParquetOutput rows, List<ParquetOutput> rejects, Map<Expectation, Long> unmet) {}

    /** @param binder of a session in which the tables that the checks read are defined */
    public QualityChecks(QueryContext context, QueryBinder binder, Slice slice) {
        this.context = context;
        this.queries = new CheckQueries(binder);
        this.table = binder.model();
        this.slice = slice;
    }

    /** Returns written rows for the checks. A column without values is stored as text only because no type is known, so here it is an untyped null, which any check can use. */
    public Relation rowsOf(ParquetOutput written) {
        return new Relation(
                written.schema().columns().stream()
                        .map(column -> (column.type() == Scalar.STRING && !written.mayHaveValues(column.name())
                                        ? "NULL AS "
                                        : "")
                                + Sql.name(column.name()))
                        .collect(joining(
                                ", ",
                                "SELECT ",
                                " FROM " + context.scan(written).from())),
                written.schema());
    }

    private Relation withSlice(Relation rows) {
        return slice.grain()
                .column()
                .map(column -> rows.with(column, Sql.literal(slice)))
                .orElse(rows);
    }

    private boolean isAggregate(Expectation.Check check, Relation rows) {
        return aggregates.computeIfAbsent(check, any -> queries.isAggregate(check, rows));
    }

    /**
     * Applies the checks that are about single rows. Each one sees all rows, including those that another drops.
     *
     * @param wholeSlice adds the slice's other rows, if these are only a part of it
     */
    public CheckedRows expectOfRows(ParquetOutput written, UnaryOperator<Relation> wholeSlice) {
        if (table.rules().checks().isEmpty() || written.rows() == 0) {
            return new CheckedRows(written, List.of(), Map.of());
        }
        Relation rows = withSlice(rowsOf(written));
        queries.showOwnRows(() -> withSlice(wholeSlice.apply(rowsOf(written))));
        List<Expectation.Check> checks = table.rules().checks().stream()
                .filter(check -> !isAggregate(check, rows))
                .toList();
        if (checks.isEmpty()) {
            return new CheckedRows(written, List.of(), Map.of());
        }
        Relation flagged = queries.flagged(
                checks.stream().allMatch(queries::judgesRowsAlone)
                        ? context.session().inParts(rows)
                        : rows,
                checks);
        List<Row> counts = queries.explaining(
                checks,
                rows,
                () -> context.session()
                        .query(IntStream.range(0, checks.size())
                                .mapToObj(i -> "count(*) FILTER (WHERE " + flag(i) + ")")
                                .collect(joining(", ", "SELECT ", " FROM " + flagged.from()))));
        Map<Expectation, Long> unmet = new LinkedHashMap<>();
        IntStream.range(0, checks.size())
                .forEach(i -> unmet.put(
                        checks.get(i),
                        counts.stream().mapToLong(part -> part.number(i)).sum()));
        Function<Predicate<Expectation.Action>, List<Integer>> broken = action -> IntStream.range(0, checks.size())
                .filter(i -> action.test(checks.get(i).action()) && unmet.getOrDefault(checks.get(i), 0L) > 0)
                .boxed()
                .toList();
        List<Integer> failing = broken.apply(Expectation.Action.FAIL::equals);
        if (!failing.isEmpty()) {
            throw failure(
                    checks.get(failing.get(0)),
                    flagged.where(flag(failing.get(0))).only(written.schema()::has),
                    unmet);
        }
        List<Integer> quarantining = broken.apply(Expectation.Action.QUARANTINE::equals);
        List<Integer> removing = broken.apply(Expectation.Action::removesRows);
        if (removing.isEmpty()) {
            return new CheckedRows(written, List.of(), unmet);
        }
        List<ParquetOutput> rejects = quarantining.isEmpty()
                ? List.of()
                : List.of(context.write(rejects(flagged, written.schema(), checks, quarantining)));
        ParquetOutput rest =
                context.write(flagged.where("NOT " + anyOf(removing)).cast(written.schema()));
        written.discard();
        return new CheckedRows(rest, rejects, unmet);
    }

    /** Returns the written rows that do not meet an expectation, or empty if it is about the slice as a whole. */
    public Optional<Relation> unmet(Expectation expectation, ParquetOutput written) {
        Relation rows = withSlice(rowsOf(written));
        queries.showOwnRows(() -> rows);
        return expectation instanceof Expectation.Check check && !isAggregate(check, rows)
                ? Optional.of(queries.unmet(check, rows).cast(written.schema()))
                : Optional.empty();
    }

    private static String flag(int position) {
        return Sql.name(CheckQueries.flag(position));
    }

    private static String anyOf(List<Integer> positions) {
        return positions.stream().map(QualityChecks::flag).collect(joining(" OR ", "(", ")"));
    }

    private ExpectationFailure failure(Expectation.Check check, Relation failing, Map<Expectation, Long> unmet) {
        Schema shown = failing.schema()
                .filter(name ->
                        !name.equals(SystemColumns.INSERTED_AT.name()) && !name.equals(SystemColumns.SOURCES.name()));
        String example = context.session()
                .query("SELECT %s FROM %s LIMIT 1".formatted(json(shown), failing.from()))
                .get(0)
                .text(0);
        return new ExpectationFailure(
                "The expectation %s fails for %s, such as %s. Correct the input, or set else to warn, drop or quarantine."
                        .formatted(
                                describe(check),
                                Words.count(unmet.getOrDefault(check, 0L), "row"),
                                Words.shorten(example)),
                unmet);
    }

    private static String describe(Expectation.Check check) {
        return "%s (%s)".formatted(Words.quote(check.name()), check.text());
    }

    /**
     * Applies the aggregates to all the rows that the slice is about to hold, even if there are none.
     *
     * @param ofRows the counts of {@link #expectOfRows}
     * @return the counts of all checks
     */
    public Map<Expectation, Long> expectOfSlice(Supplier<Relation> stored, Map<Expectation, Long> ofRows) {
        List<Expectation.Check> open = table.rules().checks().stream()
                .filter(check -> !ofRows.containsKey(check))
                .toList();
        if (open.isEmpty()) {
            return ofRows;
        }
        Map<Expectation, Long> unmet = new LinkedHashMap<>(ofRows);
        Relation rows = withSlice(stored.get());
        queries.showOwnRows(() -> rows);
        for (Expectation.Check check : open) {
            if (!needsWholeSlice(check, rows)) {
                unmet.put(check, 0L);
                continue;
            }
            boolean holds = queries.holds(check, rows);
            unmet.put(new Expectation.Aggregate(check), holds ? 0L : 1L);
            if (!holds && check.action() == Expectation.Action.FAIL) {
                long count = context.session()
                        .query("SELECT count(*) FROM " + rows.from())
                        .get(0)
                        .number(0);
                throw new ExpectationFailure(
                        "The expectation %s fails over its %s. Correct the input, or set else to warn."
                                .formatted(describe(check), Words.count(count, "row")),
                        unmet);
            }
        }
        return unmet;
    }

    /** A delivery without rows may also lack the columns that a check names, and then no row fails that check. */
    private boolean needsWholeSlice(Expectation.Check check, Relation rows) {
        try {
            return isAggregate(check, rows);
        } catch (Failure e) {
            if (!(e.getCause() instanceof QueryFailure)
                    || !context.session()
                            .query("SELECT 1 FROM " + rows.from() + " LIMIT 1")
                            .isEmpty()) {
                throw e;
            }
            return false;
        }
    }

    private static Relation rejects(
            Relation flagged, Schema written, List<Expectation.Check> checks, List<Integer> positions) {
        String names = positions.stream()
                .map(i -> "CASE WHEN %s THEN %s END"
                        .formatted(flag(i), Sql.text(checks.get(i).name())))
                .collect(joining(", "));
        return new Relation(
                "SELECT %s AS _file, %s AS _row, 'it fails the expectation ' || concat_ws(', ', %s) || '.' AS reason, %s AS raw FROM %s"
                        .formatted(
                                flagged.valueFor(SystemColumns.FILE.name(), SystemColumns.FILE),
                                flagged.valueFor(SystemColumns.ROW.name(), SystemColumns.ROW),
                                names,
                                json(written.data()),
                                flagged.where(anyOf(positions)).from()),
                SystemColumns.REJECTS);
    }

    /** An expression for these columns of a row, as a JSON object. */
    public static String json(Schema columns) {
        return "CAST(to_json(%s) AS VARCHAR)"
                .formatted(Sql.cast("row(" + Sql.names(columns.names()) + ")", new ColumnType.Struct(columns)));
    }

    public void checkKey(ParquetOutput written) {
        List<String> key = table.rules().key();
        key.forEach(column -> written.schema().require(column, "key"));
        if (key.isEmpty() || written.rows() == 0 || context.session().isPlainlyUnique(written, key)) {
            return;
        }
        List<Row> faults = context.session()
                .query("SELECT %s, count(*) FROM %s GROUP BY %s HAVING count(*) > 1 OR %s LIMIT 1"
                        .formatted(Sql.showKey(key), context.scan(written).from(), Sql.names(key), Sql.anyNull(key)));
        if (!faults.isEmpty()) {
            Row row = faults.get(0);
            throw new Failure(
                    row.isNull(0)
                            ? "The key (%s) is null in %s. Filter such rows out, or choose another key."
                                    .formatted(String.join(", ", key), Words.count(row.number(1), "row"))
                            : "The key %s comes in %s. Look for a join that multiplies rows, or add a column to key."
                                    .formatted(row.text(0), Words.count(row.number(1), "row")));
        }
    }
}
