package dev.varve.law;

import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.RunReport;
import dev.varve.RunRequest;
import dev.varve.VarveException;
import dev.varve.lake.workspace.ProductionLake;
import dev.varve.lake.workspace.Services;
import dev.varve.lake.workspace.Workspace;
import dev.varve.pipeline.execution.RunLog;
import dev.varve.pipeline.run.Plans;
import dev.varve.pipeline.run.RunSpec;
import java.time.Clock;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Holds each shortcut to the long way: the index to a full plan, and a batch to its slices one by one. */
final class Shortcuts {
    private Shortcuts() {}

    /** Each run is followed by one that fills the index, and each step by both kinds of plan, for that date and for later ones. */
    static void check(History history) {
        try (World world = new World(history.with(List.of()));
                Services services = new Services(Map.of(), Clock.systemUTC())) {
            LocalDate date = history.season().firstDay();
            for (Step step : history.steps()) {
                world.take(step);
                if (step instanceof Step.Run run) {
                    date = LocalDate.parse(run.date());
                    checkBatches(
                            world, world.story().varve().run(RunRequest.all().date(date)));
                    world.story().varve().run(RunRequest.all().date(date));
                }
                for (LocalDate day :
                        step instanceof Step.Run ? List.of(date, date.plusDays(1), date.plusYears(2)) : List.of(date)) {
                    checkPlans(world, services, day, step);
                }
            }
            checkBatches(world, world.run(RunRequest.select("*").force()));
        }
    }

    private static void checkPlans(World world, Services services, LocalDate day, Step step) {
        Workspace workspace = ProductionLake.of(services.read(world.story().root()), services, warning -> {})
                .on(Optional.of(day))
                .read();
        RunLog indexed = new RunLog();
        RunLog full = new RunLog();
        Plans.planNews(workspace, RunSpec.EVERYTHING.on(day), indexed, Map.of());
        Plans.plan(workspace, RunSpec.EVERYTHING.on(day), full, Map.of());
        assertThat(steps(indexed)).as("on %s, after %s", day, step).containsExactlyInAnyOrderElementsOf(steps(full));
    }

    private static List<Object> steps(RunLog plan) {
        return Stream.<Object>concat(
                        Stream.of(RunLog.Outcome.values()).flatMap(outcome -> plan.entries(outcome).stream()),
                        plan.warnings().stream())
                .toList();
    }

    /** A reproduction computes one slice alone. Fewer than three slices make no batch. */
    private static void checkBatches(World world, RunReport report) {
        Stream.concat(
                        report.built().stream()
                                .filter(built -> built.slice() != null)
                                .map(built -> List.of(built.table(), built.slice())),
                        report.loaded().stream()
                                .filter(loaded -> loaded.slice() != null)
                                .map(loaded -> List.of(loaded.table(), loaded.slice())))
                .collect(groupingBy(slice -> slice.get(0)))
                .values()
                .stream()
                .filter(slices -> slices.size() >= 3 && report.dropped().isEmpty())
                .flatMap(List::stream)
                .forEach(slice -> {
                    try {
                        assertThat(world.story()
                                        .varve()
                                        .reproduce(slice.get(0), slice.get(1), null)
                                        .differences())
                                .isEmpty();
                    } catch (VarveException e) {
                        assertThat(e).hasMessageFindingMatch("is gone|are gone|no longer|has changed");
                    }
                });
    }
}
