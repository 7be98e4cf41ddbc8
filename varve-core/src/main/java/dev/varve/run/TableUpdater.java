package dev.varve.run;

import static java.util.stream.Collectors.toSet;

import dev.varve.catalog.Workspace;
import dev.varve.commit.Offer;
import dev.varve.error.Failure;
import dev.varve.model.Blocker;
import dev.varve.model.ResolvedModel;
import dev.varve.plan.ModelPlan;
import dev.varve.plan.PlanScope;
import dev.varve.plan.SourcePlan;
import dev.varve.project.Model;
import dev.varve.project.Source;
import dev.varve.project.TableDefinition;
import dev.varve.run.context.ProgressListener;
import dev.varve.run.context.RunLog;
import dev.varve.schema.TableName;
import dev.varve.table.CommitConflict;
import dev.varve.time.Slice;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Plans one table at a time and carries the plan out, so that whatever goes wrong fails that table alone. */
final class TableUpdater {
    private static final int ATTEMPTS = 3;

    private final Workspace workspace;
    private final Planner planner;
    private final PlanExecutor executor;
    private final RunLog runLog;
    private final ProgressListener listener;

    /** The tables whose plan was accepted, and with it any edit of their {@code keep}. */
    private final Set<TableName> planned = ConcurrentHashMap.newKeySet();

    TableUpdater(Planner planner, PlanExecutor executor, RunLog runLog, ProgressListener listener) {
        this.workspace = planner.workspace();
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
    private void attempt(TableName table, Runnable work) {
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
        planner.blockers().fail(table.owner(), Slice.WHOLE, Failure.messageOf(failure));
        runLog.add(RunLog.Outcome.FAILED, table, Slice.WHOLE, Failure.messageOf(failure));
    }

    private void planAndExecute(TableDefinition definition, PlanScope scope) {
        Optional<ForkPlanner> forks = workspace.catalog().overlay().map(overlay -> new ForkPlanner(overlay, planner));
        // Only production reads a feed.
        if (definition instanceof Source source
                && ((forks.isPresent() && source.feed().isPresent()) || !executor.isDue(source, scope))) {
            return;
        }
        planner.blockers()
                .clear(
                        definition.name(),
                        slice -> definition instanceof Source || scope.covers(slice, workspace.zone()));
        TableName name = definition.name();
        if (forks.filter(each -> each.startsAgain(definition, scope)).isEmpty()) {
            execute(definition, scope, Optional.empty());
            return;
        }
        forks.orElseThrow().guardOnlyCopies(name, scope);
        forks.orElseThrow().overlay().setAside(name);
        try {
            if (execute(definition, scope, forks)) {
                executor.followProduction(name);
            }
        } finally {
            forks.orElseThrow().overlay().putBack(name);
        }
    }

    /**
     * Returns whether the stored table is as good as the plan wants it, so that no older fork of it is needed.
     *
     * @param forks given if the table's fork has been set aside
     */
    private boolean execute(TableDefinition definition, PlanScope asked, Optional<ForkPlanner> forks) {
        Optional<Offer> offer = forks.isPresent() && asked.forces()
                ? Optional.empty()
                : Offer.of(definition, workspace.catalog(), executor::offer);
        PlanScope scope = offer.isPresent() && !asked.forces() ? asked.with(PlanScope.Mode.ADOPT) : asked;
        if (definition instanceof Source source) {
            SourcePlan plan = planner.plan(source, scope);
            plan.warnings().forEach(runLog::warn);
            noteBlocked(source, plan.blocked());
            executor.load(plan.accepted(), scope, offer);
            planned.add(source.name());
            return plan.isIdle();
        }
        if (definition instanceof Model model) {
            ResolvedModel resolved = ResolvedModel.of(workspace.project(), model);
            ModelPlan own = planner.plan(resolved, scope).accepted();
            ModelPlan plan =
                    forks.map(each -> each.widened(resolved, own, scope)).orElse(own);
            plan.warnings().forEach(runLog::warn);
            noteBlocked(model, plan.blocked());
            runLog.spare(model.name(), new SparedSlices(planner, runLog).of(resolved, plan, scope));
            planner.warningsOfUntimedRows(resolved).forEach(runLog::warn);
            executor.build(resolved, plan, scope, offer);
            planned.add(model.name());
            return own.isIdle() && !plan.blocked().containsKey(Slice.WHOLE);
        }
        return workspace.stored(definition.name()).exists();
    }

    private void noteBlocked(TableDefinition table, Map<Slice, Blocker> blocked) {
        blocked.forEach((slice, blocker) -> {
            planner.blockers().block(table.name(), slice, blocker);
            if (blocker.cause() != Blocker.Cause.GONE && (!slice.isWhole() || blocked.size() == 1)) {
                runLog.add(RunLog.Outcome.BLOCKED, table.name(), table.reportedAs(slice), blocker.why());
            }
        });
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
