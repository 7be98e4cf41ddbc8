package dev.varve.server.view;

import dev.varve.ProjectInfo;
import dev.varve.Status;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/**
 * The first page.
 *
 * @param found those that the filter lets through, the most urgent first
 * @param graph of those, unless they are too many to follow
 */
public record Overview(List<TableView> tables, TableFilter filter, List<TableView> found, Optional<TableGraph> graph) {
    public static final int MOST_DRAWN = 30;

    public static Overview of(Collection<Status.Table> statuses, TableFilter filter, ProjectInfo project) {
        List<TableView> tables =
                statuses.stream().map(table -> TableView.of(table, project)).toList();
        List<TableView> found = filter.apply(tables, project);

        return new Overview(
                tables,
                filter,
                found.stream().sorted(Comparator.comparing(TableView::urgency)).toList(),
                Optional.of(found)
                        .filter(some -> !some.isEmpty() && some.size() <= MOST_DRAWN)
                        .map(some -> TableGraph.of(some, project)));
    }

    public long tablesThatAre(State state) {
        return tables.stream().filter(table -> table.is(state)).count();
    }

    public List<Problem> failures() {
        return tables.stream()
                .flatMap(table -> Problem.failures(table.status()).stream())
                .toList();
    }

    public List<String> tags() {
        return tables.stream()
                .flatMap(table -> table.tags().stream())
                .distinct()
                .sorted()
                .toList();
    }

    public List<String> owners() {
        return tables.stream()
                .flatMap(table -> table.owner().stream())
                .distinct()
                .sorted()
                .toList();
    }

    public List<String> schemas() {
        return tables.stream().map(TableView::schema).distinct().sorted().toList();
    }
}
