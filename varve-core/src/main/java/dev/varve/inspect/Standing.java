package dev.varve.inspect;

import static java.util.stream.Collectors.groupingBy;

import dev.varve.project.Definition;
import dev.varve.project.Model;
import dev.varve.project.Mount;
import dev.varve.project.Project;
import dev.varve.project.Source;
import dev.varve.run.Forecast;
import dev.varve.run.Journal;
import dev.varve.run.Obstacles;
import dev.varve.run.Order;
import dev.varve.run.Workspace;
import dev.varve.table.TableSnapshot;
import dev.varve.value.Receipt;
import dev.varve.value.Slice;
import dev.varve.value.TableName;
import dev.varve.value.Words;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * How one table stands.
 *
 * @param kind a source's delivery, a model's kind, or {@code rejects}, {@code free} or {@code orphan}
 * @param stale what a run would load, build or drop
 * @param overdue whether a source's newest slice ended longer ago than {@code fresh_within}
 */
public record Standing(
        TableName table,
        String kind,
        List<Slice> slices,
        long rows,
        Optional<Slice> newestDelivery,
        List<Slice> stale,
        SortedMap<Slice, String> failed,
        List<Slice> blocked,
        List<Slice> pinned,
        List<Slice> frozen,
        boolean overdue) {
    /** Those that the project defines, in its order, and then the lake's others. */
    public static List<Standing> ofAll(Workspace workspace, Instant now) {
        Journal journal = new Journal();
        Forecast forecast = Forecast.of(workspace, Order.EVERYTHING, journal);
        Obstacles obstacles = Obstacles.of(workspace);
        Map<TableName, List<Slice>> stale = Stream.of(
                        Journal.Outcome.LOADED, Journal.Outcome.BUILT, Journal.Outcome.DROPPED)
                .flatMap(outcome -> journal.entries(outcome).stream())
                .collect(groupingBy(
                        Journal.Entry::table, Collectors.mapping(Journal.Entry::slice, Collectors.toList())));
        return Stream.concat(workspace.project().definitions().keySet().stream(), workspace.lake().tables().stream())
                .distinct()
                .map(name -> {
                    TableSnapshot table = workspace.lake().snapshot(name);
                    Optional<Source> source = workspace
                            .project()
                            .definition(name)
                            .filter(Source.class::isInstance)
                            .map(Source.class::cast);
                    List<Slice> slices = table.state().slices().stream()
                            .filter(slice -> !slice.isWhole())
                            .toList();
                    Optional<Slice> newest =
                            source.flatMap(loaded -> slices.stream().max(Comparator.naturalOrder()));
                    boolean overdue = source.flatMap(Source::freshWithin)
                            .filter(span -> newest.map(
                                            slice -> span.after(slice.end(workspace.zone()), workspace.zone())
                                                    .isBefore(now))
                                    .orElse(true))
                            .isPresent();
                    SortedMap<Slice, String> failed = obstacles.failures(name);
                    List<Slice> blocked = Stream.concat(
                                    obstacles.blocked(name).stream(),
                                    journal.entries(Journal.Outcome.BLOCKED).stream()
                                            .filter(entry -> entry.table().equals(name))
                                            .map(Journal.Entry::slice))
                            .distinct()
                            .sorted()
                            .toList();
                    return new Standing(
                            name,
                            kind(workspace.project(), table),
                            slices,
                            workspace.rows(table),
                            newest,
                            stale.getOrDefault(name, List.of()).stream()
                                    .filter(slice -> !failed.containsKey(slice) && !blocked.contains(slice))
                                    .distinct()
                                    .sorted()
                                    .toList(),
                            failed,
                            blocked,
                            table.state().receipts().values().stream()
                                    .filter(Receipt::isPinned)
                                    .map(Receipt::slice)
                                    .toList(),
                            forecast.frozen(name),
                            overdue);
                })
                .toList();
    }

    public static String kind(Project project, TableSnapshot table) {
        Definition definition = project.definitions().get(table.name());
        if (definition instanceof Source source) {
            return Words.of(source.delivery());
        }
        if (definition instanceof Model model) {
            return Words.of(model.kind());
        }
        return definition instanceof Mount
                ? "external"
                : project.writerOf(table.name()).isPresent() ? "rejects" : table.isManaged() ? "orphan" : "free";
    }
}
