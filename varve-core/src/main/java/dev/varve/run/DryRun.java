package dev.varve.run;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import dev.varve.catalog.Workspace;
import dev.varve.commit.Offer;
import dev.varve.model.Input;
import dev.varve.model.InputTimeline;
import dev.varve.model.KeyIsolation;
import dev.varve.model.ModelKind;
import dev.varve.model.ResolvedModel;
import dev.varve.plan.ModelPlan;
import dev.varve.plan.PlanScope;
import dev.varve.plan.SourcePlan;
import dev.varve.project.Model;
import dev.varve.project.Source;
import dev.varve.project.TableDefinition;
import dev.varve.receipt.AppliedSettings;
import dev.varve.receipt.LoadedFile;
import dev.varve.receipt.Receipt;
import dev.varve.receipt.TableState;
import dev.varve.run.context.RunLog;
import dev.varve.schema.TableName;
import dev.varve.table.Fork;
import dev.varve.text.Digest;
import dev.varve.time.EventHours;
import dev.varve.time.Grain;
import dev.varve.time.Slice;
import dev.varve.time.Window;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Records each plan as if it had been executed, so that the next table is planned against what its inputs would become. */
public final class DryRun implements PlanExecutor {
    /** What a dry run looks at. */
    public enum Reach {
        LANDING_FILES,
        /** The sources count as they are stored. */
        LAKE_ONLY
    }

    private final Workspace workspace;
    private final RunLog runLog;
    private final Reach reach;

    private final Map<TableName, TableState> expected = new HashMap<>();
    private final Map<TableName, Set<Slice>> frozen = new HashMap<>();

    /** For each expected table, what its readers would find if all that is written again came out the same. */
    private final Map<TableName, NavigableMap<Slice, Receipt>> atBest = new HashMap<>();

    DryRun(Workspace workspace, RunLog runLog, Reach reach) {
        this.reach = reach;
        this.workspace = workspace;
        this.runLog = runLog;
    }

    /** The stale slices that {@code freeze_after} leaves as they are. */
    public List<Slice> frozen(TableName table) {
        return List.copyOf(frozen.getOrDefault(table, Set.of()));
    }

    @Override
    public boolean isDue(Source source, PlanScope scope) {
        return reach == Reach.LANDING_FILES;
    }

    TableState state(TableName table) {
        return expected.containsKey(table)
                ? requireNonNull(expected.get(table))
                : workspace.catalog().snapshot(table).state();
    }

    @Override
    public Optional<Fork> offer(TableName table) {
        return workspace.catalog().overlay().flatMap(overlay -> overlay.aside(table));
    }

    @Override
    public void followProduction(TableName table) {
        List.of(table, table.rejects()).forEach(each -> expected.put(each, state(each)));
    }

    /** Expects the slices that an environment keeps, in the columns that it has them in. */
    private void adopt(TableName table, Optional<Offer> offer, List<Receipt> receipts) {
        if (!receipts.isEmpty()) {
            NavigableMap<Slice, Receipt> all = new TreeMap<>(state(table).receipts());
            receipts.forEach(receipt ->
                    all.put(receipt.slice(), receipt.committedAt(state(table).version() + 1)));
            offer.orElseThrow().history(all).ifPresent(whole -> all.put(Slice.WHOLE, whole.receipt()));
            expected.put(table, offer.orElseThrow().table().state().withReceipts(all));
        }
    }

