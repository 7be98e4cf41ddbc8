package dev.varve.pipeline.run;

import static java.util.stream.Collectors.toMap;

import dev.varve.pipeline.commit.BuildCache;
import dev.varve.pipeline.execution.RunLog;
import dev.varve.pipeline.plan.ModelPlan;
import dev.varve.pipeline.plan.PlanScope;
import dev.varve.pipeline.plan.SourcePlan;
import dev.varve.project.Model;
import dev.varve.project.Source;
import dev.varve.project.TableDefinition;
import dev.varve.project.model.Input;
import dev.varve.project.model.InputTimeline;
import dev.varve.project.model.KeyIsolation;
import dev.varve.project.model.ModelKind;
import dev.varve.project.model.ResolvedModel;
import dev.varve.shared.receipt.LoadedFile;
import dev.varve.shared.receipt.Receipt;
import dev.varve.shared.receipt.TableState;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.text.Digest;
import dev.varve.shared.time.EventHours;
import dev.varve.shared.time.Grain;
import dev.varve.shared.time.Slice;
import dev.varve.shared.time.SliceLayout;
import dev.varve.shared.time.Window;
import java.time.Instant;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Records each plan as if it had been executed, so that the next table is planned against what its inputs would become. */
record DryRun(ExpectedTables tables, RunLog runLog, Reach reach, ZoneId zone, Optional<BuildCache> cache)
        implements PlanExecutor {
    /** What a dry run looks at. */
    enum Reach {
        LANDING_FILES,
        /** The sources count as they are stored. */
        LAKE_ONLY
    }

    @Override
    public PlanExecutor using(BuildCache other) {
        return new DryRun(tables, runLog, reach, zone, Optional.of(other));
    }

    @Override
    public boolean isDue(Source source, PlanScope scope) {
        return reach == Reach.LANDING_FILES;
    }

    @Override
    public void load(SourcePlan plan, PlanScope scope) {
        Source source = plan.source();
        source.feed()
                .ifPresent(feed -> runLog.warn(
                        "%s: what %s has that is new shows only in a run, and so does what that makes stale."
                                .formatted(source.name(), feed)));
        TableState before = tables.state(source.name());
        Map<Slice, Receipt.Origin> written = new HashMap<>();
        List<Receipt> cached = new ArrayList<>();
        for (SourcePlan.Load load : plan.loads()) {
            Optional<Receipt> kept = cache.flatMap(slices -> slices.find(load, plan));
            if (kept.isPresent()) {
                cached.add(kept.get());
                continue;
            }
            runLog.add(RunLog.Outcome.LOADED, source.name(), load.slice(), load.reason());
            // Until a file is read, the best guess is that its events lie where they did, or else in its own slice.
            List<Instant> hours = before.receipt(load.slice()).stream()
                    .flatMap(receipt -> receipt.files().stream())
                    .filter(file -> !load.kept().contains(file))
                    .flatMap(file -> file.eventHours().starts().stream())
                    .toList();
            EventHours guess = source.eventTime().isEmpty()
                    ? EventHours.NONE
                    : new EventHours(hours.isEmpty() ? List.of(load.slice().start(zone)) : hours);
            written.put(
                    load.slice(),
                    new Receipt.Delivered(
                            "",
                            Stream.concat(
                                            load.kept().stream(),
                                            load.read().stream()
                                                    .map(file -> new LoadedFile(file, Digest.randomId(), 1, 0, guess)))
                                    .toList()));
        }
        plan.drops().forEach(slice -> runLog.add(RunLog.Outcome.DROPPED, source.name(), slice, SourcePlan.WITHDRAWN));
        tables.expect(source, written, plan.settings(), plan.removedFrom(before));
        cache.ifPresent(slices -> tables.expect(source.name(), slices, cached));
    }

    @Override
    public void build(ResolvedModel resolved, ModelPlan whole, PlanScope scope) {
        List<Receipt> cached = new ArrayList<>();
        List<ModelPlan.Build> others = new ArrayList<>();
        for (ModelPlan.Build planned : whole.builds()) {
            Optional<Receipt> before =
                    cached.stream().skip(Math.max(0, cached.size() - 1)).findFirst();
            ModelPlan.Build build = resolved.previous()
                    .filter(any -> before.isPresent() && others.isEmpty())
                    .map(previous -> planned.after(previous.stamp(planned.slice(), before, 0)))
                    .orElse(planned);
            Optional<Receipt> kept = cache.filter(any -> resolved.previous().isEmpty() || others.isEmpty())
                    .flatMap(slices -> slices.find(build));
            if (kept.isPresent()) {
                cached.add(kept.get());
            } else if (scope.covers(build.slice(), resolved.zone())) {
                others.add(planned);
            }
        }
        build(resolved, whole.with(others));
        cache.ifPresent(slices -> tables.expect(resolved.name(), slices, cached));
    }

    private void build(ResolvedModel resolved, ModelPlan plan) {
        Model model = resolved.model();
        tables.note(model.name(), plan);
        for (Input input : resolved.inputs()) {
            Window.Mode mode = resolved.mode(input);
            if (tables.hasChanged(input.table())
                    && model.grain() != Grain.WHOLE
                    && (mode == Window.Mode.BY
                            || (input.semantics() == Input.Semantics.EVENTS && mode != Window.Mode.STORED))) {
                runLog.warn(
                        "Which slices of %s are built depends on rows of %s that are not loaded yet, so the run may differ from this plan."
                                .formatted(model.name(), input.table()));
            }
        }
        Map<Slice, Receipt.Origin> written =
                new HashMap<>(plan.builds().stream().collect(toMap(ModelPlan.Build::slice, ModelPlan.Build::origin)));
        plan.builds().forEach(build -> runLog.fallbacks(resolved, build));
        Predicate<ModelPlan.Build> mayBeSpared = mayBeSpared(resolved);
        if (model.layout() != SliceLayout.HISTORY) {
            plan.builds()
                    .forEach(build -> report(
                            model,
                            build.slice(),
                            build.reason() + how(resolved, build),
                            build.provisional() || mayBeSpared.test(build)));
            plan.drops()
                    .forEach(slice -> runLog.add(RunLog.Outcome.DROPPED, model.name(), slice, ModelPlan.OUT_OF_RANGE));
        } else if (!plan.builds().isEmpty() || !plan.drops().isEmpty()) {
            report(
                    model,
                    SliceLayout.HISTORY_ROWS,
                    ModelPlan.summary(
                            plan.builds().stream().map(ModelPlan.Build::reason).toList()),
                    plan.drops().isEmpty() && plan.builds().stream().allMatch(mayBeSpared));
            written.put(SliceLayout.HISTORY_ROWS, new Receipt.Computed("", List.of(), false));
        }
        tables.expect(model, written, plan.settings(), plan.removedFrom(tables.state(model.name())));
    }

    /** Says of a merge whether it computes only the changed keys, and if not, why. */
    private String how(ResolvedModel resolved, ModelPlan.Build build) {
        Optional<TableName> followed = resolved.model()
                .reads()
                .follows()
                .filter(any -> resolved.kind().materialization() == ModelKind.Materialization.MERGE);
        Optional<Receipt> stored =
                tables.state(resolved.name()).receipt(Slice.WHOLE).filter(any -> build.continues());
        if (followed.isEmpty()) {
            return "";
        }
        return KeyIsolation.whyInFull(resolved)
                .or(() -> stored.flatMap(receipt -> build.origin().inputs().stream()
                        .filter(now -> !now.table().equals(followed.get())
                                && receipt.input(now.table())
                                        .filter(old -> old.digest().equals(now.digest()))
                                        .isEmpty())
                        .findFirst()
                        .map(now -> "it does not follow " + now.table())))
                .map(why -> "; in full, since " + why)
                .orElse(stored.isPresent() ? "; only the changed keys" : "");
    }

    private void report(Model model, Slice slice, String reason, boolean mayBeSpared) {
        runLog.add(new RunLog.Entry(
                RunLog.Outcome.BUILT,
                model.name(),
                slice,
                reason,
                Optional.empty(),
                mayBeSpared ? RunLog.Effect.MAY_BE_SPARED : RunLog.Effect.CHANGED));
    }

    /** Tells the builds that are planned only because earlier steps write some of their inputs again. */
    private Predicate<ModelPlan.Build> mayBeSpared(ResolvedModel resolved) {
        Map<TableName, InputTimeline> timelines = new HashMap<>();
        resolved.inputs()
                .forEach(input -> tables.atBest(input.table())
                        .ifPresent(state -> timelines.put(input.table(), new InputTimeline(input, state, zone))));
        TableState own = tables.state(resolved.name());
        return build -> build.continues()
                && !timelines.isEmpty()
                && build.origin().inputs().stream()
                        .allMatch(now -> own.receipt(build.slice())
                                .flatMap(receipt -> receipt.input(now.table()))
                                .filter(old -> old.pin().equals(now.pin()))
                                .filter(old -> old.digest().equals(now.digest())
                                        || Optional.ofNullable(timelines.get(now.table()))
                                                .filter(timeline -> old.digest()
                                                        .equals(now.digest()
                                                                .replace(
                                                                        now.content() + "/",
                                                                        timeline.read(now.window())
                                                                                        .digest() + "/")))
                                                .isPresent())
                                .isPresent());
    }

    @Override
    public void expire(TableDefinition table, List<Slice> slices) {
        for (TableName name : List.of(table.name(), table.name().rejects())) {
            NavigableMap<Slice, Receipt> receipts =
                    new TreeMap<>(tables.state(name).receipts());
            slices.forEach(slice -> receipts.computeIfPresent(slice, (any, receipt) -> receipt.dropped()));
            tables.expect(name, tables.state(name).withReceipts(receipts));
        }
    }
}
