package dev.varve.pipeline.run;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import dev.varve.lake.table.TableSnapshot;
import dev.varve.lake.workspace.Workspace;
import dev.varve.pipeline.plan.PlanScope;
import dev.varve.pipeline.plan.Repairs;
import dev.varve.project.Model;
import dev.varve.project.Project;
import dev.varve.project.Selectors;
import dev.varve.project.TableDefinition;
import dev.varve.shared.error.UserError;
import dev.varve.shared.receipt.TableState;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.text.Words;
import dev.varve.shared.time.Grain;
import dev.varve.shared.time.Slice;
import java.time.Clock;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.Collections;
import java.util.EnumSet;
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
 * @param from as the usual calendar has it, like {@code to}. The project's own is not known until the run
 * @param date the run's date; today, if there is none
 * @param unpin whether to lift the pins of the slices in the range
 *
 */
public record RunSpec(
        List<String> selectors,
        Optional<Slice> from,
        Optional<Slice> to,
        Optional<LocalDate> date,
        PlanScope.Mode mode,
        int jobs,
        Map<TableName, Pin> pins,
        boolean unpin,
        Set<PlanScope.Consent> consents) {
    /** How far past the horizon a run may ask for slices. A date beyond is a typo, up to which every later run would build. */
    private static final int DAYS_AHEAD = 31;

    public static final RunSpec EVERYTHING = new RunSpec(
            List.of(),
            Optional.empty(),
            Optional.empty(),
            Optional.empty(),
            PlanScope.Mode.STALE,
            Runtime.getRuntime().availableProcessors(),
            Map.of(),
            false,
            Set.of());

    /** @param version the latest, if there is none */
    public record Pin(Slice slice, Optional<Long> version) {
        /** {@code SLICE}, {@code SLICE@VERSION}, or {@code @VERSION} for an input without slices. */
        public static Pin parse(String text) {
            Matcher parts = Pattern.compile("([^@]*)(?:@v?(\\d{1,18}))?").matcher(text);
            if (!parts.matches()) {
                throw new UserError(
                        Words.quote(text) + " is not a pin. Write a slice, and if you like a version: 2020-06-24@3.");
            }
            return new Pin(
                    parts.group(1).isEmpty() ? Slice.WHOLE : Slice.stored(parts.group(1)),
                    Optional.ofNullable(parts.group(2)).map(Long::valueOf));
        }
    }

    public RunSpec selecting(List<String> others) {
        return new RunSpec(List.copyOf(others), from, to, date, mode, jobs, pins, unpin, consents);
    }

    public RunSpec between(Optional<Slice> first, Optional<Slice> last) {
        return new RunSpec(selectors, first, last, date, mode, jobs, pins, unpin, consents);
    }

    public RunSpec on(LocalDate day) {
        return new RunSpec(selectors, from, to, Optional.of(day), mode, jobs, pins, unpin, consents);
    }

    public RunSpec with(PlanScope.Mode other) {
        return new RunSpec(selectors, from, to, date, other, jobs, pins, unpin, consents);
    }

    public RunSpec atATime(int slices) {
        if (slices < 1) {
            throw new UserError("The number of jobs must be at least 1.");
        }
        return new RunSpec(selectors, from, to, date, mode, slices, pins, unpin, consents);
    }

    public RunSpec pinning(TableName input, Pin pin) {
        Map<TableName, Pin> all = new HashMap<>(pins);
        all.put(input, pin);
        return new RunSpec(selectors, from, to, date, mode, jobs, Map.copyOf(all), unpin, consents);
    }

    public RunSpec unpinning() {
        return new RunSpec(selectors, from, to, date, mode, jobs, pins, true, consents);
    }

    public RunSpec consenting(PlanScope.Consent consent) {
        Set<PlanScope.Consent> all = EnumSet.of(consent);
        all.addAll(consents);
        return new RunSpec(selectors, from, to, date, mode, jobs, pins, unpin, all);
    }

    /** Returns the request for a watch's later runs, without force, pins and anything else that should happen only once. */
    public RunSpec again() {
        return new RunSpec(selectors, from, to, date, PlanScope.Mode.WATCH, jobs, Map.of(), false, Set.of());
    }

    LocalDate today(Clock clock, ZoneId zone) {
        return date.orElse(LocalDate.ofInstant(clock.instant(), zone));
    }

    /** Returns whether it asks only for what is new or stale, whatever the slice. */
    boolean isOrdinary() {
        return from.isEmpty()
                && to.isEmpty()
                && (mode == PlanScope.Mode.STALE || mode == PlanScope.Mode.WATCH)
                && pins.isEmpty()
                && !unpin
                && consents.isEmpty();
    }

    /** Gives the selected tables, and refuses what is wrong whatever the lake holds. */
    public Set<TableName> check(Project project) {
        if (from.isPresent()
                && to.isPresent()
                && !project.calendar()
                        .own(from.get())
                        .start(project.zone())
                        .isBefore(project.calendar().own(to.get()).end(project.zone()))) {
            throw new UserError("The range is empty: %s comes after %s.".formatted(from.get(), to.get()));
        }
        Set<TableName> selected = Selectors.select(project, selectors);
        checkPins(project.models().stream()
                .filter(model -> selected.contains(model.name()) && !model.isView())
                .toList());
        return selected;
    }

    /** The scope of each selected table, in the project's order. */
    Map<TableName, PlanScope> scopes(Workspace workspace) {
        Project project = workspace.project();
        if ((unpin || !pins.isEmpty()) && !workspace.catalog().isProduction()) {
            throw new UserError(
                    "Pins belong to production, and an environment follows them. Leave out --env, and unset VARVE_ENV.");
        }
        Set<TableName> selected = check(project);
        LocalDate today = date.orElse(workspace.today());
        LocalDate horizon = Collections.max(List.of(today, workspace.today()));
        Optional<Slice> end = to.map(project.calendar()::own).map(last -> upTo(horizon, last, project.zone()));
        if (end.filter(last -> last.first().toLocalDate().isAfter(horizon.plusDays(DAYS_AHEAD)))
                .isPresent()) {
            throw new UserError(
                    "%s is more than %s days after %s, and all slices up to it would be built and kept. Check the date. If it is meant, give it as --date too."
                            .formatted(to.get(), DAYS_AHEAD, horizon));
        }
        Map<TableName, PlanScope> scopes = new LinkedHashMap<>();
        for (TableDefinition definition : project.definitions().values()) {
            if (selected.contains(definition.name()) && !definition.isView()) {
                Map<TableName, PlanScope.Pin> own = pins.keySet().stream()
                        .filter(input -> definition instanceof Model model
                                && model.reads().inputs().contains(input))
                        .collect(toMap(input -> input, input -> resolve(workspace, input)));
                scopes.put(
                        definition.name(),
                        new PlanScope(
                                today,
                                horizon,
                                from.map(project.calendar()::own),
                                end,
                                mode,
                                consents,
                                new PlanScope.Pins(own, unpin),
                                Repairs.none()));
            }
        }
        return scopes;
    }

    /** A week, a quarter or a year that is still going on is asked for up to today, or tables of days would get all the rest of it. */
    private static Slice upTo(LocalDate horizon, Slice last, ZoneId zone) {
        Slice today = Slice.of(horizon);
        return last.grain().unit().followsCalendar() && last.overlaps(today, zone) ? today : last;
    }

    private void checkPins(List<Model> models) {
        if (pins.isEmpty() && !unpin) {
            return;
        }
        if (selectors.stream().allMatch(selector -> selector.startsWith(Selectors.excluding("")))
                || (!unpin
                        && (from.isEmpty() || to.isEmpty())
                        && models.stream().anyMatch(model -> model.grain() != Grain.WHOLE))) {
            throw new UserError(
                    "A pin belongs to a model's slice. Name both, as in: varve run silver.staff --slice 2020-06-25 --pin bronze.employees=2020-06-24");
        }
        Set<TableName> inputs = models.stream()
                .flatMap(model -> model.reads().inputs().stream())
                .collect(toSet());
        pins.keySet().stream()
                .filter(input -> !inputs.contains(input))
                .findFirst()
                .ifPresent(input -> {
                    throw new UserError("No selected model reads " + input + ", so it cannot be pinned."
                            + Words.suggestOrList(input, inputs));
                });
    }

    private PlanScope.Pin resolve(Workspace workspace, TableName input) {
        Pin pin = requireNonNull(pins.get(input));
        TableSnapshot latest = workspace.tables().stored(input);
        if (pin.version.filter(version -> version > latest.version()).isPresent()) {
            throw new UserError("%s has no version %s. Its latest is %s; see varve history %s."
                    .formatted(input, pin.version.get(), latest.version(), input));
        }
        TableState state = workspace
                .catalog()
                .snapshot(input, pin.version.orElse(latest.version()))
                .state();
        Slice slice = state.find(pin.slice);
        if (!slice.isWhole()
                && (workspace.project().grainOf(input) == Grain.WHOLE
                        || !state.slices().contains(slice))) {
            throw new UserError(
                    workspace.project().grainOf(input) == Grain.WHOLE
                            ? "%s has no slices. Pin a version of it: --pin %s=@%s"
                                    .formatted(input, input, state.version())
                            : "%s has no slice %s at version %s. It has %s."
                                    .formatted(input, pin.slice, state.version(), Slice.fold(state.slices())));
        }
        return new PlanScope.Pin(slice, state);
    }
}
