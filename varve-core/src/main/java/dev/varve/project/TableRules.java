package dev.varve.project;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import dev.varve.shared.error.UserError;
import dev.varve.shared.schema.ColumnType;
import dev.varve.shared.schema.Scalar;
import dev.varve.shared.sql.Sql;
import dev.varve.shared.sql.SqlDialect;
import dev.varve.shared.text.Words;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.UnaryOperator;

/**
 * The settings that sources and models share.
 *
 * @param key a source's {@code primary_key}, if it has one
 * @param alphabetical the columns of {@code order_by} that are declared as strings
 * @param deleteWhen an SQL condition
 * @param columnDescriptions by the column's name in lower case
 * @param places where each of the table's settings is given, by its name
 */
public record TableRules(
        List<String> key,
        List<String> orderBy,
        Set<String> alphabetical,
        Optional<String> deleteWhen,
        List<Expectation> expect,
        Optional<KeepPolicy> keep,
        List<String> clusterBy,
        boolean changeFeed,
        String description,
        Map<String, String> columnDescriptions,
        FormerNames was,
        Labels labels,
        Map<String, FileLine> places) {
    public static final TableRules NONE = ofRows(List.of(), List.of(), Optional.empty(), List.of());

    static final List<String> KEYS = List.of(
            "key",
            "order_by",
            "delete_when",
            "expect",
            "keep",
            "cluster_by",
            "change_feed",
            "description",
            "was",
            "tags",
            "owner");

    private static final int MOST_CLUSTER_COLUMNS = 4;

    /** Creates rules with only the settings that decide a table's rows. */
    public static TableRules ofRows(
            List<String> key, List<String> orderBy, Optional<String> deleteWhen, List<Expectation> expect) {
        return new TableRules(
                key,
                orderBy,
                Set.of(),
                deleteWhen,
                expect,
                Optional.empty(),
                List.of(),
                false,
                "",
                Map.of(),
                FormerNames.NONE,
                Labels.NONE,
                Map.of());
    }

    public TableRules withAlphabetical(Set<String> columns) {
        return new TableRules(
                key,
                orderBy,
                columns,
                deleteWhen,
                expect,
                keep,
                clusterBy,
                changeFeed,
                description,
                columnDescriptions,
                was,
                labels,
                places);
    }

    /** @param column turns what the user wrote into a column's name */
    static TableRules read(
            YamlValue table, UnaryOperator<String> column, SqlDialect dialect, QueryReader queries, boolean ofModel) {
        List<String> clusterBy = columns(table.get("cluster_by"), column);
        if (clusterBy.size() > MOST_CLUSTER_COLUMNS) {
            throw table.get("cluster_by").error("cluster_by takes up to 4 columns.");
        }
        Map<String, String> descriptions = new TreeMap<>();
        for (YamlValue entry : table.get("columns").entries()) {
            if (entry.isMapping() && entry.get("description").isGiven()) {
                YamlValue description = entry.get("description");
                descriptions.put(
                        description.as(any -> column.apply(entry.name())),
                        description.text().strip());
            }
        }
        descriptions.values().removeIf(String::isEmpty);
        List<String> orderBy = columns(table.get("order_by"), column);
        Set<String> alphabetical = orderBy.stream()
                .filter(name -> table.get("columns").entries().stream()
                        .anyMatch(entry ->
                                isString(entry) && column.apply(entry.name()).equalsIgnoreCase(name)))
                .collect(toSet());
        ExpectationReader conditions = new ExpectationReader(queries, dialect, column);
        return new TableRules(
                columns(table.get(table.get("primary_key").isGiven() ? "primary_key" : "key"), column),
                orderBy,
                alphabetical,
                table.get("delete_when").optional(conditions::rowCondition),
                table.get("expect").items().stream().map(conditions::read).toList(),
                KeepPolicy.read(table.get("keep")),
                clusterBy,
                table.get("change_feed").flag().orElse(false),
                table.get("description").optional().orElse(""),
                descriptions,
                FormerNames.read(table, ofModel),
                Labels.read(table),
                table.entries().stream().collect(toMap(YamlValue::name, YamlValue::place)));
    }

    private static boolean isString(YamlValue column) {
        return (column.isMapping() ? column.get("type") : column)
                .optional(ColumnType::parse)
                .equals(Optional.of(Scalar.STRING));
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

    public List<Expectation.Check> checks() {
        return expect.stream()
                .filter(Expectation.Check.class::isInstance)
                .map(Expectation.Check.class::cast)
                .toList();
    }

    public List<Expectation.MaxDrop> maxDrops() {
        return expect.stream()
                .filter(Expectation.MaxDrop.class::isInstance)
                .map(Expectation.MaxDrop.class::cast)
                .toList();
    }

    public boolean dropsRows() {
        return expect.stream().anyMatch(expectation -> expectation.action() == Expectation.Action.DROP);
    }

    public boolean quarantines() {
        return expect.stream().anyMatch(expectation -> expectation.action() == Expectation.Action.QUARANTINE);
    }

    /** Returns, as text for a hash, the checks that count. */
    public String hashedChecks() {
        return checks().stream()
                .filter(Expectation.Check::counts)
                .map(check -> Sql.name(check.name()) + " "
                        + Sql.group(check.condition().sql().text()) + " else " + Words.of(check.action()))
                .collect(joining(", "));
    }
}
