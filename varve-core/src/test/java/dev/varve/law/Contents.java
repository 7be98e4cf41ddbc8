package dev.varve.law;

import static java.util.stream.Collectors.joining;

import dev.varve.SqlRequest;
import dev.varve.Status;
import dev.varve.Story;
import dev.varve.shared.text.Json;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** Every row of a lake, in a form that can be compared. */
final class Contents {
    private Contents() {}

    /**
     * A row is given without its nulls, since a column that only withdrawn files had is remembered, and a file by its name,
     * since one that has moved keeps its path.
     *
     * @param leftOut tables by their short names
     */
    static List<String> of(Story story, Status status, Set<String> leftOut) {
        return of(
                story,
                status.tables().stream()
                        .filter(table -> table.rows() > 0
                                && !table.kind().equals("view")
                                && !leftOut.contains(World.shortName(table.table())))
                        .map(Status.Table::table)
                        .toList(),
                UnaryOperator.identity());
    }

    static List<String> of(Story story, List<String> tables, UnaryOperator<SqlRequest> asking) {
        String query = tables.stream()
                .map(table ->
                        " union all select '%s ' || json_merge_patch('{}', to_json(t)) from (select columns(lambda c: c not in ('_inserted_at', '_sources')) from %1$s) t"
                                .formatted(table))
                .collect(joining("", "select '' where false", ""));
        return story.rows(asking.apply(SqlRequest.of(query))).stream()
                .map(Contents::canonical)
                .sorted()
                .toList();
    }

    /** The rows that are missing, with a minus, and those that are too many, with a plus. */
    static List<String> difference(List<String> expected, List<String> actual) {
        List<String> surplus = new ArrayList<>(actual);
        List<String> missing =
                expected.stream().filter(row -> !surplus.remove(row)).toList();
        return Stream.concat(
                        missing.stream().map(row -> "- " + row),
                        surplus.stream().map(row -> "+ " + row))
                .toList();
    }

    private static String canonical(String row) {
        int brace = row.indexOf('{');
        return row.substring(0, brace)
                + new TreeMap<>(Json.texts(Json.parse(row.substring(brace).replaceAll("(landing|inbox)/", ""))));
    }
}
