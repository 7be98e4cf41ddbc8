package dev.varve.project;

import static java.util.stream.Collectors.toCollection;

import dev.varve.shared.schema.TableName;
import dev.varve.shared.time.Grain;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Finds where a table with slices reads one that holds only today's state of something that has slices. Each new delivery would then restate the reader's whole past. */
public final class RestatedPast {
    private RestatedPast() {}

    /** Returns a message for the first such input that {@code read} does not allow. */
    public static Optional<String> in(Project project, TableDefinition reader) {
        if (reader.grain() == Grain.WHOLE) {
            return Optional.empty();
        }
        return shapingInputs(reader)
                .filter(input -> !reader.reads().isLatest(input)
                        && reader.reads().by(input).isEmpty()
                        && project.definitions().get(input.owner()) instanceof Model model
                        && model.grain() == Grain.WHOLE)
                .flatMap(input ->
                        slicedOrigin(project, input.owner(), new HashSet<>())
                                .map(origin -> explain(reader, input, origin))
                                .stream())
                .findFirst();
    }

    /** A check that only fails or warns changes no row, so what only such checks read is left out. */
    private static Stream<TableName> shapingInputs(TableDefinition table) {
        Set<TableName> filtering = table.rules().checks().stream()
                .filter(check -> check.action().removesRows())
                .flatMap(check -> check.condition().references().keySet().stream())
                .collect(toCollection(HashSet::new));
        table.reads().views().stream()
                .filter(view -> filtering.contains(view.name()))
                .toList()
                .forEach(view -> filtering.addAll(view.reads().inputs()));
        return table.reads().inputs().stream()
                .filter(input -> !table.reads().onlyChecked().contains(input) || filtering.contains(input));
    }

    private static Optional<TableName> slicedOrigin(Project project, TableName table, Set<TableName> seen) {
        return project.definition(table)
                .filter(any -> seen.add(table))
                .flatMap(definition -> definition.grain() != Grain.WHOLE
                        ? Optional.of(table)
                        : shapingInputs(definition)
                                .flatMap(input -> slicedOrigin(project, input.owner(), seen).stream())
                                .findFirst());
    }

    private static String explain(TableDefinition reader, TableName input, TableName origin) {
        return "It reads %s, which has no slices and is built from %s. So each new delivery would restate all past slices. Give %s kind: view or kind: snapshot, so that each slice sees its own day."
                        .formatted(input, origin, input.owner())
                + (reader instanceof Model
                        ? " If old slices are meant to follow today's rows, say so with read: {%s: latest}."
                                .formatted(input)
                        : "");
    }
}