    @Override
    public void load(SourcePlan plan, PlanScope scope, Optional<Offer> offer) {
        Source source = plan.source();
        source.feed()
                .ifPresent(feed -> runLog.warn(
                        "%s: what %s has that is new shows only in a run, and so does what that makes stale."
                                .formatted(source.name(), feed)));
        TableState before = state(source.name());
        Map<Slice, Receipt.Origin> written = new HashMap<>();
        List<Receipt> adopted = new ArrayList<>();
        for (SourcePlan.Load load : plan.loads()) {
            Optional<Receipt> kept = offer.flatMap(slices -> slices.receiptFor(load, plan, workspace.zone()));
            if (kept.isPresent()) {
                adopted.add(kept.get());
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
                    : new EventHours(hours.isEmpty() ? List.of(load.slice().start(workspace.zone())) : hours);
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
        expect(
                source,
                written,
                plan.settings(),
                plan.start() == SourcePlan.Start.REPLACE_TABLE ? before.slices() : plan.drops());
        adopt(source.name(), offer, adopted);
    }

    @Override
    public void build(ResolvedModel resolved, ModelPlan whole, PlanScope scope, Optional<Offer> offer) {
        List<Receipt> adopted = new ArrayList<>();
        List<ModelPlan.Build> others = new ArrayList<>();
        for (ModelPlan.Build planned : whole.builds()) {
            Optional<Receipt> before =
                    adopted.stream().skip(Math.max(0, adopted.size() - 1)).findFirst();
            ModelPlan.Build build = resolved.previous()
                    .filter(any -> before.isPresent() && others.isEmpty())
                    .map(previous -> planned.after(previous.stamp(planned.slice(), before, 0)))
                    .orElse(planned);
            Optional<Receipt> kept = offer.filter(any -> resolved.previous().isEmpty() || others.isEmpty())
                    .flatMap(slices -> slices.receiptFor(build));
            if (kept.isPresent()) {
                adopted.add(kept.get());
            } else if (scope.covers(build.slice(), resolved.zone())) {
                others.add(planned);
            }
        }
        build(resolved, whole.with(others));
        adopt(resolved.name(), offer, adopted);
    }

    private void build(ResolvedModel resolved, ModelPlan plan) {
        Model model = resolved.model();
        frozen.put(model.name(), plan.frozen().keySet());
        for (Input input : resolved.inputs()) {
            Window.Mode mode = resolved.mode(input);
            if (expected.containsKey(input.table())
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
        if (!resolved.kind().foldsSlices()) {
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
                    Slice.WHOLE,
                    ModelPlan.summary(
                            plan.builds().stream().map(ModelPlan.Build::reason).toList()),
                    plan.drops().isEmpty() && plan.builds().stream().allMatch(mayBeSpared));
            written.put(Slice.WHOLE, new Receipt.Computed("", List.of(), false));
        }
        expect(
                model,
                written,
                plan.settings(),
                plan.replaces() ? state(model.name()).slices() : plan.drops());
    }

    /** Says of a merge whether it computes only the changed keys, and if not, why. */
    private String how(ResolvedModel resolved, ModelPlan.Build build) {
        Optional<TableName> followed = resolved.model()
                .reads()
                .follows()
                .filter(any -> resolved.kind().materialization() == ModelKind.Materialization.MERGE);
        Optional<Receipt> stored = state(resolved.name()).receipt(Slice.WHOLE).filter(any -> build.continues());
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
        Map<TableName, InputTimeline> timelines = resolved.inputs().stream()
                .filter(input -> atBest.containsKey(input.table()))
                .collect(toMap(
                        Input::table,
                        input -> new InputTimeline(
                                input,
                                state(input.table()).withReceipts(requireNonNull(atBest.get(input.table()))),
                                Map.of(),
                                workspace.zone())));
        TableState own = state(resolved.name());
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
                                                                                        .content() + "/")))
                                                .isPresent())
                                .isPresent());
    }

    @Override
    public void expire(TableDefinition table, List<Slice> slices) {
        for (TableName name : List.of(table.name(), table.name().rejects())) {
            NavigableMap<Slice, Receipt> receipts = new TreeMap<>(state(name).receipts());
            slices.forEach(slice -> receipts.computeIfPresent(slice, (any, receipt) -> receipt.dropped()));
            expected.put(name, state(name).withReceipts(receipts));
        }
    }

    private void expect(
            TableDefinition definition,
            Map<Slice, Receipt.Origin> written,
            AppliedSettings settings,
            Collection<Slice> removed) {
        if (written.isEmpty() && removed.isEmpty()) {
            return;
        }
        Map<Slice, String> contents =
                written.keySet().stream().collect(toMap(slice -> slice, slice -> Digest.randomId()));
        for (TableName table : definition.quarantines()
                ? List.of(definition.name(), definition.name().rejects())
                : List.of(definition.name())) {
            TableState before = state(table);
            NavigableMap<Slice, Receipt> receipts = new TreeMap<>(before.receipts());
            removed.forEach(receipts::remove);
            written.forEach((slice, origin) -> receipts.put(
                    slice, new Receipt(slice, requireNonNull(contents.get(slice)), before.version() + 1, 1, origin)));
            expected.put(table, before.next(receipts, settings));
            NavigableMap<Slice, Receipt> best = new TreeMap<>(receipts);
            best.replaceAll((slice, receipt) ->
                    before.receipt(slice).filter(stored -> !stored.isDropped()).orElse(receipt));
            atBest.put(table, best);
        }
    }
}
