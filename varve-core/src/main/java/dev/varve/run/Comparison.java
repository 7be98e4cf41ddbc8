package dev.varve.run;

import static java.util.stream.Collectors.joining;

import dev.varve.engine.Row;
import dev.varve.engine.Session;
import dev.varve.value.Relation;
import dev.varve.value.Scalar;
import dev.varve.value.Schema;
import dev.varve.value.Sql;
import dev.varve.value.SystemColumns;
import dev.varve.value.Words;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Tells whether two sets of rows are the same, as the law means it. */
final class Comparison {
    private static final double TOLERANCE = 1e-9;

    private Comparison() {}

    /** Nothing if they are. A column that one side lacks is null there, and doubles may differ in their last digits. */
    static Optional<String> difference(Session session, Relation stored, Relation expected) {
        Predicate<String> counts =
                name -> !Set.of(SystemColumns.INSERTED_AT.name(), SystemColumns.SOURCES.name(), SystemColumns.SLICE)
                        .contains(name);
        Schema schema = stored.schema().plus(expected.schema().columns()).filter(counts);
        Relation left = stored.as(schema);
        Relation right = expected.as(schema);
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
        // The rows without an exact twin are paired in order, and then compared with leeway.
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
