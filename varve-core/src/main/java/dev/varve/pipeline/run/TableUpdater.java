package dev.varve.pipeline.run;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.varve.lake.catalog.Catalog;
import dev.varve.lake.catalog.ProjectValidation;
import dev.varve.lake.table.CommitConflict;
import dev.varve.lake.workspace.Workspace;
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
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Plans one table at a time in its turn and carries the plan out, so that whatever goes wrong fails that table alone. */
final class TableUpdater {
    private static final int ATTEMPTS = 3;

    private final Planner first;
    private final Turns turns;
    private final RunLog runLog;
    private final ProgressListener listener;
    private final VerifiedTables verified;

    /** The tables whose plan was accepted, and with it any edit of their {@code keep}. */
    private final Set<TableName> planned = ConcurrentHashMap.newKeySet();

    /** The tables whose turn has not come, and their readers, each with the one that was waited for. */
    private final Map<TableName, TableName> busy = new ConcurrentHashMap<>();

    /** @param first sees the lake as it was when the run began */
    TableUpdater(Planner first, Turns turns, RunLog runLog, ProgressListener listener, VerifiedTables verified) {
        this.first = first;
        this.turns = turns;
        this.runLog = runLog;
        this.listener = listener;
        this.verified = verified;
    }

    /** Updates a table for the second time in one run, after {@code keep} has thinned what it reads. */
    void updateAgain(TableDefinition definition, PlanScope scope) {
        inTurn(definition, turn -> planAndExecute(turn, definition, scope.again()));
    }

    void update(TableDefinition definition, PlanScope scope) {
        inTurn(definition, turn -> {
            Set<Slice> spills = spills(turn.planner(), definition);
            planAndExecute(turn, definition, scope);
            // Only a build shows into which slices its rows spill.
            if (!spills.equals(spills(turn.planner(), definition))
                    && first.blockers().failures(definition.name()).isEmpty()) {
                planAndExecute(turn, definition, scope.again());
            }
        });
        listener.finishedTable(definition.name());
    }

    /** Writes a table's bookkeeping in today's format. */
    void upgrade(TableDefinition definition) {
        Catalog catalog = first.workspace().catalog();
        if (catalog.isProduction() && catalog.production().awaitsUpgrade(definition.name())) {
            inTurn(definition, turn -> turn.writer().ifPresent(writer -> writer.upgrade(definition.name())));
        }
    }

    private static Set<Slice> spills(Planner planner, TableDefinition table) {
        return table instanceof Model model && model.options().timeColumn().isPresent()
                ? planner.state(table.name()).receipts().values().stream()
                        .flatMap(receipt -> receipt.spills().held().stream())
                        .collect(toSet())
                : Set.of();
    }

    /** A table whose turn does not come is no failure to remember, so it and its readers are only reported. */
    private void inTurn(TableDefinition table, Consumer<Turns.Turn> work) {
        TableName name = table.name();
        if (busy.containsKey(name) || listener.wantsToStop()) {
            return;
        }
        Optional<TableName> awaited = table.reads().inputs().stream()
                .flatMap(input -> Stream.ofNullable(busy.get(input.owner())))
                .findFirst();
        if (awaited.isPresent()) {
            busy.put(name, awaited.get());
            runLog.add(RunLog.Outcome.BLOCKED, name, Slice.WHOLE, "another command holds " + awaited.get());
            return;
        }
        try {
            turns.take(
                    name,
                    turn -> attempt(name, () -> {
                        if (!turn.planner().equals(first)) {
                            Workspace now = turn.planner().workspace();
                            if (NewerEdits.supersede(table, now)) {
                                runLog.warn(
                                        name
                                                + " is left alone, since a later command has built it under an edit that this run does not have.");
                                return;
                            }
                            new ProjectValidation(now.project(), now.catalog()).check(Set.of(name));
                        }
                        work.accept(turn);
                    }));
        } catch (Failure e) {
            busy.put(name, name);
            if (!listener.wantsToStop()) {
                runLog.add(RunLog.Outcome.FAILED, name, Slice.WHOLE, Failure.messageOf(e));
            }
        }
    }

