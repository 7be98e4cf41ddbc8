package dev.varve.command.close;

import dev.varve.lake.workspace.Workspace;
import dev.varve.pipeline.execution.RunLog;
import dev.varve.pipeline.plan.MissingDeliveries;
import dev.varve.pipeline.plan.ModelPlan;
import dev.varve.pipeline.run.ExpectedTables;
import dev.varve.pipeline.run.Planner;
import dev.varve.pipeline.run.Plans;
import dev.varve.pipeline.run.RunSpec;
import dev.varve.pipeline.run.Runner;
import dev.varve.project.Model;
import dev.varve.project.Selectors;
import dev.varve.project.Source;
import dev.varve.project.TableDefinition;
import dev.varve.project.model.Blocker;
import dev.varve.shared.error.Failure;
import dev.varve.shared.receipt.Receipt;
import dev.varve.shared.receipt.TableState;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.time.ClosedPeriod;
import dev.varve.shared.time.Grain;
import dev.varve.shared.time.Slice;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Finds what keeps a period from being closed: slices that are not settled, and deliveries that have not come. */
final class CloseCheck {
    private final Workspace workspace;
    private final Set<TableName> tables;
    private final ClosedPeriod closed;
    private final List<Model> open;
    private final Map<TableName, List<Slice>> missing = new LinkedHashMap<>();
    private final Map<TableName, List<Slice>> pending = new LinkedHashMap<>();
    private final Map<Problem, List<Slice>> problems = new LinkedHashMap<>();

    private record Problem(TableName table, String state, String why) {}

    /** @param tables some models, and all that they are built from */
    CloseCheck(Workspace workspace, Set<TableName> tables, ClosedPeriod closed) {
        this.workspace = workspace;
        this.tables = tables;
        this.closed = closed;
        this.open = workspace.project().models().stream()
                .filter(model -> tables.contains(model.name()) && model.grain() != Grain.WHOLE)
                .filter(model -> !workspace.catalog().isReadable(model.name())
                        || workspace
                                .catalog()
                                .state(model.name())
                                .closed()
                                .filter(before -> before.reaches(closed))
                                .isEmpty())
                .toList();
    }

    /** The models with slices that are not closed that far yet. */
    List<Model> open() {
        return open;
    }

    /** The slices that were closed before, and still hold a change back. */
    Map<TableName, List<Slice>> pending() {
        return pending;
    }

    Map<TableName, List<Slice>> missing() {
        return missing;
    }

    void refuseUnsettled(Slice period, boolean allowsMissing) {
        RunLog foreseen = new RunLog();
        Planner planner = Planner.of(workspace);
        ExpectedTables expected = Plans.plan(
                workspace,
                RunSpec.EVERYTHING.selecting(
                        tables.stream().map(TableName::toString).toList()),
                foreseen,
                Map.of());
        foreseen.entries(RunLog.Outcome.FAILED)
                .forEach(entry -> add(entry.table(), Slice.WHOLE, "failed", entry.text()));
        for (TableDefinition table : workspace.project().definitions().values()) {
            if (tables.contains(table.name()) && table instanceof Source source) {
                check(source, planner, foreseen);
            } else if (tables.contains(table.name())) {
                expected.planOf(table.name())
                        .ifPresent(plan -> check(table, plan, planner.blockers().failures(table.name())));
            }
        }
        List<String> lines = new ArrayList<>();
        problems.forEach((problem, slices) -> lines.add("%s %s: %s."
                .formatted(
                        Slice.in(problem.table, slices),
                        problem.state.equals("failed") ? "has failed" : "is " + problem.state,
                        problem.why.replaceFirst("\\.$", ""))));
        if (!allowsMissing) {
            missing.forEach((source, slices) -> lines.add(MissingDeliveries.describe(source, slices)));
        }
        if (!lines.isEmpty()) {
            throw new Failure("%s cannot be closed yet. %s %s"
                    .formatted(
                            period,
                            String.join(" ", lines),
                            problems.isEmpty()
                                    ? "If nothing was due, list the date under the source's except. To close without those deliveries, add --allow-missing."
                                    : "Mend what has failed, run, and close again."));
        }
    }

