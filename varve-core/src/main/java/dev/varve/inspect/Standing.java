package dev.varve.inspect;

import static java.util.stream.Collectors.groupingBy;

import dev.varve.project.Definition;
import dev.varve.project.Model;
import dev.varve.project.Mount;
import dev.varve.project.Project;
import dev.varve.project.Source;
import dev.varve.run.Eraser;
import dev.varve.run.Forecast;
import dev.varve.run.Journal;
import dev.varve.run.Obstacles;
import dev.varve.run.Order;
import dev.varve.run.Workspace;
import dev.varve.table.Damage;
import dev.varve.table.TableSnapshot;
import dev.varve.value.Failure;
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
import java.util.TreeMap;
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
        Survey survey = new Survey(
                workspace,
                Forecast.of(workspace, Order.EVERYTHING, journal),
                Obstacles.of(workspace),
                Stream.of(Journal.Outcome.values())
                        .flatMap(outcome -> journal.entries(outcome).stream())
                        .collect(groupingBy(Journal.Entry::table)),
                now);
        return Stream.concat(workspace.project().definitions().keySet().stream(), workspace.lake().tables().stream())
                .distinct()
                .map(survey::standing)
                .toList();
    }

    /** @param foreseen what a run would do to each table */
    private record Survey(
            Workspace workspace,
            Forecast forecast,
            Obstacles obstacles,
            Map<TableName, List<Journal.Entry>> foreseen,
            Instant now) {
        Standing standing(TableName name) {
            try {
                return standing(workspace.lake().snapshot(name));
            } catch (RuntimeException e) {
                return new Standing(
                        name,
                        kind(workspace.project(), TableSnapshot.absent(name)),
                        List.of(),
                        0,
                        Optional.empty(),
                        List.of(),
                        new TreeMap<>(Map.of(Slice.WHOLE, Failure.messageOf(Failure.of(e)))),
                        List.of(),
                        List.of(),
                        List.of(),
                        false);
            }
        }

        private Stream<Journal.Entry> foreseen(TableName table, Journal.Outcome... outcomes) {
            return foreseen.getOrDefault(table, List.of()).stream()
                    .filter(entry -> List.of(outcomes).contains(entry.outcome()));
        }

        private Standing standing(TableSnapshot table) {
            TableName name = table.name();
            Optional<Source> source = workspace
                    .project()
                    .definition(name)
                    .filter(Source.class::isInstance)
                    .map(Source.class::cast);
            List<Slice> slices = table.state().slices().stream()
                    .filter(slice -> !slice.isWhole())
                    .toList();
            Optional<Slice> newest = source.flatMap(loaded -> slices.stream().max(Comparator.naturalOrder()));
            boolean overdue = source.flatMap(Source::freshWithin)
                    .filter(span -> newest.map(slice -> span.after(slice.end(workspace.zone()), workspace.zone())
                                    .isBefore(now))
                            .orElse(true))
                    .isPresent();
            SortedMap<Slice, String> failed = failures(table);
            List<Slice> blocked = Stream.concat(
                            obstacles.blocked(name).stream(),
                            foreseen(name, Journal.Outcome.BLOCKED).map(Journal.Entry::slice))
                    .distinct()
                    .sorted()
                    .toList();
            List<Slice> stale = foreseen(name, Journal.Outcome.LOADED, Journal.Outcome.BUILT, Journal.Outcome.DROPPED)
                    .map(Journal.Entry::slice)
                    .filter(slice -> !failed.containsKey(slice) && !blocked.contains(slice))
                    .distinct()
                    .sorted()
                    .toList();
            List<Slice> pinned = table.state().receipts().values().stream()
                    .filter(Receipt::isPinned)
                    .map(Receipt::slice)
                    .toList();
            return new Standing(
                    name,
                    kind(workspace.project(), table),
                    slices,
                    workspace.rows(table),
                    newest,
                    stale,
                    failed,
                    blocked,
                    pinned,
                    forecast.frozen(name),
                    overdue);
        }

        /** Those that the last run left, those that the next would meet at once, and what is wrong with the stored table. */
        private SortedMap<Slice, String> failures(TableSnapshot table) {
            SortedMap<Slice, String> failed = obstacles.failures(table.name());
            foreseen(table.name(), Journal.Outcome.FAILED).forEach(entry -> failed.put(entry.slice(), entry.text()));
            Stream.concat(
                            Damage.find(workspace.lake(), table).map(Damage::message).stream(),
                            Eraser.unfinished(table).stream())
                    .forEach(problem -> failed.merge(
                            Slice.WHOLE, problem, (known, more) -> known.contains(more) ? known : known + " " + more));
            return failed;
        }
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