    /** The locks keep Varve's own writers apart. If another tool commits first, the table is planned again. */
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
        first.blockers().failTable(table.owner(), Failure.messageOf(failure));
        runLog.add(RunLog.Outcome.FAILED, table, Slice.WHOLE, Failure.messageOf(failure));
    }

    private void planAndExecute(Turns.Turn turn, TableDefinition definition, PlanScope scope) {
        if (definition instanceof Source source && !turn.executor().isDue(source, scope)) {
            return;
        }
        ZoneId zone = first.workspace().zone();
        Set<Slice> failed = first.blockers().failures(definition.name()).keySet();
        first.blockers().clear(definition.name(), slice -> definition instanceof Source || scope.covers(slice, zone));
        turn.executor().update(definition, scope, asked -> {
            verified.forget(definition.name());
            if (definition instanceof Source source) {
                return load(turn, source, asked, failed);
            }
            return definition instanceof Model model
                    ? build(turn, model, asked)
                    : turn.planner()
                            .workspace()
                            .tables()
                            .stored(definition.name())
                            .exists();
        });
    }

    /** Returns whether the stored table is as good as the plan wants it, as {@link #build} does. */
    /** @param failed the deliveries that an earlier run could not load */
    private boolean load(Turns.Turn turn, Source source, PlanScope scope, Set<Slice> failed) {
        SourcePlan plan = turn.planner().plan(source, scope);
        List<Slice> givenUp = failed.stream()
                .filter(slice -> source.feed().isEmpty()
                        && !slice.isWhole()
                        && !plan.blocked().bySlice().containsKey(slice))
                .filter(slice ->
                        plan.loads().stream().noneMatch(load -> load.slice().equals(slice)))
                .toList();
        if (!givenUp.isEmpty()) {
            runLog.warn("What had failed to load into %s for %s is gone or withdrawn, so its readers go on without it."
                    .formatted(source.name(), Slice.fold(givenUp)));
        }
        note(source, plan.findings(), plan.blocked());
        turn.executor().load(plan.accepted(), scope);
        planned.add(source.name());
        if (plan.isIdle()) {
            verified.noteIdle(turn.planner(), source, scope);
        }
        return plan.isIdle();
    }

    private boolean build(Turns.Turn turn, Model model, PlanScope scope) {
        Planner planner = turn.planner();
        ResolvedModel resolved = ResolvedModel.of(planner.workspace().project(), model);
        Inputs inputs = planner.inputs(resolved);
        ModelPlan plan = planner.plan(resolved, inputs, scope).accepted();
        note(model, plan.findings(), plan.blocked());
        runLog.spare(model.name(), new SparedSlices(planner, runLog).of(resolved, plan, scope));
        new HeldBackWarnings(planner.notes()).of(model.name(), plan.held()).forEach(runLog::warn);
        planner.warningsOfUntimedRows(resolved).forEach(runLog::warn);
        long version = planner.state(model.name()).version();
        turn.executor().build(resolved, plan, scope);
        planned.add(model.name());
        if (plan.isIdle()
                && plan.held().reasons().isEmpty()
                && version >= 0
                && planner.state(model.name()).version() == version) {
            verified.noteIdle(planner, resolved, inputs, scope, plan.findings().warnings());
        }
        return plan.isIdle() && plan.blocked().ofTable().isEmpty();
    }

    /** The report names what blocks a whole table only where it can name no slice. */
    private void note(TableDefinition table, Findings findings, BlockedSlices blocked) {
        findings.warnings().forEach(runLog::warn);
        first.blockers().block(table.name(), blocked);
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
    boolean expire(TableDefinition table, Map<TableName, PlanScope> scopes) {
        List<Slice> dropped = new ArrayList<>();
        if (table.rules().keep().isPresent() && planned.contains(table.name())) {
            inTurn(table, turn -> {
                List<Slice> slices = new RetentionPlanner(turn.planner(), scopes, runLog)
                        .droppable(table, requireNonNull(scopes.get(table.name())));
                if (!slices.isEmpty()) {
                    turn.executor().expire(table, slices);
                    dropped.addAll(slices);
                }
            });
        }
        dropped.forEach(slice -> runLog.add(RunLog.Outcome.DROPPED, table.name(), slice, Runner.BY_KEEP));
        return !dropped.isEmpty();
    }
}
