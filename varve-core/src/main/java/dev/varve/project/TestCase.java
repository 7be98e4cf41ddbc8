package dev.varve.project;

import static java.util.stream.Collectors.toCollection;

import com.fasterxml.jackson.databind.JsonNode;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.time.Slice;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/** One entry of a file in {@code tests/}: a story of deliveries, and of the rows that should result. */
public record TestCase(String name, FileLine place, List<Step> steps) {
    /**
     * @param date the run's
     * @param fails the tables that the run is to fail, each with a part of its message
     */
    public record Step(
            FileLine place,
            Optional<LocalDate> date,
            Map<TableName, List<Rows>> given,
            Map<TableName, List<Rows>> expect,
            Map<TableName, String> fails) {}

    /**
     * Rows of a table, as a list or as the text of a file.
     *
     * @param slice {@link Slice#WHOLE} if they stand under no date
     */
    public record Rows(FileLine place, Slice slice, List<JsonNode> listed, Optional<String> text) {}

    /** The tables for which any step gives rows. */
    public Set<TableName> given() {
        return steps.stream().flatMap(step -> step.given.keySet().stream()).collect(toCollection(TreeSet::new));
    }

    /** All that the steps give for a table. */
    public Stream<Rows> given(TableName table) {
        return steps.stream().flatMap(step -> step.given.getOrDefault(table, List.of()).stream());
    }

    /** The tables of which any step expects rows or a failure. */
    public Set<TableName> expected() {
        return steps.stream()
                .flatMap(step -> Stream.concat(step.expect.keySet().stream(), step.fails.keySet().stream()))
                .collect(toCollection(TreeSet::new));
    }
}
