package dev.varve.plan;

import dev.varve.model.Blueprint;
import dev.varve.model.Input;
import dev.varve.model.Inputs;
import dev.varve.model.Timeline;
import dev.varve.value.Receipt;
import dev.varve.value.Slice;
import dev.varve.value.TableName;
import dev.varve.value.TableState;
import java.time.Instant;
import java.time.ZoneId;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * How far real deliveries carry a table. {@code keep} and {@code freeze_after} count back from there, so that the real slices
 * do not grow old by a date in the future, by a slice that {@code --to} asked for, or by an edit, here or upstream.
 */
public final class Reach {
    private final Upstream upstream;
    private final Instant horizon;
    private final Map<TableName, Instant> known = new HashMap<>();
    private final Map<TableName, Instant> edits = new HashMap<>();

    public Reach(Upstream upstream, Instant horizon) {
        this.upstream = upstream;
        this.horizon = horizon;
    }

    /** The slices that begin before this instant count. */
    public Instant of(TableName table) {
        Instant reach = known.get(table);
        if (reach == null) {
            reach = upstream.blueprint(table)
                    .map(model -> of(model, upstream.inputs(model)))
                    .orElseGet(() -> earlier(horizon, editedAt(table)));
            known.put(table, reach);
        }
        return reach;
    }

    Instant of(Blueprint blueprint, Inputs inputs) {
        // Without a sliced input, every slice is one that a run asked for, and only the horizon can tell a wrong date.
        if (inputs.groups().isEmpty() && blueprint.inputs().stream().noneMatch(Input::isSliced)) {
            return earlier(horizon, editedAt(blueprint.name()));
        }
        List<Timeline> delivered = inputs.timelines().stream()
                .map(timeline -> timeline.input().isSliced()
                        ? timeline.before(of(timeline.input().table()))
                        : timeline)
                .toList();
        Instant end = blueprint
                .kind()
                .range(new Inputs(delivered, inputs.groups()))
                .map(range -> range.last().end(blueprint.zone()))
                .orElse(Instant.MIN);
        return earlier(earlier(end, horizon), editedAt(blueprint.name()));
    }

    /** The instant from which slices may stem from an edit of this table or of any before it. */
    Instant earliestEdit(TableName table) {
        Instant edit = edits.get(table);
        if (edit == null) {
            edit = upstream.blueprint(table).stream()
                    .flatMap(model -> model.inputs().stream())
                    .filter(Input::isSliced)
                    .map(input -> earliestEdit(input.table()))
                    .reduce(editedAt(table), Reach::earlier);
            edits.put(table, edit);
        }
        return edit;
    }

    private Instant editedAt(TableName table) {
        return upstream.state(table.owner()).settings().editedAt().orElse(Instant.MAX);
    }

    private static Instant earlier(Instant one, Instant other) {
        return one.isBefore(other) ? one : other;
    }

    /**
     * What a table is to remember as {@link AppliedSettings#editedAt} once a plan has given it new slices.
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
