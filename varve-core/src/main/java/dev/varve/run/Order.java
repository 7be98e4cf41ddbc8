package dev.varve.run;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import dev.varve.plan.Scope;
import dev.varve.project.Definition;
import dev.varve.project.Model;
import dev.varve.project.Project;
import dev.varve.project.Selectors;
import dev.varve.table.TableSnapshot;
import dev.varve.value.Grain;
import dev.varve.value.Mistake;
import dev.varve.value.Slice;
import dev.varve.value.TableName;
import dev.varve.value.TableState;
import dev.varve.value.Words;
import java.time.LocalDate;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * What a run is asked to do.
 *
 * @param date the run's date; today, if there is none
 * @param unpin whether to lift the pins of the slices in the range
 * @param allowLoss whether slices may go that no run could bring back
 */
public record Order(
        List<String> selectors,
        Optional<Slice> from,
        Optional<Slice> to,
        Optional<LocalDate> date,
        Scope.Effort effort,
        int jobs,
        Map<TableName, Pin> pins,
        boolean unpin,
        boolean allowLoss) {
    public static final Order EVERYTHING = new Order(
            List.of(),
            Optional.empty(),
            Optional.empty(),
            Optional.empty(),
            Scope.Effort.STALE,
            Runtime.getRuntime().availableProcessors(),
            Map.of(),
            false,
            false);

    /** @param version the latest, if there is none */
    public record Pin(Slice slice, Optional<Long> version) {
        /** {@code SLICE}, {@code SLICE@VERSION}, or {@code @VERSION} for an input without slices. */
        public static Pin parse(String text) {
            Matcher parts = Pattern.compile("([^@]*)(?:@v?(\\d{1,18}))?").matcher(text);
            if (!parts.matches()) {
                throw new Mistake(
                        Words.quote(text) + " is not a pin. Write a slice, and if you like a version: 2020-06-24@3.");
            }
            return new Pin(
                    parts.group(1).isEmpty() ? Slice.WHOLE : Slice.stored(parts.group(1)),
                    Optional.ofNullable(parts.group(2)).map(Long::valueOf));
        }
    }

    public Order selecting(List<String> others) {
        return new Order(List.copyOf(others), from, to, date, effort, jobs, pins, unpin, allowLoss);
    }

    public Order between(Optional<Slice> first, Optional<Slice> last) {
        return new Order(selectors, first, last, date, effort, jobs, pins, unpin, allowLoss);
    }

    public Order on(LocalDate day) {
        return new Order(selectors, from, to, Optional.of(day), effort, jobs, pins, unpin, allowLoss);
    }

    public Order with(Scope.Effort other) {
        return new Order(selectors, from, to, date, other, jobs, pins, unpin, allowLoss);
    }

    public Order atATime(int slices) {
        if (slices < 1) {
            throw new Mistake("The number of jobs must be at least 1.");
        }
        return new Order(selectors, from, to, date, effort, slices, pins, unpin, allowLoss);
    }

    public Order pinning(TableName input, Pin pin) {
        Map<TableName, Pin> all = new HashMap<>(pins);
        all.put(input, pin);
        return new Order(selectors, from, to, date, effort, jobs, Map.copyOf(all), unpin, allowLoss);
    }

    public Order unpinning() {
        return new Order(selectors, from, to, date, effort, jobs, pins, true, allowLoss);
    }

    public Order allowingLoss() {
        return new Order(selectors, from, to, date, effort, jobs, pins, unpin, true);
    }

    /** For a watch's later runs, without what should happen only once. */
    public Order again() {
        return new Order(selectors, from, to, date, Scope.Effort.WATCH, jobs, Map.of(), false, false);
    }

    /** Refuses what is wrong whatever the lake holds. */
    public void check(Project project) {
        if (from.isPresent()
                && to.isPresent()
                && !from.get().start(project.zone()).isBefore(to.get().end(project.zone()))) {
            throw new Mistake("The range is empty: %s comes after %s.".formatted(from.get(), to.get()));
        }
        Set<TableName> selected = Selectors.select(project, selectors);
        checkPins(project.models().stream()
                .filter(model -> selected.contains(model.name()) && !model.isView())
                .toList());
    }

    /** The scope of each selected table, in the project's order. */
    Map<TableName, Scope> scopes(Workspace workspace) {
        Project project = workspace.project();
        check(project);
        Set<TableName> selected = Selectors.select(project, selectors);
        LocalDate today = date.orElse(workspace.today());
        LocalDate horizon = Collections.max(List.of(today, workspace.today()));
        Map<TableName, Scope> scopes = new LinkedHashMap<>();
        for (Definition definition : project.definitions().values()) {
            if (selected.contains(definition.name()) && !(definition instanceof Model view && view.isView())) {
                Map<TableName, Scope.Pin> own = pins.keySet().stream()
                        .filter(input -> definition instanceof Model model
                                && model.reads().inputs().contains(input))
                        .collect(toMap(input -> input, input -> resolve(workspace, input)));
                scopes.put(
                        definition.name(),
                        new Scope(
                                today,
                                horizon,
                                from,
                                to,
                                effort,
                                allowLoss,
                                new Scope.Pins(own, unpin, Set.of()),
                                Set.of()));
            }
        }
        return scopes;
    }

    private void checkPins(List<Model> models) {
        if (pins.isEmpty() && !unpin) {
            return;
        }
        if (selectors.isEmpty()
                || (!unpin
                        && (from.isEmpty() || to.isEmpty())
                        && models.stream().anyMatch(model -> model.grain() != Grain.WHOLE))) {
            throw new Mistake(
                    "A pin belongs to a model's slice. Name both, as in: varve run silver.staff --slice 2020-06-25 --pin bronze.employees=2020-06-24");
        }
        Set<TableName> inputs = models.stream()
                .flatMap(model -> model.reads().inputs().stream())
                .collect(toSet());
        pins.keySet().stream()
                .filter(input -> !inputs.contains(input))
                .findFirst()
                .ifPresent(input -> {
                    throw new Mistake("No selected model reads " + input + ", so it cannot be pinned."
                            + Words.suggest(input, inputs));
                });
    }

    private Scope.Pin resolve(Workspace workspace, TableName input) {
        Pin pin = requireNonNull(pins.get(input));
        TableSnapshot latest = workspace.stored(input);
        if (pin.version.filter(version -> version > latest.version()).isPresent()) {
            throw new Mistake("%s has no version %s. Its latest is %s; see varve history %s."
                    .formatted(input, pin.version.get(), latest.version(), input));
        }
        TableState state = workspace
                .lake()
                .snapshot(input, pin.version.orElse(latest.version()))
                .state();
        if (!pin.slice.isWhole()
                && (workspace.project().grainOf(input) == Grain.WHOLE
                        || !state.slices().contains(pin.slice))) {
            throw new Mistake(
                    workspace.project().grainOf(input) == Grain.WHOLE
                            ? "%s has no slices. Pin a version of it: --pin %s=@%s"
                                    .formatted(input, input, state.version())
                            : "%s has no slice %s at version %s. It has %s."
                                    .formatted(input, pin.slice, state.version(), Slice.fold(state.slices())));
        }
        return new Scope.Pin(pin.slice, state);
    }
}
