package dev.varve.pipeline.quality;

import static java.util.stream.Collectors.joining;

import dev.varve.lake.engine.BatchRows;
import dev.varve.lake.engine.EngineSession;
import dev.varve.lake.engine.FullSqlSession;
import dev.varve.lake.engine.QueryFailure;
import dev.varve.pipeline.bind.QueryBinder;
import dev.varve.project.Expectation;
import dev.varve.project.Model;
import dev.varve.shared.error.Failure;
import dev.varve.shared.schema.Column;
import dev.varve.shared.schema.ColumnType;
import dev.varve.shared.schema.Scalar;
import dev.varve.shared.schema.SystemColumns;
import dev.varve.shared.sql.Relation;
import dev.varve.shared.sql.Sql;
import dev.varve.shared.text.Words;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** The SQL that evaluates a table's checks. A check sees the rows under the table's short name, which a correlated subquery can use. */
public record CheckQueries(QueryBinder binder) {
    private EngineSession session() {
        return binder.session();
    }

    private Model model() {
        return binder.model();
    }

    /** Lets the checks that name their own table read these rows, unless that name stands for its slice before. */
    public void showOwnRows(Supplier<Relation> rows) {
        if (!model().reads().previous() && model().rules().checks().stream().anyMatch(this::mayNameOwnTable)) {
            session().define(model().name(), rows.get().select());
        }
    }

    /** A check from a stored recipe has not been parsed. */
    private boolean mayNameOwnTable(Expectation.Check check) {
        return check.condition().references().containsKey(model().name())
                || check.condition().names().isEmpty();
    }

    /** Returns whether a check needs no other row of its table to judge one. */
    boolean judgesRowsAlone(Expectation.Check check) {
        return !mayNameOwnTable(check)
                && binder.withMacros(check.condition().sql()).noneMatch(sql -> sql.hasAny("over"));
    }

    private String select(String values, Relation rows) {
        return "SELECT %s FROM %s AS %s"
                .formatted(values, rows.from(), Sql.name(model().name().table()));
    }

    private String fails(Expectation.Check check) {
        return binder.bound(check.condition().sql()) + " IS NOT TRUE";
    }

    /** Asks the engine, which alone knows all aggregates: over no rows, only an aggregate gives a row. */
    boolean isAggregate(Expectation.Check check, Relation rows) {
        boolean hasSubquery = check.condition().sql().hasAny("select")
                || !check.condition().references().isEmpty();
        if (check.condition().sql().calls().isEmpty() && !hasSubquery) {
            return false;
        }
        if (hasSubquery) {
            requireCondition(check, rows);
        }
        boolean isAggregate = !explaining(
                        List.of(check),
                        rows,
                        () -> session().query(select(fails(check), session().withoutRows(rows))))
                .isEmpty();
        if (isAggregate && check.action().removesRows()) {
            throw new Failure(
                    "The expectation %s is an aggregate, which no single row fails, so its else must be fail or warn."
                            .formatted(Words.quote(check.name())));
        }
        return isAggregate || (hasSubquery && !check.action().removesRows() && usesNoRow(check, rows));
    }

    /** An engine takes any number but 0 for true, so a count of bad rows would pass exactly when there are some. */
    private void requireCondition(Expectation.Check check, Relation rows) {
        String value = select(binder.bound(check.condition().sql()) + " AS met", rows);
        ColumnType type = explaining(List.of(check), rows, () -> session().prepare(value))
                .schema()
                .columns()
                .get(0)
                .type();
        if (type != Scalar.BOOLEAN) {
            throw new Failure(
                    "The expectation %s gives a %s, and a check must be true or false. For a query that finds bad rows, write: not exists (select …)."
                            .formatted(Words.quote(check.name()), type));
        }
    }

    /** Only a condition that uses no column of a row can stand beside an aggregate. It holds or not for an empty slice too. */
    private boolean usesNoRow(Expectation.Check check, Relation rows) {
        try {
            session().prepare(ofSlice(check, rows));
            return !check.condition().sql().hasAny("over");
        } catch (QueryFailure e) {
            return false;
        }
    }