    private void add(TableName table, Slice slice, String state, String why) {
        problems.computeIfAbsent(new Problem(table, state, why), any -> new ArrayList<>())
                .add(slice);
    }

    /** What concerns only the time that all of a source's readers have closed already is no reason to wait. */
    private void check(Source source, Planner planner, RunLog foreseen) {
        if (!workspace.catalog().isReadable(source.name())) {
            return;
        }
        Set<TableName> readers = Selectors.withReaders(workspace.project(), Set.of(source.name()));
        List<TableState> states = workspace.project().models().stream()
                .filter(model ->
                        tables.contains(model.name()) && readers.contains(model.name()) && model.grain() != Grain.WHOLE)
                .map(model -> workspace.catalog().isReadable(model.name())
                        ? workspace.catalog().state(model.name())
                        : TableState.absent(model.name()))
                .toList();
        Predicate<Slice> counts = slice -> (slice.isWhole() || closed.covers(slice))
                && (states.isEmpty() || !states.stream().allMatch(state -> state.isClosed(slice)));
        Map<Slice, String> failures = planner.blockers().failures(source.name());
        failures.forEach((slice, why) -> {
            if (counts.test(slice)) {
                add(source.name(), slice, "failed", why);
            }
        });
        Stream.of(RunLog.Outcome.LOADED, RunLog.Outcome.DROPPED, RunLog.Outcome.BLOCKED)
                .flatMap(outcome -> foreseen.entries(outcome).stream())
                .filter(entry -> entry.table().equals(source.name())
                        && counts.test(entry.slice())
                        && !failures.containsKey(entry.slice())
                        && !entry.text().equals(Runner.BY_KEEP))
                .forEach(entry -> add(
                        source.name(),
                        entry.slice(),
                        entry.outcome() == RunLog.Outcome.BLOCKED ? "blocked" : "stale",
                        entry.text()));
        List<Slice> due = planner.deliveries(source).within(closed).stream()
                .filter(counts)
                .toList();
        if (!due.isEmpty()) {
            missing.put(source.name(), due);
        }
    }

    /** A plan leaves out the slices that are closed or frozen. A table without slices is held by the tag alone, so that must name it as a run would leave it. */
    private void check(TableDefinition model, ModelPlan plan, Map<Slice, String> failures) {
        TableState table = workspace.catalog().state(model.name());
        if (!plan.held().pending().isEmpty()) {
            pending.put(model.name(), List.copyOf(plan.held().pending().keySet()));
        }
        Predicate<Slice> counts = slice -> (slice.isWhole() || closed.covers(slice))
                && table.stored(slice).filter(Receipt::isPinned).isEmpty();
        for (ModelPlan.Build build : plan.builds()) {
            if (counts.test(build.slice())) {
                Optional<String> failure = Optional.ofNullable(failures.get(build.slice()));
                add(
                        model.name(),
                        build.slice(),
                        failure.isPresent() ? "failed" : "stale",
                        failure.orElse(build.reason()));
            }
        }
        plan.drops().stream()
                .filter(counts)
                .forEach(slice -> add(model.name(), slice, "stale", ModelPlan.OUT_OF_RANGE));
        if (open.contains(model)) {
            plan.blocked().ofTable().ifPresent(blocker -> add(model.name(), Slice.WHOLE, "blocked", blocker.why()));
            plan.blocked().bySlice().forEach((slice, blocker) -> {
                if (counts.test(slice)
                        && blocker.cause() != Blocker.Cause.INPUT_DROPPED
                        && plan.blocked().ofTable().isEmpty()) {
                    add(model.name(), slice, "blocked", blocker.why());
                }
            });
        }
    }
}
