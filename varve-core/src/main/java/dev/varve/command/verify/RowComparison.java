package dev.varve.command.verify;

import static java.util.stream.Collectors.joining;

import dev.varve.lake.engine.EngineSession;
import dev.varve.lake.engine.Row;
import dev.varve.shared.schema.Scalar;
import dev.varve.shared.schema.Schema;
import dev.varve.shared.schema.SystemColumns;
import dev.varve.shared.sql.Relation;
import dev.varve.shared.sql.Sql;
import dev.varve.shared.text.Words;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Tells whether two sets of rows are the same, as the law means it. */
public final class RowComparison {
    private static final double TOLERANCE = 1e-9;

    private RowComparison() {}

    /**
     * Describes the difference, or returns empty if there is none. A column that one side lacks counts as null there, and doubles may differ
     * in their last digits.
     */
    static Optional<String> difference(EngineSession session, Relation stored, Relation expected) {
        Schema schema = stored.schema().plus(expected.schema().columns()).filter(RowComparison::counts);
        return differenceInAll(session, stored.as(schema), expected.as(schema));
    }

    static boolean counts(String column) {
        return !Set.of(SystemColumns.INSERTED_AT.name(), SystemColumns.SOURCES.name(), SystemColumns.SLICE)
                .contains(column);
    }

    /** As {@link #difference}, for rows with the same columns, of which all count. */
    public static Optional<String> differenceInAll(EngineSession session, Relation left, Relation right) {
        Schema schema = left.schema();
        Schema doubles = new Schema(schema.columns().stream()
                .filter(column -> column.type() == Scalar.DOUBLE || column.type() == Scalar.FLOAT)
                .toList());
        List<String> exact = schema.filter(name -> !doubles.has(name)).names();
        String order = Sql.names(
                Stream.concat(exact.stream(), doubles.names().stream()).toList());
        String alike = Stream.concat(
                        exact.stream().map(name -> Sql.same("a", "b", List.of(name))),
                        doubles.names().stream()
                                .map(Sql::name)
                                .map(name ->
                                        "(a.%s IS NOT DISTINCT FROM b.%1$s OR abs(a.%1$s - b.%1$s) <= %s * abs(a.%1$s))"
                                                .formatted(name, TOLERANCE)))
                .collect(joining(" AND "));
        // The rows without an exact match are paired in order, and then compared within the tolerance.
        Row found = session.query("""
                SELECT count(a."v$n"), count(b."v$n"), count(*) FILTER (WHERE (a."v$n" = b."v$n" AND %s) IS NOT TRUE)
                FROM (SELECT *, row_number() OVER (ORDER BY %s) AS "v$n" FROM %s) AS a
                FULL JOIN (SELECT *, row_number() OVER (ORDER BY %2$s) AS "v$n" FROM %s) AS b ON a."v$n" = b."v$n"
                """.formatted(
                                alike,
                                order,
                                left.except(right).from(),
                                right.except(left).from()))
                .get(0);
        return found.number(2) == 0
                ? Optional.empty()
                : Optional.of("it has %s that it should not, and lacks %s"
                        .formatted(Words.count(found.number(0), "row"), Words.count(found.number(1), "row")));
    }
}