    private String ofSlice(Expectation.Check check, Relation rows) {
        return select(fails(check) + " AS unmet, count(*) AS n", rows);
    }

    boolean holds(Expectation.Check aggregate, Relation rows) {
        return Boolean.FALSE.equals(explaining(
                        List.of(aggregate), rows, () -> session().query(ofSlice(aggregate, rows)))
                .get(0)
                .values()
                .get(0));
    }

    /** Returns a query for the positions of a batch's slices that fail one of these checks. */
    String failingSlices(List<Expectation.Check> checks, boolean areAggregates, Relation rows) {
        String any = checks.stream()
                .map(check -> Sql.group(fails(check) + (areAggregates ? "" : exemption(check, rows))))
                .collect(joining(" OR "));
        return select(BatchRows.OWN, rows)
                + (areAggregates ? " GROUP BY 1 HAVING %s" : " WHERE %s GROUP BY 1").formatted(any);
    }

    /** The name of the column that {@link #flagged} adds for the check at this position. */
    static String flag(int position) {
        return "v$unmet" + position;
    }

    /** Returns the rows, with a column for each check that is true where the row does not meet it. */
    Relation flagged(Relation rows, List<Expectation.Check> checks) {
        List<Column> flags = IntStream.range(0, checks.size())
                .mapToObj(i -> new Column(flag(i), Scalar.BOOLEAN))
                .toList();
        Relation flagged = new Relation(
                select(
                        IntStream.range(0, checks.size())
                                .mapToObj(i -> fails(checks.get(i)) + exemption(checks.get(i), rows) + " AS "
                                        + Sql.name(flag(i)))
                                .collect(joining(", ", "*, ", "")),
                        rows),
                rows.schema().plus(flags));
        if (session() instanceof FullSqlSession duckDb
                && checks.stream().anyMatch(check -> check.condition().sql().hasAny("columns"))
                && explaining(checks, rows, () -> duckDb.prepareForDisplay(flagged.select()))
                                .schema()
                                .columns()
                                .size()
                        > flagged.schema().columns().size()) {
            throw new Failure(
                    "A check must give one value for each row, and COLUMNS gives one for each column. Join the conditions with AND.");
        }
        return flagged;
    }

    /** A source's deletes and truncates may lack every value, and to drop one would bring rows back. A check that names the operation decides for itself. */
    private String exemption(Expectation.Check check, Relation rows) {
        return rows.schema().has(SystemColumns.OP.name())
                        && model().query().sql().text().isEmpty()
                        && !check.condition().sql().hasAny(SystemColumns.OP.name(), "op")
                ? " AND _op NOT IN ('D', 'T')"
                : "";
    }

    /** Returns the rows that do not meet a check which is no aggregate. */
    Relation unmet(Expectation.Check check, Relation rows) {
        return flagged(rows, List.of(check)).where(Sql.name(flag(0))).only(rows.schema()::has);
    }

    /** Refuses a check that cannot be evaluated on rows with these columns. */
    public void bind(Expectation.Check check, Relation rows) {
        if (!isAggregate(check, rows)) {
            Relation flagged = flagged(rows, List.of(check));
            explaining(List.of(check), rows, () -> session().prepare(flagged.select()));
        }
    }

    <T> T explaining(List<Expectation.Check> checks, Relation rows, Supplier<T> query) {
        try {
            return query.get();
        } catch (QueryFailure e) {
            throw new Failure(
                    "Correct the check under expect (%s), which cannot be evaluated on the columns %s: %s%s"
                            .formatted(
                                    Words.list(checks.stream()
                                            .map(Expectation.Check::text)
                                            .toList()),
                                    Words.list(rows.schema().data().names()),
                                    Failure.messageOf(e).replaceFirst(" ?Candidate bindings.*", ""),
                                    checks.stream()
                                            .map(check -> binder.macrosOf(
                                                    check.condition().sql()))
                                            .distinct()
                                            .collect(joining())),
                    e);
        }
    }
}
