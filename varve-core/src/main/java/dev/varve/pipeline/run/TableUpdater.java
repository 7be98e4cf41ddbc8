package dev.varve.pipeline.run;

import static java.util.stream.Collectors.toSet;

import dev.varve.lake.table.CommitConflict;
import dev.varve.pipeline.execution.ProgressListener;
import dev.varve.pipeline.execution.RunLog;
import dev.varve.pipeline.plan.Findings;
import dev.varve.pipeline.plan.ModelPlan;
import dev.varve.pipeline.plan.PlanScope;
import dev.varve.pipeline.plan.SourcePlan;
import dev.varve.project.Model;
import dev.varve.project.Source;
import dev.varve.project.TableDefinition;
import dev.varve.project.model.BlockedSlices;
import dev.varve.project.model.Blocker;
import dev.varve.project.model.Inputs;
import dev.varve.project.model.ResolvedModel;
import dev.varve.shared.error.Failure;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.time.Slice;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;
import java.util.stream.Stream;

/** Plans one table at a time and carries the plan out, so that whatever goes wrong fails that table alone. */
final class TableUpdater {
    private static final int ATTEMPTS = 3;

    private final Planner planner;
    private final PlanExecutor executor;
    private final RunLog runLog;
    private final ProgressListener listener;
    private final VerifiedTables verified;

    /** The tables whose plan was accepted, and with it any edit of their {@code keep}. */
    private final Set<TableName> planned = ConcurrentHashMap.newKeySet();

    TableUpdater(
            Planner planner, PlanExecutor executor, RunLog runLog, ProgressListener listener, VerifiedTables verified) {
        this.verified = verified;

        this.planner = planner;
        this.executor = executor;
        this.runLog = runLog;
        this.listener = listener;
    }

    /** Updates a table for the second time in one run, after {@code keep} has thinned what it reads. */
    void updateAgain(TableDefinition definition, PlanScope scope) {
        attempt(definition.name(), () -> planAndExecute(definition, scope.again()));
    }

    void update(TableDefinition definition, PlanScope scope) {
        attempt(definition.name(), () -> {
            Set<Slice> spills = spills(definition);
            planAndExecute(definition, scope);
            // Only a build shows into which slices its rows spill.
            if (!spills.equals(spills(definition))
                    && planner.blockers().failures(definition.name()).isEmpty()) {
                planAndExecute(definition, scope.again());
            }
        });
        listener.finishedTable(definition.name());
    }

    private Set<Slice> spills(TableDefinition table) {
        return table instanceof Model model && model.options().timeColumn().isPresent()
                ? planner.state(table.name()).receipts().values().stream()
                        .flatMap(receipt -> receipt.spills().held().stream())
                        .collect(toSet())
                : Set.of();
    }

    /** Does the work on one table. The lock keeps Varve's own writers apart; if another tool commits first, the table is planned again. */
    void attempt(TableName table, Runnable work) {
        for (int attempt = 1; !listener.wantsToStop(); attempt++) {
            try {
                work.run();
                return;
            } catch (RuntimeException | StackOverflowError e) {
                if (attempt == ATTEMPTS || !(e instanceof CommitConflict)) {
                    fail(table, Failure.of(e));
                    return;
                }
            }
        }
    }

    void fail(TableName table, Failure failure) {
        planner.blockers().failTable(table.owner(), Failure.messageOf(failure));
        runLog.add(RunLog.Outcome.FAILED, table, Slice.WHOLE, Failure.messageOf(failure));
    }

    private void planAndExecute(TableDefinition definition, PlanScope scope) {
        if (definition instanceof Source source && !executor.isDue(source, scope)) {
            return;
        }
        ZoneId zone = planner.workspace().zone();
        planner.blockers().clear(definition.name(), slice -> definition instanceof Source || scope.covers(slice, zone));
        executor.update(definition, scope, asked -> execute(definition, asked));
    }

    /** Returns whether the stored table is as good as the plan wants it. */
    private boolean execute(TableDefinition definition, PlanScope scope) {
        verified.forget(definition.name());
        if (definition instanceof Source source) {
            SourcePlan plan = planner.plan(source, scope);
            note(source, plan.findings(), plan.blocked());
            executor.load(plan.accepted(), scope);
            planned.add(source.name());
            if (plan.isIdle()) {
                verified.noteIdle(planner, source, scope);
            }
            return plan.isIdle();
        }
        if (definition instanceof Model model) {
            ResolvedModel resolved = ResolvedModel.of(planner.workspace().project(), model);
            Inputs inputs = planner.inputs(resolved);
            ModelPlan plan = planner.plan(resolved, inputs, scope).accepted();
            note(model, plan.findings(), plan.blocked());
            runLog.spare(model.name(), new SparedSlices(planner, runLog).of(resolved, plan, scope));
            new HeldBackWarnings(planner.notes()).of(model.name(), plan.held()).forEach(runLog::warn);
            List<String> untimed = planner.warningsOfUntimedRows(resolved);
            untimed.forEach(runLog::warn);
            long version = planner.state(model.name()).version();
            executor.build(resolved, plan, scope);
            planned.add(model.name());
            if (plan.isIdle()
                    && plan.held().reasons().isEmpty()
                    && version >= 0
                    && planner.state(model.name()).version() == version) {
                verified.noteIdle(
                        planner,
                        resolved,
                        inputs,
                        scope,
                        Stream.concat(plan.findings().warnings().stream(), untimed.stream())
                                .toList());
            }
            return plan.isIdle() && plan.blocked().ofTable().isEmpty();
        }
        return planner.workspace().tables().stored(definition.name()).exists();
    }

    /** The report names what blocks a whole table only where it can name no slice. */
    private void note(TableDefinition table, Findings findings, BlockedSlices blocked) {
        findings.warnings().forEach(runLog::warn);
        planner.blockers().block(table.name(), blocked);
        BiConsumer<Slice, Blocker> report = (slice, blocker) -> {
            if (blocker.cause() != Blocker.Cause.INPUT_DROPPED) {
                runLog.add(RunLog.Outcome.BLOCKED, table.name(), table.layout().storedAs(slice), blocker.why());
            }
        };
        blocked.bySlice().forEach(report);
        blocked.ofTable()
                .filter(any -> blocked.bySlice().isEmpty())
                .ifPresent(blocker -> report.accept(Slice.WHOLE, blocker));
    }

    /** Drops what {@code keep} no longer wants, and returns whether that was any slice. */
    boolean expire(TableDefinition table, PlanScope scope, RetentionPlanner retention) {
        List<Slice> dropped = new ArrayList<>();
        attempt(table.name(), () -> {
            List<Slice> slices = planned.contains(table.name()) ? retention.droppable(table, scope) : List.of();
            if (!slices.isEmpty()) {
                executor.expire(table, slices);
                dropped.addAll(slices);
            }
        });
        dropped.forEach(slice -> runLog.add(RunLog.Outcome.DROPPED, table.name(), slice, Runner.BY_KEEP));
        return !dropped.isEmpty();
    }
}
