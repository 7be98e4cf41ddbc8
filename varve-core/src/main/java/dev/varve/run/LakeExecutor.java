package dev.varve.run;

import dev.varve.build.ModelBuild;
import dev.varve.commit.Offer;
import dev.varve.commit.PendingSlice;
import dev.varve.commit.TableUpdate;
import dev.varve.load.FeedLoad;
import dev.varve.load.ResentEvents;
import dev.varve.load.SourceLoad;
import dev.varve.model.ResolvedModel;
import dev.varve.plan.ModelPlan;
import dev.varve.plan.PlanScope;
import dev.varve.plan.SourcePlan;
import dev.varve.project.Source;
import dev.varve.project.TableDefinition;
import dev.varve.receipt.TableState;
import dev.varve.run.context.RunContext;
import dev.varve.schema.TableName;
import dev.varve.table.Fork;
import dev.varve.time.Slice;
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
        ResentEvents resent = new ResentEvents(run, plan.source());
        plan.source()
                .feed()
                .ifPresentOrElse(
                        feed -> new FeedLoad(run, plan, feed, scope, new LakeEvidence(run.workspace(), plan.source()))
                                .run(),
                        () -> new SourceLoad(run, plan, scope, offer).run());
        resent.warn();
    }

    @Override
    public void build(ResolvedModel resolved, ModelPlan plan, PlanScope scope, Optional<Offer> offer) {
        new ModelBuild(run, resolved, plan, scope, offer).run();
    }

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
    }

    private TableState state(TableName table) {
        return run.workspace().catalog().snapshot(table).state();
    }

    private static List<PendingSlice> tombstones(TableState table, List<Slice> slices) {
        return slices.stream()
                .flatMap(slice -> table.receipt(slice).stream())
                .map(receipt -> new PendingSlice(receipt.dropped(), List.of(), List.of()))
                .toList();
    }
}
