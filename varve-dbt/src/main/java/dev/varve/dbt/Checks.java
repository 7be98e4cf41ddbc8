package dev.varve.dbt;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.varve.shared.sql.Sql;
import dev.varve.shared.sql.SqlParser;
import dev.varve.shared.sql.SqlText;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/** Turns data tests into keys and expectations. */
record Checks(Tables tables, Queries queries, SqlParser parser, Notes notes) {
    /** Returns how many have come over. */
    int add(List<DataTest> tests) {
        Set<DataTest> inKeys = new HashSet<>();
        tests.stream()
                .filter(DataTest::isStrict)
                .collect(groupingBy(this::subject, LinkedHashMap::new, Collectors.toList()))
                .forEach((table, own) -> table.ifPresent(found -> inKeys.addAll(key(found, own))));
        return inKeys.size()
                + (int) tests.stream()
                        .filter(test -> !inKeys.contains(test) && expect(test))
                        .count();
    }

    /** The table that a generic test is declared on. One of a source has no {@code attached_node}, and names that source last. */
    private Optional<Table> subject(DataTest test) {
        return tables.withId(test.node().text("attached_node"))
                .or(() -> test.node().dependencies().stream()
                        .reduce((earlier, later) -> later)
                        .flatMap(tables::withId));
    }

    /** Returns the tests that the table's key stands for. A source of events or changes has a key of another meaning. */
    private List<DataTest> key(Table table, List<DataTest> tests) {
        Map<String, DataTest> required = new HashMap<>();
        tests.stream()
                .filter(test -> test.is("not_null") && test.isOfRows())
                .forEach(test -> DataTest.columnIn(test.argument("column_name").asText())
                        .ifPresent(column -> required.put(column, test)));
        for (DataTest test : tests) {
            List<String> given = Node.texts(test.argument(
                    test.is("unique") && test.isOfRows()
                            ? "column_name"
                            : test.is("unique_combination_of_columns") ? "combination_of_columns" : ""));
            List<String> key = given.stream()
                    .flatMap(text -> DataTest.columnIn(text).stream())
                    .toList();
            List<String> stated = Node.texts(table.setting("key"));
            if (!key.isEmpty()
                    && key.size() == given.size()
                    && required.keySet().containsAll(key)
                    && (stated.isEmpty() || stated.equals(key))
                    && table.setting("delivery").asText("full").matches("full|static")) {
                table.settings.set("key", Yaml.oneOrMany(key));
                return Stream.concat(
                                Stream.of(test),
                                key.stream().flatMap(column -> Stream.ofNullable(required.get(column))))
                        .toList();
            }
        }
        return List.of();
    }

    private boolean expect(DataTest test) {
        Node node = test.node();
        Optional<Table> subject = subject(test);
        if (subject.isPresent() && test.isOfRows() && ofRows(test, subject.get())) {
            return true;
        }
        if (node.code().isBlank()) {
            notes.add(node, "This test has no compiled query. " + Manifest.COMPILE);
            return false;
        }
        Queries.Query query = queries.of(node, node.code());
        Optional<String> problem = QueryProblems.of(query.sql(), parser, tables);
        // A table cannot wait for one that is built from it, so a test of several goes to the last.
        Optional<Table> host = Stream.concat(subject.filter(query.reads()::contains).stream(), query.reads().stream())
                .filter(table -> canRead(table, query.reads()))
                .findFirst();
        if (problem.isPresent() || host.isEmpty()) {
            notes.add(
                    node,
                    "This test is left out, since %s. Write it under expect of the table that it is about."
                            .formatted(problem.orElse(
                                    "it reads no table, or tables whose checks would wait for each other")));
            return false;
        }
        String found = query.sql()
                + (node.config("limit").isNumber()
                        ? "\nlimit " + node.config("limit").asLong()
                        : "");
        String name = node.json().has("test_metadata") && node.name().length() > 80 ? node.alias() : node.name();
        if (!test.onlyWarns()) {
            add(host.get(), name, false, query.reads()).put("check", holds(test, "error_if", found));
        }
        if (test.onlyWarns()
                || (!test.failsOnAny() && !test.threshold("warn_if").equals(test.threshold("error_if")))) {
            add(host.get(), name + (test.onlyWarns() ? "" : ", the warning"), true, query.reads())
                    .put("check", holds(test, "warn_if", found));
        }
        return true;
    }

