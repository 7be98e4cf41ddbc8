package dev.varve.project;

import static java.util.stream.Collectors.joining;

import dev.varve.value.Mistake;
import dev.varve.value.Sql;
import dev.varve.value.SqlDialect;
import dev.varve.value.Words;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;

/**
 * The settings that sources and models share.
 *
 * @param deleteWhen an SQL condition
 */
public record Rules(
        List<String> key,
        List<String> orderBy,
        Optional<String> deleteWhen,
        List<Expectation> expect,
        Optional<Keep> keep,
        List<String> clusterBy,
        boolean changeFeed,
        String description) {
    public static final Rules NONE =
            new Rules(List.of(), List.of(), Optional.empty(), List.of(), Optional.empty(), List.of(), false, "");

    static final List<String> KEYS =
            List.of("key", "order_by", "delete_when", "expect", "keep", "cluster_by", "change_feed", "description");
    private static final int MOST_CLUSTER_COLUMNS = 4;

    /** @param column turns what the user wrote into a column's name */
    static Rules read(Setting table, UnaryOperator<String> column, SqlDialect dialect) {
        List<String> clusterBy = columns(table.get("cluster_by"), column);
        if (clusterBy.size() > MOST_CLUSTER_COLUMNS) {
            throw table.get("cluster_by").mistake("cluster_by takes up to 4 columns.");
        }
        return new Rules(
                columns(table.get("key"), column),
                columns(table.get("order_by"), column),
                table.get("delete_when").optional(text -> Expectation.condition(text, dialect)),
                table.get("expect").items().stream()
                        .map(item -> Expectation.read(item, dialect))
                        .toList(),
                Keep.read(table.get("keep")),
                clusterBy,
                table.get("change_feed").flag().orElse(false),
                table.get("description").optional().orElse(""));
    }

    static List<String> columns(Setting setting, UnaryOperator<String> column) {
        return setting.items().stream()
                .map(item -> item.as(text -> {
                    if (text.contains(",")) {
                        throw new Mistake("write several columns as a list: [" + text + "].");
                    }
                    return column.apply(text);
                }))
                .distinct()
                .toList();
    }

    public boolean quarantines() {
        return expect.stream().anyMatch(expectation -> expectation.action() == Expectation.Action.QUARANTINE);
    }

    /** The expectations that decide which rows a table holds, as text to compare. */
    public String binding() {
        return expect.stream()
                .filter(expectation -> expectation.action() != Expectation.Action.WARN)
                .map(expectation -> Sql.name(expectation.name()) + " " + Sql.group(expectation.check()) + " else "
                        + Words.of(expectation.action()))
                .collect(joining(", "));
    }
}
