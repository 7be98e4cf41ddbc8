package dev.varve.run;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import dev.varve.model.Blueprint;
import dev.varve.model.Input;
import dev.varve.plan.ModelPlan;
import dev.varve.plan.Scope;
import dev.varve.plan.SourcePlan;
import dev.varve.project.Definition;
import dev.varve.project.Model;
import dev.varve.project.Mount;
import dev.varve.project.Source;
import dev.varve.value.AppliedSettings;
import dev.varve.value.Digest;
import dev.varve.value.Failure;
import dev.varve.value.Grain;
import dev.varve.value.Hours;
import dev.varve.value.LoadedFile;
import dev.varve.value.Receipt;
import dev.varve.value.Slice;
import dev.varve.value.TableName;
import dev.varve.value.TableState;
import dev.varve.value.Window;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Says what a run would do, by planning each table against what its inputs would become. It writes nothing, and takes no lock. */
public final class Forecast {
    private final Workspace workspace;
    private final Journal journal;
    private final Obstacles obstacles;
    private final Map<TableName, TableState> expected = new HashMap<>();
    private final Map<TableName, Set<Slice>> frozen = new HashMap<>();
    private final Planning planning;

    private Forecast(Workspace workspace, Journal journal) {
        this.workspace = workspace;
        this.journal = journal;
        this.obstacles = Obstacles.of(workspace);
        this.planning =
                new Planning(workspace, this::state, obstacles, new Notes(workspace.storage(), Notes.Access.READ));
    }

    public static Forecast of(Workspace workspace, Order order, Journal journal) {
        Map<TableName, Failure> unreadable = workspace.check();
        Map<TableName, Scope> scopes = order.scopes(workspace);
        journal.orderBy(scopes.keySet());
        Forecast forecast = new Forecast(workspace, journal);
        workspace.project().withInputs(scopes.keySet()).stream()
                .filter(unreadable::containsKey)
                .forEach(table -> forecast.fail(table, requireNonNull(unreadable.get(table))));
        scopes.keySet().removeAll(unreadable.keySet());
        scopes.forEach((table, scope) -> forecast.attempt(table, definition -> forecast.foresee(definition, scope)));
        scopes.forEach((table, scope) -> forecast.attempt(
                table,
                definition -> new Keeper(forecast.planning, scope)
                        .droppable(definition)
                        .forEach(slice -> journal.add(Journal.Outcome.DROPPED, table, slice, Keeper.REASON))));
        return forecast;
    }

    /** The stale slices that {@code freeze_after} leaves as they are. */
    public List<Slice> frozen(TableName table) {
        return List.copyOf(frozen.getOrDefault(table, Set.of()));
    }

    private TableState state(TableName table) {
        return expected.containsKey(table)
                ? requireNonNull(expected.get(table))
                : workspace.lake().snapshot(table).state();
    }

    private void attempt(TableName table, Consumer<Definition> work) {
        try {
            work.accept(workspace.project().definition(table).orElseThrow());
        } catch (RuntimeException | StackOverflowError e) {
            fail(table, Failure.of(e));
        }
    }

    private void fail(TableName table, Failure failure) {
        obstacles.fail(table.owner(), Slice.WHOLE, Failure.messageOf(failure));
        journal.add(Journal.Outcome.FAILED, table, Slice.WHOLE, Failure.messageOf(failure));
    }

    private void foresee(Definition definition, Scope scope) {
        obstacles.clear(
                definition.name(), slice -> definition instanceof Source || scope.covers(slice, workspace.zone()));
        if (definition instanceof Source source) {
            foresee(source, planning.plan(source, scope));
            source.feed()
                    .ifPresent(feed -> journal.warn(
                            "%s: what %s has that is new shows only in a run, and so does what that makes stale."
                                    .formatted(source.name(), feed)));
        } else if (definition instanceof Mount) {
            workspace.stored(definition.name());
        } else if (definition instanceof Model model) {
            foresee(Blueprint.of(workspace.project(), model), scope);
        }
    }

