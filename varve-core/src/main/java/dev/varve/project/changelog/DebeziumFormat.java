package dev.varve.project.changelog;

import static java.util.stream.Collectors.joining;

import dev.varve.shared.schema.ColumnType;
import dev.varve.shared.schema.SystemColumns;
import dev.varve.shared.sql.Relation;
import dev.varve.shared.sql.Sql;
import dev.varve.shared.sql.TextOrder;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Debezium's change events, which have truncates, and placeholders for large values. */
public record DebeziumFormat() implements ChangeLogFormat {
    @Override
    public Optional<String> freshStart() {
        return Optional.of("_op = 'T'");
    }

    /** A delete always stays. It may have no value to be ordered by, and an earlier one takes nothing away. */
    @Override
    public Relation sinceLast(Relation truncates, Relation stored, ChangeLog log) {
        List<String> order = Stream.concat(
                        log.orderBy().stream(),
                        Stream.of(SystemColumns.SLICE, SystemColumns.FILE.name(), SystemColumns.ROW.name()))
                .distinct()
                .map(column -> column.equals(SystemColumns.FILE.name())
                        ? log.fileOrder()
                        : TextOrder.of(column, stored.schema(), log.alphabetical()))
                .toList();
        Function<String, Stream<String>> each = form ->
                IntStream.range(0, order.size()).mapToObj(i -> form.formatted(order.get(i), Sql.name("v$" + i)));
        return ChangeLog.without(
                stored,
                "SELECT %s FROM %s AS \"t$\" ORDER BY %s LIMIT 1"
                        .formatted(
                                each.apply("%s AS %s").collect(joining(", ")),
                                truncates.from(),
                                each.apply("%2$s DESC NULLS LAST").collect(joining(", "))),
                each.apply("WHEN %s <> %s THEN %1$s < %2$s")
                        .collect(joining(" ", "CASE WHEN _op IN ('T', 'D') THEN _op = 'T' ", " ELSE false END")));
    }

    /** An update of a key gives a delete and a row with one number, and their keys may be equal once they are typed. */
    @Override
    public Optional<String> orderWithinRecord() {
        return Optional.of("_op <> 'D'");
    }

    @Override
    public Optional<String> placeholder(String value, ColumnType type) {
        return DebeziumPlaceholders.condition(value, type);
    }
}
