package dev.varve.pipeline.run;

import dev.varve.lake.workspace.Workspace;
import dev.varve.pipeline.build.ModelBuild;
import dev.varve.pipeline.commit.BuildCache;
import dev.varve.pipeline.commit.PendingSlice;
import dev.varve.pipeline.commit.TableUpdate;
import dev.varve.pipeline.execution.RunContext;
import dev.varve.pipeline.load.FeedLoad;
import dev.varve.pipeline.load.ResentEvents;
import dev.varve.pipeline.load.SourceLoad;
import dev.varve.pipeline.plan.ModelPlan;
import dev.varve.pipeline.plan.PlanScope;
import dev.varve.pipeline.plan.SourcePlan;
import dev.varve.project.Source;
import dev.varve.project.TableDefinition;
import dev.varve.project.model.ResolvedModel;
import dev.varve.shared.receipt.TableState;
import dev.varve.shared.time.Slice;
import java.util.List;
import java.util.Optional;

/** Executes each plan: it loads, builds and commits. */
record LakeExecutor(RunContext run, Workspace workspace, Optional<BuildCache> cache) implements PlanExecutor {
    @Override
    public boolean isDue(Source source, PlanScope scope) {
        return source.feed().isEmpty()
                || workspace.services().isDue(source, source.feed().get())
                || scope.mode() != PlanScope.Mode.WATCH;
    }

    @Override
    public PlanExecutor using(BuildCache other) {
        return new LakeExecutor(run, workspace, Optional.of(other));
    }

    @Override
    public void load(SourcePlan plan, PlanScope scope) {
        Source source = plan.source();
        ResentEvents resent = new ResentEvents(run, source);
        source.feed()
                .ifPresentOrElse(
                        feed -> new FeedLoad(run, plan, scope, workspace.lister(), new LakeEvidence(workspace, source))
                                .run(),
                        () -> new SourceLoad(run, plan, scope, workspace.lister(), cache).run());
        resent.warn();
    }

    @Override
    public void build(ResolvedModel resolved, ModelPlan plan, PlanScope scope) {
        new ModelBuild(run, resolved, plan, scope, cache).run();
    }

    @Override
    public void expire(TableDefinition table, List<Slice> slices) {
        TableState state = run.catalog().state(table.name());
        new TableUpdate(
                        "KEEP",
                        state.schema(),
                        tombstones(state, slices),
                        tombstones(run.catalog().state(table.name().rejects()), slices),
                        List.of())
                .commit(run.writer(), table);
    }

    private static List<PendingSlice> tombstones(TableState table, List<Slice> slices) {
        return slices.stream()
                .flatMap(slice -> table.receipt(slice).stream())
                .map(receipt -> new PendingSlice(receipt.dropped(), List.of(), List.of()))
                .toList();
    }
}
