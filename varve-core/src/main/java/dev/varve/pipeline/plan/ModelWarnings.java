package dev.varve.pipeline.plan;

import static java.util.stream.Collectors.toSet;

import dev.varve.project.Model;
import dev.varve.project.model.BlockedSlices;
import dev.varve.project.model.Blocker;
import dev.varve.project.model.Input;
import dev.varve.project.model.Inputs;
import dev.varve.project.model.ResolvedModel;
import dev.varve.shared.receipt.TableState;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.text.Words;
import dev.varve.shared.time.Slice;
import dev.varve.shared.time.TimeSpan;
import dev.varve.shared.time.Window;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** The warnings that go with a model's plan. */
final class ModelWarnings {
    private static final int LONG_HISTORY = 10;
    private static final Duration LONG_SILENCE = Duration.ofDays(180);

    private final ModelState state;
    private final ResolvedModel resolved;
    private final TableState own;
    private final List<ModelPlan.Build> builds;

    ModelWarnings(ModelState state, List<ModelPlan.Build> builds) {
        this.state = state;
        this.resolved = state.resolved();
        this.own = state.table();
        this.builds = builds;
    }

    /** @param withoutInput the stale slices that are held because {@code keep} has dropped some of what they read */
    Stream<String> all(Set<Slice> withoutInput, BlockedSlices blocked) {
        boolean isExpected =
                state.scope().forces() || state.scope().mode() == PlanScope.Mode.MOSTLY_CACHED || state.replaced();
        return Stream.of(
                        ofLostInput(withoutInput).stream(),
                        ofHole(blocked.bySlice()).stream(),
                        ofEarlyReads().stream(),
                        ofThinnedWindows(state.inputs()),
                        ofNewSettings(state.inputs()).stream(),
                        ofLongSilence().stream(),
                        isExpected ? Stream.<String>empty() : ofLongRebuild().stream())
                .flatMap(some -> some);
    }

    private boolean isOptional(TableName input) {
        return resolved.model().reads().optional().contains(input);
    }

    String ofWaiting(TableName input) {
        return "%s waits for %s, which has nothing yet.%s"
                .formatted(
                        resolved.name(), input, isOptional(input) ? " To read it as empty, declare its columns." : "");
    }

    /** Warns that a model has no slices because none of its inputs has any. */
    Optional<String> ofNoSlices() {
        return resolved.queriedInputs().stream().anyMatch(Input::isSliced)
                ? Optional.empty()
                : Optional.of(
                        resolved.name()
                                + " has no slices, since none of its inputs has any. To keep a history of a file that is overwritten, give its source delivery: full. Or name some slices with --from and --to. With kind: table, there is no history.");
    }

    private Optional<String> ofLostInput(Set<Slice> slices) {
        return slices.isEmpty()
                ? Optional.empty()
                : Optional.of("%s %s %s as it is, because keep has dropped some of what it reads."
                        .formatted(
                                resolved.name(),
                                Slice.fold(slices),
                                state.scope().forces() ? "cannot be built again, and stays" : "is stale, but stays"));
    }

    /** Warns of a gap that opens between the stored slices and those that are built now. */
    private Optional<String> ofHole(Map<Slice, Blocker> blocked) {
        Optional<Slice> newest =
                own.slices().stream().filter(slice -> !slice.isWhole()).max(Comparator.naturalOrder());
        List<Slice> hole = blocked.entrySet().stream()
                .filter(entry -> entry.getValue().cause() == Blocker.Cause.INPUT_DROPPED
                        && newest.filter(slice -> slice.compareTo(entry.getKey()) < 0)
                                .isPresent())
                .map(Map.Entry::getKey)
                .toList();
        return hole.isEmpty() || builds.isEmpty()
                ? Optional.empty()
                : Optional.of("%s will never have %s, because keep dropped what it would read before it was built."
                        .formatted(resolved.name(), Slice.fold(hole)));
    }

    /** Warns of slices that are older than an input's first delivery. */
    private List<String> ofEarlyReads() {
        List<String> warnings = new ArrayList<>();
        for (Input input : resolved.inputs()) {
            List<Slice> early = builds.stream()
                    .filter(build -> build.origin().inputs().stream()
                            .anyMatch(stamp -> stamp.table().equals(input.table())
                                    && stamp.newest().isEmpty()
                                    && stamp.window().mode() == Window.Mode.AS_OF))
                    .map(ModelPlan.Build::slice)
                    .toList();
            if (!early.isEmpty() && !input.hasEvents() && !isOptional(input.table())) {
                warnings.add("%s %s reads %s as empty, since that begins later. Set start:, or list it under optional:."
                        .formatted(resolved.name(), Slice.fold(early), input.table()));
            }
        }
        return warnings;
    }

