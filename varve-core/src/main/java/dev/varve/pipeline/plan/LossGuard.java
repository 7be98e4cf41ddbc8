package dev.varve.pipeline.plan;

import static java.util.stream.Collectors.joining;

import dev.varve.shared.schema.TableName;
import dev.varve.shared.time.Slice;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;

/**
 * The one rule against losing history. Every slice that a plan would drop or replace passes through here, except for
 * what {@code keep} and {@code exclude} ask for. A slice that a run could build again may always go. One that no run could
 * bring back goes only with {@code --allow-loss}: if an edit is the cause, the table fails, and otherwise the slice stays. A closed slice never goes.
 */
final class LossGuard {

    private final TableName table;
    private final boolean allowsLoss;
    private final Map<Hold, List<Slice>> threatened = new EnumMap<>(Hold.class);
    private final Map<Hold, List<Slice>> held = new EnumMap<>(Hold.class);
    private final Set<String> edits = new LinkedHashSet<>();

    LossGuard(TableName table, PlanScope scope) {
        this.table = table;
        this.allowsLoss = scope.allowsLoss();
    }

    /**
     * Returns whether a slice's stored rows may go.
     *
     * @param edit the change to the project that makes them go, as a clause; nothing if only data has changed
     */
    boolean permits(Slice slice, Optional<Hold> hold, Supplier<Optional<String>> edit) {
        if (hold.isEmpty() || (allowsLoss && hold.get() != Hold.CLOSED)) {
            return true;
        }
        Optional<String> cause = edit.get();
        cause.ifPresent(edits::add);
        (cause.isPresent() ? threatened : held)
                .computeIfAbsent(hold.get(), why -> new ArrayList<>())
                .add(slice);
        return false;
    }

    /** Why the table fails, if it does. */
    Optional<String> refusal() {
        if (edits.isEmpty()) {
            return Optional.empty();
        }
        List<Slice> closed = threatened.getOrDefault(Hold.CLOSED, List.of());
        if (!closed.isEmpty()) {
            return Optional.of(
                    "It would lose the closed slices %s, because %s. Nothing was changed. Take the edit back, or first open those, and what they are built from: varve reopen %s %s"
                            .formatted(
                                    Slice.fold(closed),
                                    String.join(", and ", edits),
                                    Collections.min(closed).first().toLocalDate(),
                                    table));
        }
        return Optional.of(
                "It would lose rows that no run can bring back, because %s. At stake: %s. Nothing was changed. Take the edit back, or go ahead with: varve run %s --allow-loss"
                        .formatted(String.join(", and ", edits), describe(threatened), table));
    }

    /** Warns of the slices that stay, although the data no longer calls for them. */
    Optional<String> warning() {
        if (held.isEmpty()) {
            return Optional.empty();
        }
        return Optional.of(
                "%s keeps slices that its inputs no longer call for, since no run could bring them back: %s. To drop them: varve run %1$s --allow-loss"
                        .formatted(table, describe(held)));
    }

    private static String describe(Map<Hold, List<Slice>> slices) {
        return slices.entrySet().stream()
                .map(group -> "%s (%s)"
                        .formatted(
                                group.getValue().contains(Slice.WHOLE) ? "its rows" : Slice.fold(group.getValue()),
                                group.getKey().words()))
                .collect(joining("; "));
    }
}
