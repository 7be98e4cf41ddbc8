package dev.varve.project;

import static java.util.stream.Collectors.joining;

import dev.varve.error.UserError;
import dev.varve.sql.Sql;
import dev.varve.sql.SqlDialect;
import dev.varve.text.Words;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;

/**
 * The settings that sources and models share.
 *
 * @param deleteWhen an SQL condition
 */
public record TableRules(
        List<String> key,
        List<String> orderBy,
        Optional<String> deleteWhen,
        List<Expectation> expect,
        Optional<KeepPolicy> keep,
        List<String> clusterBy,
        boolean changeFeed,
        String description) {
    public static final TableRules NONE =
            new TableRules(List.of(), List.of(), Optional.empty(), List.of(), Optional.empty(), List.of(), false, "");

    static final List<String> KEYS =
            List.of("key", "order_by", "delete_when", "expect", "keep", "cluster_by", "change_feed", "description");
    private static final int MOST_CLUSTER_COLUMNS = 4;

    /** @param column turns what the user wrote into a column's name */
    static TableRules read(YamlValue table, UnaryOperator<String> column, SqlDialect dialect) {
        List<String> clusterBy = columns(table.get("cluster_by"), column);
        if (clusterBy.size() > MOST_CLUSTER_COLUMNS) {
            throw table.get("cluster_by").error("cluster_by takes up to 4 columns.");
        }
        return new TableRules(
                columns(table.get("key"), column),
                columns(table.get("order_by"), column),
                table.get("delete_when").optional(text -> Expectation.condition(text, dialect)),
                table.get("expect").items().stream()
                        .map(item -> Expectation.read(item, dialect))
                        .toList(),
                KeepPolicy.read(table.get("keep")),
                clusterBy,
                table.get("change_feed").flag().orElse(false),
                table.get("description").optional().orElse(""));
    }

    static List<String> columns(YamlValue setting, UnaryOperator<String> column) {
        return setting.items().stream()
                .map(item -> item.as(text -> {
                    if (text.contains(",")) {
                        throw new UserError("write several columns as a list: [" + text + "].");
                    }
                    return column.apply(text);
                }))
                .distinct()
                .toList();
    }

    public boolean quarantines() {
        return expect.stream().anyMatch(expectation -> expectation.action() == Expectation.Action.QUARANTINE);
    }

    /** Returns, as text for a hash, the expectations that decide which rows the table holds. */
    public String filteringExpectations() {
        return expect.stream()
                .filter(expectation -> expectation.action() != Expectation.Action.WARN)
                .map(expectation -> Sql.name(expectation.name()) + " " + Sql.group(expectation.check()) + " else "
                        + Words.of(expectation.action()))
                .collect(joining(", "));
    }
}
