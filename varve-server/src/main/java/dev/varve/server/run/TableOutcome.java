package dev.varve.server.run;

import com.fasterxml.jackson.databind.JsonNode;
import dev.varve.Slices;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The entries of a run's report that tell the same of one table.
 *
 * @param entries one for each slice
 */
public record TableOutcome(String table, List<JsonNode> entries) {
    /** Groups the entries of one list of a report. */
    static List<TableOutcome> of(Stream<JsonNode> entries) {
        return entries
                .collect(Collectors.groupingBy(
                        entry -> entry.path("table").asText(), LinkedHashMap::new, Collectors.toList()))
                .entrySet()
                .stream()
                .map(table -> new TableOutcome(table.getKey(), table.getValue()))
                .toList();
    }

    /** Returns its slices, folded; empty for a table without any. */
    public String span() {
        return Slices.fold(entries.stream()
                .map(entry -> entry.path("slice").textValue())
                .filter(Objects::nonNull)
                .distinct()
                .toList());
    }

    /** Returns the table with its slices. */
    public String where() {
        return (table + " " + span()).strip();
    }

    public long sum(String field) {
        return entries.stream().mapToLong(entry -> entry.path(field).asLong()).sum();
    }

    /** Returns the reason of its first slice. */
    public String why() {
        return why(entries.get(0));
    }

    /** Returns the reason for an entry of any list. */
    public static String why(JsonNode entry) {
        if (entry.has("unmet")) {
            return entry.path("name").asText() + " was not met";
        }
        return entry.path("message")
                .asText(entry.path("reason").asText(entry.path("copy").asText()));
    }
}
