package dev.varve.quality;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;

import dev.varve.catalog.QueryContext;
import dev.varve.engine.QueryFailure;
import dev.varve.engine.Row;
import dev.varve.error.Failure;
import dev.varve.model.ResolvedModel;
import dev.varve.parquet.ParquetOutput;
import dev.varve.project.Expectation;
import dev.varve.project.TableDefinition;
import dev.varve.schema.ColumnType;
import dev.varve.schema.Scalar;
import dev.varve.schema.Schema;
import dev.varve.schema.SystemColumns;
import dev.varve.sql.Relation;
import dev.varve.sql.Sql;
import dev.varve.sql.SqlText;
import dev.varve.text.Words;
import dev.varve.time.Slice;
import java.time.ZoneId;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Checks written rows against a table's expectations and key, before they are committed. */
public record QualityChecks(QueryContext context, TableDefinition table, Slice slice, ZoneId zone) {
    /** @param unmet for each expectation, how many rows did not meet it */
    public record CheckedRows(ParquetOutput rows, List<ParquetOutput> rejects, Map<Expectation, Long> unmet) {}

    /** An expectation that fails its slice, with the counts that a report should still show. */
    public static final class ExpectationFailure extends Failure {
        private final transient Map<Expectation, Long> counts;

        ExpectationFailure(String message, Map<Expectation, Long> counts) {
            super(message);
            this.counts = counts;
        }

        public Map<Expectation, Long> counts() {
            return counts;
        }
    }

    /** Applies the expectations. Each one sees all rows, including those that another drops. */
    public CheckedRows expect(ParquetOutput written) {
        if (table.rules().expect().isEmpty() || written.rows() == 0) {
            return new CheckedRows(
                    written,
                    List.of(),
                    table.rules().expect().stream().distinct().collect(toMap(each -> each, each -> 0L)));
        }
        // A column without values is stored as text only because no type is known. It is given as an untyped null, so
        // that any check can use it.
        Relation stored = new Relation(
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
        Relation rows = slice.grain()
                .column()
                .map(column -> stored.with(column, Sql.literal(slice)))
                .orElse(stored);
        Map<Expectation, Long> unmet = count(rows);
        Function<Expectation.Action, List<Expectation>> broken = action -> table.rules().expect().stream()
                .filter(each -> each.action() == action && unmet.getOrDefault(each, 0L) > 0)
                .toList();
        List<Expectation> failing = broken.apply(Expectation.Action.FAIL);
        if (!failing.isEmpty()) {
            Expectation expectation = failing.get(0);
            String example = context.session()
                    .query("SELECT %s FROM %s LIMIT 1"
                            .formatted(
                                    json(written.schema()
                                            .filter(name -> !name.equals(SystemColumns.INSERTED_AT.name())
                                                    && !name.equals(SystemColumns.SOURCES.name()))),
                                    rows.where(fails(List.of(expectation))).from()))
                    .get(0)
                    .text(0);
            throw new ExpectationFailure(
                    "The expectation %s (%s) fails for %s, such as %s. Correct the input, or set else to warn, drop or quarantine."
                            .formatted(
                                    Words.quote(expectation.name()),
                                    expectation.check(),
                                    Words.count(unmet.getOrDefault(expectation, 0L), "row"),
                                    Words.shorten(example)),
                    unmet);
        }
        List<Expectation> quarantining = broken.apply(Expectation.Action.QUARANTINE);
        List<Expectation> removing = Stream.concat(
                        broken.apply(Expectation.Action.DROP).stream(), quarantining.stream())
                .toList();
        if (removing.isEmpty()) {
            return new CheckedRows(written, List.of(), unmet);
        }
        List<ParquetOutput> rejects = quarantining.isEmpty()
                ? List.of()
                : List.of(context.write(rejects(rows.where(fails(quarantining)), quarantining)));
        ParquetOutput rest = context.write(rows.where("NOT " + fails(removing)).cast(written.schema()));
        written.discard();
        return new CheckedRows(rest, rejects, unmet);
    }

    private Map<Expectation, Long> count(Relation rows) {
        Row counts;
        try {
            counts = context.session()
                    .query(table.rules().expect().stream()
                            .map(each -> "count(*) FILTER (WHERE " + fails(List.of(each)) + ")")
                            .collect(joining(", ", "SELECT ", " FROM " + rows.from())))
                    .get(0);
        } catch (QueryFailure e) {
            throw new Failure(
                    "Correct the check under expect (%s), which cannot be evaluated on the columns %s: %s"
                            .formatted(
                                    Words.list(table.rules().expect().stream()
                                            .map(Expectation::check)
                                            .toList()),
                                    Words.list(rows.schema().data().names()),
                                    Failure.messageOf(e).replaceFirst(" ?Candidate bindings.*", "")),
                    e);
        }
        Map<Expectation, Long> unmet = new LinkedHashMap<>();
        IntStream.range(0, table.rules().expect().size())
                .forEach(i -> unmet.put(table.rules().expect().get(i), counts.number(i)));
        return unmet;
    }

    private String fails(List<Expectation> expectations) {
        return expectations.stream()
                .map(each -> Sql.userSql(new SqlText(each.check(), table.dialect())
                                .bind(context.session().inDialect(ResolvedModel.parameters(slice, zone))))
                        + " IS NOT TRUE")
                .collect(joining(" OR ", "(", ")"));
    }

    private Relation rejects(Relation rows, List<Expectation> expectations) {
        String names = expectations.stream()
                .map(each -> "CASE WHEN %s THEN %s END".formatted(fails(List.of(each)), Sql.text(each.name())))
                .collect(joining(", "));
        return new Relation(
                "SELECT %s AS _file, %s AS _row, 'it fails the expectation ' || concat_ws(', ', %s) || '.' AS reason, %s AS raw FROM %s"
                        .formatted(
                                rows.valueFor(SystemColumns.FILE.name(), SystemColumns.FILE),
                                rows.valueFor(SystemColumns.ROW.name(), SystemColumns.ROW),
                                names,
                                json(rows.schema().data()),
                                rows.from()),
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
        if (key.isEmpty() || written.rows() == 0) {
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