    /** Warns of a doubtful query or setting, in the first run that applies it. */
    private List<String> ofNewSettings(Inputs inputs) {
        Model model = resolved.model();
        List<String> warnings = new ArrayList<>();
        Optional<TimeSpan> freezeAfter = model.schedule().freezeAfter();
        if (freezeAfter.isPresent()
                && freezeAfter.get().isTooFineFor(model.grain())
                && !freezeAfter.equals(own.settings().freezeAfter())) {
            warnings.add(model.name() + ", freeze_after: " + freezeAfter.get().explainTooFine());
        }
        if (builds.isEmpty() || own.wasBuiltBy(resolved.recipe())) {
            return warnings;
        }
        warnings.addAll(new QueryWarnings(resolved, table -> inputs.of(table).schema()).all());
        return warnings;
    }

    /** Warns when a plan rebuilds most of a long history. */
    private Optional<String> ofLongRebuild() {
        boolean followsToday = resolved.model().reads().inputs().stream()
                .anyMatch(resolved.model().reads()::isLatest);
        Set<Slice> stored =
                own.slices().stream().filter(slice -> !slice.isWhole()).collect(toSet());
        List<String> reasons = builds.stream()
                .filter(build ->
                        stored.contains(build.slice()) && !build.provisional() && !(build.continues() && followsToday))
                .map(ModelPlan.Build::reason)
                .filter(reason -> !reason.equals(StaleReasons.NEW_DATE))
                .toList();
        if (reasons.size() < LONG_HISTORY || reasons.size() * 2 <= stored.size()) {
            return Optional.empty();
        }
        return Optional.of(
                "%s: %s of its %s are rebuilt because %s. freeze_after leaves old slices as they are, even when their inputs are corrected."
                        .formatted(
                                resolved.name(),
                                reasons.size(),
                                Words.count(stored.size(), "slice"),
                                ModelPlan.summary(reasons)));
    }

    /** A run that asks for closed slices in so many words is told why it does not get them. */
    Optional<String> ofForcedButClosed(Set<Slice> closed) {
        PlanScope scope = state.scope();
        return Optional.of(closed.stream()
                        .filter(slice -> state.stored(slice).isPresent() && scope.covers(slice, resolved.zone()))
                        .toList())
                .filter(slices ->
                        !slices.isEmpty() && (scope.forces() || !scope.pins().equals(PlanScope.Pins.UNCHANGED)))
                .map(slices ->
                        Slice.in(resolved.name(), slices) + " is closed, so it stays as it is. See varve reopen.");
    }

    /** Warns of many new slices in a row without an event, as one event with the wrong year brings about. */
    private Optional<String> ofLongSilence() {
        if (!resolved.kind().goesByEventTime() || resolved.inputs().stream().noneMatch(Input::hasEvents)) {
            return Optional.empty();
        }
        List<Slice> silent = new ArrayList<>();
        List<Slice> longest = List.of();
        for (ModelPlan.Build build : builds) {
            if (own.receipt(build.slice()).isEmpty()
                    && !build.origin().requested()
                    && build.origin().inputs().stream()
                            .allMatch(stamp -> stamp.window().mode() == Window.Mode.AS_OF
                                    || stamp.newest().isEmpty())) {
                silent.add(build.slice());
                longest = silent.size() > longest.size() ? silent : longest;
            } else {
                silent = new ArrayList<>();
            }
        }
        return Optional.of(longest)
                .filter(slices -> !slices.isEmpty()
                        && slices.get(0)
                                .start(resolved.zone())
                                .plus(LONG_SILENCE)
                                .isBefore(slices.get(slices.size() - 1).end(resolved.zone())))
                .map(slices ->
                        "%s has no events in %s. If an event's time is wrong, correct it, or reject it with expect. If not, sparse: true spares the empty slices."
                                .formatted(resolved.name(), Slice.fold(slices)));
    }

    /** Warns of new slices whose {@code read} reaches back to what {@code keep} had dropped before the model asked for it. */
    private Stream<String> ofThinnedWindows(Inputs inputs) {
        return inputs.timelines().stream().flatMap(timeline -> {
            TableName table = timeline.input().table();
            List<Slice> slices = builds.stream()
                    .filter(build -> build.origin().inputs().stream()
                            .anyMatch(stamp -> stamp.table().equals(table)
                                    && stamp.window().hasStart()
                                    && stamp.window().mode() != Window.Mode.BY
                                    && timeline.read(stamp.window()).touchesDropped()))
                    .map(ModelPlan.Build::slice)
                    .toList();
            return slices.stream()
                    .limit(1)
                    .map(any ->
                            "%s %s sees only a part of what it reads of %s, since keep has dropped the rest. If that makes it wrong, give the model a later start."
                                    .formatted(resolved.name(), Slice.fold(slices), table));
        });
    }
}
