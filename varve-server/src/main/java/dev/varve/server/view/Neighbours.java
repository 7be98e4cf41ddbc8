package dev.varve.server.view;

import dev.varve.ProjectInfo;
import dev.varve.Status;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * What a table reads, and what reads it.
 *
 * @param graph of the table and the most urgent few on each side
 */
public record Neighbours(List<TableView> inputs, List<TableView> readers, TableGraph graph) {
    private static final int MOST_DRAWN = 8;

    public static Neighbours of(String table, Map<String, Status.Table> all, ProjectInfo project) {
        Function<List<String>, List<TableView>> views = names -> names.stream()
                .flatMap(name -> Stream.ofNullable(all.get(name)))
                .map(status -> TableView.of(status, project))
                .sorted(Comparator.comparing(TableView::urgency))
                .toList();
        List<TableView> inputs = views.apply(project.inputs(table));
        List<TableView> readers = views.apply(project.readers(table));
        List<String> order = List.copyOf(all.keySet());
        List<TableView> drawn = Stream.of(inputs, views.apply(List.of(table)), readers)
                .flatMap(side -> side.stream().limit(MOST_DRAWN))
                .sorted(Comparator.comparing(
                        view -> project.definition(view.name()).isPresent() ? order.indexOf(view.name()) : -1))
                .toList();
        return new Neighbours(inputs, readers, TableGraph.of(drawn, project));
    }

    public boolean isEmpty() {
        return inputs.isEmpty() && readers.isEmpty();
    }
}
