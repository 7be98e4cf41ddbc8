package dev.varve.project.model;

import static java.util.stream.Collectors.joining;

import dev.varve.project.TableRules;
import dev.varve.shared.schema.Schema;
import dev.varve.shared.sql.Relation;
import dev.varve.shared.sql.Sql;
import dev.varve.shared.sql.TextOrder;
import dev.varve.shared.time.Slice;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** What a table would hold, cut to the last row per key. */
public record MergeKind(TableRules rules) implements ModelKind {
    @Override
    public Optional<SliceRange> range(Inputs inputs) {
        return Optional.of(SliceRange.WHOLE);
    }

    /** Rows that are tied for last and differ are an error, even if one of them would be deleted. A null key is left to the checks that follow. */
    @Override
    public Relation rowsOfSlice(Relation query, Slice slice) {
        Stream.concat(rules.key().stream(), rules.orderBy().stream())
                .forEach(column -> query.schema().require(column, "key or order_by"));
        String key = Sql.names(rules.key());
        String order = rules.orderBy().stream()
                .map(column -> TextOrder.of(column, query.schema(), rules.alphabetical()) + " DESC NULLS LAST")
                .collect(joining(", "));
        String last = order.isEmpty()
                ? query.select()
                : "SELECT * FROM %s QUALIFY rank() OVER (PARTITION BY %s ORDER BY %s) = 1"
                        .formatted(query.from(), key, order);
        String shown = Sql.showKey(rules.key());
        String advice = order.isEmpty()
                ? "Add order_by, to say which is the last."
                : "Add a column to order_by that tells them apart.";
        Schema data = query.schema().data();
        return new Relation(
                """
                SELECT %s FROM (SELECT DISTINCT %s, %s AS "varve$deleted" FROM %s)
                QUALIFY CASE WHEN %s THEN NOT "varve$deleted"
                  WHEN count(*) OVER (PARTITION BY %s) > 1 THEN error('Rows that differ are tied for last at ' || %s || %s)
                  ELSE NOT "varve$deleted" END""".formatted(
                                Sql.names(data.names()),
                                Sql.names(data.names()),
                                rules.deleteWhen()
                                        .map(condition -> Sql.userSql(condition) + " IS TRUE")
                                        .orElse("false"),
                                Sql.group(last),
                                Sql.anyNull(rules.key()),
                                key,
                                shown,
                                Sql.text(". " + advice)),
                data);
    }

    /** A condition that holds where the row {@code left} comes after {@code right} by {@code order_by}, nulls first. */
    public String later(String left, String right, Schema columns) {
        String later = "false";
        for (int i = rules.orderBy().size() - 1; i >= 0; i--) {
            String column = rules.orderBy().get(i);
            UnaryOperator<String> value = row -> TextOrder.applies(column, columns, rules.alphabetical())
                    ? TextOrder.of(row + "." + Sql.name(column))
                    : row + "." + Sql.name(column);
            String one = value.apply(left);
            String other = value.apply(right);
            later = "CASE WHEN %s IS NOT DISTINCT FROM %s THEN %s ELSE coalesce(%s > %s, %s IS NULL) END"
                    .formatted(one, other, later, one, other, other);
        }
        return later;
    }

    @Override
    public Input.Semantics asInput() {
        return Input.Semantics.WHOLE;
    }

    @Override
    public Materialization materialization() {
        return Materialization.MERGE;
    }

    @Override
    public Relation inWriteOrder(Relation output) {
        return output.orderedBy(rules.key());
    }
}
