package dev.varve.run;

import dev.varve.build.ModelBuild;
import dev.varve.catalog.Workspace;
import dev.varve.commit.Offer;
import dev.varve.commit.PendingSlice;
import dev.varve.commit.TableUpdate;
import dev.varve.load.FeedLoad;
import dev.varve.load.SourceLoad;
import dev.varve.model.ResolvedModel;
import dev.varve.plan.ModelPlan;
import dev.varve.plan.PlanScope;
import dev.varve.plan.SourcePlan;
import dev.varve.project.Source;
import dev.varve.project.TableDefinition;
import dev.varve.receipt.InputStamp;
import dev.varve.receipt.Receipt;
import dev.varve.receipt.TableState;
import dev.varve.run.context.RunContext;
import dev.varve.schema.TableName;
import dev.varve.table.Fork;
import dev.varve.time.Slice;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** Executes each plan: it loads, builds and commits. */
record LakeExecutor(RunContext run) implements PlanExecutor {
    @Override
    public boolean isDue(Source source, PlanScope scope) {
        return source.feed().isEmpty()
                || run.workspace().services().isDue(source, source.feed().get())
                || scope.mode() != PlanScope.Mode.WATCH;
    }

    @Override
    public Optional<Fork> offer(TableName table) {
        return run.writer().offer(table);
    }

    @Override
    public void followProduction(TableName table) {
        run.writer().discardAside(table);
    }

    @Override
    public void load(SourcePlan plan, PlanScope scope, Optional<Offer> offer) {
        plan.source()
                .feed()
                .ifPresentOrElse(
                        feed -> new FeedLoad(run, plan, feed, scope).run(),
                        () -> new SourceLoad(run, plan, scope, offer).run());
    }

    @Override
    public void build(ResolvedModel resolved, ModelPlan plan, PlanScope scope, Optional<Offer> offer) {
        new ModelBuild(run, resolved, plan, scope, offer).run();
    }

    /** A dropped slice keeps a receipt with its content id, so that dropping it makes no reader stale. */
    @Override
    public void expire(TableDefinition table, List<Slice> slices) {
        TableState state = state(table.name());
        new TableUpdate(
                        "KEEP",
                        state.schema(),
                        tombstones(state, slices),
                        tombstones(state(table.name().rejects()), slices),
                        List.of())
                .commit(run.writer(), table);
        orphansThatLack(table.name(), slices)
                .forEach(orphan -> run.runLog()
                        .warn(
                                "keep has dropped slices of %s that %s never read. It is an orphan: put its model back, or remove it with DROP TABLE."
                                        .formatted(table.name(), orphan)));
    }

    private TableState state(TableName table) {
        return run.workspace().catalog().snapshot(table).state();
    }

    private static List<PendingSlice> tombstones(TableState table, List<Slice> slices) {
        return slices.stream()
                .flatMap(slice -> table.receipt(slice).stream())
                .map(receipt -> new PendingSlice(
                        receipt.withOrigin(new Receipt.Dropped(receipt.readings())), List.of(), List.of()))
                .toList();
    }

    /** Returns the orphans that never read some of these slices. An orphan cannot hold slices back from {@code keep}, so the user is warned instead. */
    private List<TableName> orphansThatLack(TableName table, List<Slice> dropped) {
        Workspace workspace = run.workspace();
        return workspace.catalog().tables().stream()
                .filter(other -> workspace.project().writerOf(other).isEmpty()
                        && workspace.tryToRead(other).isEmpty())
                .filter(orphan -> state(orphan).receipts().values().stream()
                        .flatMap(receipt -> receipt.input(table).flatMap(InputStamp::newest).stream())
                        .max(Comparator.naturalOrder())
                        .filter(lastRead -> lastRead.compareTo(dropped.get(dropped.size() - 1)) < 0)
                        .isPresent())
                .toList();
    }
}