    private static boolean canRead(Table host, Set<Table> others) {
        return others.stream().noneMatch(other -> other != host && other.needs(host));
    }

    private static String holds(DataTest test, String threshold, String found) {
        String rows = found.contains("\n") || found.contains("--") ? "(\n" + found + "\n)" : "(" + found + ")";
        return test.countsRows() && DataTest.isAnyFailure(test.threshold(threshold))
                ? "not exists " + rows
                : "(select %s %s from %s) is not true".formatted(test.measure(), test.threshold(threshold), rows);
    }

    /** Only {@code not_null} fails on a null. Returns false if the test needs its query. */
    private boolean ofRows(DataTest test, Table table) {
        String given = test.argument("column_name").asText();
        Optional<String> column = DataTest.columnIn(given);
        String value = column.map(queries::name).orElseGet(() -> "(" + sql(test, given) + ")");
        String where = test.where().isBlank() ? "" : "(" + sql(test, test.where()) + ")";
        String exempt = where.isEmpty() ? "" : where + " is not true or ";
        String name = column.orElse(given)
                + (where.isEmpty() ? " %s" : " %s where " + test.where().strip().replace("%", "%%"));
        if (new SqlText(value + " " + where).hasAny("select") || (value + where).contains("--")) {
            return false;
        }
        if (test.is("relationships")) {
            return references(test, table, value, exempt);
        }
        String condition = test.is("not_null")
                ? value + " is not null"
                : test.is("unique")
                        ? "%s is null or count(*)%s over (partition by %1$s) = 1"
                                .formatted(value, where.isEmpty() ? "" : " filter (where " + where + ")")
                        : "%s is null or %1$s in (%s)".formatted(value, values(test));
        if (QueryProblems.of("select " + exempt + condition, parser, tables).isPresent()) {
            return false;
        }
        String claim = test.is("not_null") ? "is not null" : test.is("unique") ? "is unique" : "is accepted";
        add(table, name.replaceFirst("%s", claim).replace("%%", "%"), test.onlyWarns(), Set.of())
                .put("check", exempt + condition);
        return true;
    }

    private String sql(DataTest test, String fragment) {
        return queries.of(test.node(), fragment).sql();
    }

    /** dbt puts quotes around a value as it is, so its users double the quotes within. */
    private String values(DataTest test) {
        return test.argument("values")
                .valueStream()
                .map(value -> !test.quotes()
                        ? sql(test, value.asText())
                        : Sql.text(
                                value.isBoolean()
                                        ? StringUtils.capitalize(value.asText())
                                        : value.asText("None").replace("''", "'")))
                .collect(joining(", "));
    }

    private boolean references(DataTest test, Table table, String value, String exempt) {
        Table parent = test.node().dependencies().stream()
                .flatMap(id -> tables.withId(id).stream())
                .filter(other -> other != table)
                .findFirst()
                .orElse(table);
        Optional<String> column = DataTest.columnIn(test.argument("column_name").asText());
        Optional<String> field = DataTest.columnIn(test.argument("field").asText());
        if (column.isEmpty() || field.isEmpty() || !canRead(table, Set.of(parent))) {
            return false;
        }
        ObjectNode entry = add(table, column.get() + " is in " + parent.name, test.onlyWarns(), Set.of(parent));
        if (exempt.isEmpty()) {
            entry.putObject("references").put(column.get(), parent.name + "." + field.get());
        } else {
            entry.put(
                    "check",
                    "%s%s is null or %2$s in (select parent.%s from %s parent)"
                            .formatted(exempt, value, queries.name(field.get()), queries.name(parent)));
        }
        return true;
    }

    private static ObjectNode add(Table host, String name, boolean onlyWarns, Set<Table> reads) {
        reads.stream().filter(other -> other != host).forEach(host.lookups::add);
        ArrayNode all = host.settings.withArrayProperty("expect");
        boolean isTaken =
                all.valueStream().anyMatch(other -> other.path("name").asText().equalsIgnoreCase(name));
        ObjectNode entry = all.addObject().put("name", isTaken ? name + " " + all.size() : name);
        return onlyWarns ? entry.put("else", "warn") : entry;
    }
}
