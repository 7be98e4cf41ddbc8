package dev.varve.pipeline.plan;

import dev.varve.project.model.Input;
import dev.varve.project.model.InputTimeline;
import dev.varve.project.model.Inputs;
import dev.varve.project.model.ResolvedModel;
import dev.varve.shared.receipt.AppliedSettings;
import dev.varve.shared.receipt.Receipt;
import dev.varve.shared.receipt.TableState;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.time.Slice;
import java.time.Instant;
import java.time.ZoneId;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * How far each table has really been delivered. {@code keep} and {@code freeze_after} count back from there. So a date in the future, a slice
 * that {@code --to} asked for, or an edit here or upstream does not make the real slices old.
 */
public final class DeliveryHorizon {
    private final Upstream upstream;
    private final Instant horizon;
    private final Map<TableName, Instant> known = new HashMap<>();
    private final Map<TableName, Instant> edits = new HashMap<>();

    public DeliveryHorizon(Upstream upstream, Instant horizon) {
        this.upstream = upstream;
        this.horizon = horizon;
    }

    /** Returns the instant before which a slice must begin to count as delivered. */
    public Instant of(TableName table) {
        Instant reach = known.get(table);
        if (reach == null) {
            reach = upstream.resolved(table)
                    .map(model -> of(model, upstream.inputs(model)))
                    .orElseGet(() -> earlier(horizon, editedAt(table)));
            known.put(table, reach);
        }
        return reach;
    }

    Instant of(ResolvedModel resolved, Inputs all) {
        Inputs inputs = all.rangingOver(resolved.model());
        // Without a sliced input, every slice is one that a run asked for, and only the horizon can tell a wrong date.
        if (inputs.groups().isEmpty() && resolved.queriedInputs().stream().noneMatch(Input::isSliced)) {
            return earlier(horizon, editedAt(resolved.name()));
        }
        List<InputTimeline> delivered = inputs.timelines().stream()
                .map(timeline -> timeline.input().isSliced()
                        ? timeline.before(of(timeline.input().table()))
                        : timeline)
                .toList();
        Instant end = resolved.kind()
                .range(new Inputs(delivered, inputs.groups()))
                .map(range -> range.last().end(resolved.zone()))
                .orElse(Instant.MIN);
        return earlier(earlier(end, horizon), editedAt(resolved.name()));
    }

    /** The instant from which slices may stem from an edit of this table or of any before it. */
    private Instant earliestEdit(TableName table) {
        Instant edit = edits.get(table);
        if (edit == null) {
            edit = upstream.resolved(table).stream()
                    .flatMap(model -> model.queriedInputs().stream())
                    .filter(Input::isSliced)
                    .map(input -> earliestEdit(input.table()))
                    .reduce(editedAt(table), DeliveryHorizon::earlier);
            edits.put(table, edit);
        }
        return edit;
    }

    boolean followsAnEdit(TableName table) {
        return !earliestEdit(table).equals(Instant.MAX);
    }

    /** Returns the slice that {@code freeze_after} counts back from. A stored slice outside the range counts too, unless {@code --to} or an edit made it. */
    Optional<Slice> newestDelivered(ModelState state, ModelRange range) {
        ZoneId zone = state.zone();
        Instant delivered = of(state.resolved(), state.inputs());
        List<Receipt> past = state.table().receipts().descendingMap().values().stream()
                .filter(receipt -> !receipt.slice().isWhole()
                        && receipt.slice().start(zone).isBefore(horizon))
                .toList();
        return past.stream()
                .filter(receipt -> (state.replaced() || !range.contains(receipt))
                        ? (!receipt.wasRequested()
                                && receipt.slice()
                                        .start(zone)
                                        .isBefore(earliestEdit(state.model().name())))
                        : receipt.slice().start(zone).isBefore(delivered))
                .findFirst()
                .or(() -> past.stream().findFirst())
                .map(Receipt::slice);
    }

    /**
     * Returns the {@link AppliedSettings#editedAt} to store after these builds. An edit may be to the recipe, to an input, or to a setting such as
     * {@code start}, which shows as an older slice that reads nothing new.
     */
    Optional<Instant> editedAtAfter(ModelState state, List<ModelPlan.Build> builds, SliceHistory history) {
        List<ModelPlan.Build> added = builds.stream()
                .filter(build -> !state.receipts().containsKey(build.slice())
                        && !build.slice().isWhole())
                .toList();
        return editedAtAfter(
                state.table(),
                added.stream().map(ModelPlan.Build::slice).toList(),
                newest -> history.editsSince(newest).isPresent() || hasOlderSlicesByEdit(state, added, newest),
                state.zone());
    }

    private boolean hasOlderSlicesByEdit(ModelState state, List<ModelPlan.Build> added, Receipt newest) {
        List<ModelPlan.Build> older = added.stream()
                .filter(build -> build.slice().compareTo(newest.slice()) < 0
                        && build.slice()
                                .start(state.zone())
                                .isBefore(of(state.model().name())))
                .toList();
        return !older.isEmpty()
                && (state.resolved().inputs().stream().map(Input::table).anyMatch(this::followsAnEdit)
                        || older.stream()
                                .flatMap(build -> build.origin().inputs().stream())
                                .allMatch(now -> newest.input(now.table())
                                        .filter(old -> now.newestVersion() <= old.tableVersion())
                                        .isPresent()));
    }

    private Instant editedAt(TableName table) {
        return upstream.state(table.owner()).settings().editedAt().orElse(Instant.MAX);
    }

    private static Instant earlier(Instant one, Instant other) {
        return one.isBefore(other) ? one : other;
    }

    /**
     * Returns the {@link AppliedSettings#editedAt} to store after a plan has added slices to a table.
     *
     * @param isByEdit whether an edit, and no delivery, may have brought one of them, given the newest stored slice
     */
    static Optional<Instant> editedAtAfter(
            TableState table, List<Slice> added, Predicate<Receipt> isByEdit, ZoneId zone) {
        Optional<Instant> remembered = table.settings().editedAt();
        Optional<Slice> newest =
                table.slices().stream().filter(slice -> !slice.isWhole()).max(Comparator.naturalOrder());
        if (newest.isEmpty() || added.isEmpty()) {
            return remembered;
        }
        Instant end = newest.get().end(zone);
        if (isByEdit.test(table.receipt(newest.get()).orElseThrow())) {
            return Optional.of(remembered.orElse(end));
        }
        return added.stream().anyMatch(slice -> !slice.start(zone).isBefore(end)) ? Optional.empty() : remembered;
    }
}