    private void foresee(Source source, SourcePlan plan) {
        Runner.heed(plan.warnings(), plan.refusal(), journal);
        TableState before = state(source.name());
        Map<Slice, Receipt.Origin> written = new HashMap<>();
        for (SourcePlan.Load load : plan.loads()) {
            journal.add(Journal.Outcome.LOADED, source.name(), load.slice(), load.reason());
            // Until a file is read, the best guess is that its events lie where they did, or else in its own slice.
            List<Instant> hours = before.receipt(load.slice()).stream()
                    .flatMap(receipt -> receipt.files().stream())
                    .filter(file -> !load.kept().contains(file))
                    .flatMap(file -> file.eventHours().starts().stream())
                    .toList();
            Hours guess = source.eventTime().isEmpty()
                    ? Hours.NONE
                    : new Hours(hours.isEmpty() ? List.of(load.slice().start(workspace.zone())) : hours);
            written.put(
                    load.slice(),
                    new Receipt.Delivered(
                            "",
                            Stream.concat(
                                            load.kept().stream(),
                                            load.read().stream()
                                                    .map(file -> new LoadedFile(file, Digest.fresh(), 1, 0, guess)))
                                    .toList()));
        }
        plan.drops().forEach(slice -> journal.add(Journal.Outcome.DROPPED, source.name(), slice, SourcePlan.WITHDRAWN));
        expect(
                source,
                written,
                plan.settings(),
                plan.start() == SourcePlan.Start.EMPTY ? before.slices() : plan.drops());
    }

    private void foresee(Blueprint blueprint, Scope scope) {
        Model model = blueprint.model();
        ModelPlan plan = planning.plan(blueprint, scope);
        Runner.heed(plan.warnings(), plan.refusal(), journal);
        Runner.noteBlocked(model, plan, obstacles, journal);
        frozen.put(model.name(), plan.frozen().keySet());
        for (Input input : blueprint.inputs()) {
            Window.Mode mode = blueprint.mode(input);
            if (expected.containsKey(input.table())
                    && model.grain() != Grain.WHOLE
                    && (mode == Window.Mode.BY
                            || (input.nature() == Input.Nature.EVENTS && mode != Window.Mode.STORED))) {
                journal.warn(
                        "Which slices of %s are built depends on rows of %s that are not loaded yet, so the run may differ from this plan."
                                .formatted(model.name(), input.table()));
            }
        }
        Map<Slice, Receipt.Origin> written =
                new HashMap<>(plan.builds().stream().collect(toMap(ModelPlan.Build::slice, ModelPlan.Build::origin)));
        plan.builds().forEach(build -> journal.fallbacks(blueprint, build));
        if (model.kind() != Model.Kind.SCD2) {
            plan.builds()
                    .forEach(build -> journal.add(Journal.Outcome.BUILT, model.name(), build.slice(), build.reason()));
            plan.drops()
                    .forEach(
                            slice -> journal.add(Journal.Outcome.DROPPED, model.name(), slice, ModelPlan.OUT_OF_RANGE));
        } else if (!plan.builds().isEmpty() || !plan.drops().isEmpty()) {
            journal.add(
                    Journal.Outcome.BUILT,
                    model.name(),
                    Slice.WHOLE,
                    ModelPlan.summary(
                            plan.builds().stream().map(ModelPlan.Build::reason).toList()));
            written.put(Slice.WHOLE, new Receipt.Computed("", List.of(), false));
        }
        expect(
                model,
                written,
                plan.settings(),
                plan.replaces() ? state(model.name()).slices() : plan.drops());
    }

    private void expect(
            Definition definition,
            Map<Slice, Receipt.Origin> written,
            AppliedSettings settings,
            Collection<Slice> removed) {
        if (written.isEmpty() && removed.isEmpty()) {
            return;
        }
        Map<Slice, String> contents = written.keySet().stream().collect(toMap(slice -> slice, slice -> Digest.fresh()));
        for (TableName table : definition.quarantines()
                ? List.of(definition.name(), definition.name().rejects())
                : List.of(definition.name())) {
            TableState before = state(table);
            NavigableMap<Slice, Receipt> receipts = new TreeMap<>(before.receipts());
            removed.forEach(receipts::remove);
            written.forEach((slice, origin) -> receipts.put(
                    slice, new Receipt(slice, requireNonNull(contents.get(slice)), before.version() + 1, 1, origin)));
            expected.put(table, before.next(receipts, settings));
        }
    }
}
