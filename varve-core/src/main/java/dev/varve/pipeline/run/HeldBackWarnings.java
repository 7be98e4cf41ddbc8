package dev.varve.pipeline.run;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.varve.lake.catalog.Notes;
import dev.varve.pipeline.plan.HeldChanges;
import dev.varve.pipeline.plan.ModelPlan;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.text.Json;
import dev.varve.shared.time.Slice;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.stream.Stream;

/** Tells once of each change that a close or {@code freeze_after} holds back. A note in the lake has what was told. */
record HeldBackWarnings(Notes notes) {
    List<String> of(TableName table, HeldChanges held) {
        if (held.pending().isEmpty() && held.frozen().isEmpty()) {
            return List.of();
        }
        String name = "held/" + table;
        ObjectNode told = notes.read(name) instanceof ObjectNode known ? known : Json.object();
        List<String> warnings = Stream.of(
                        tell(
                                held.pending(),
                                told,
                                (slices, why) ->
                                        "%s is closed, so a change is held back: %s. For the amounts, see: varve why %s --pending"
                                                .formatted(Slice.in(table, slices), why, table)),
                        tell(
                                held.frozen(),
                                told,
                                (slices, why) ->
                                        "%s is frozen, and is left stale: %s. For the amounts, see: varve why %s --pending"
                                                .formatted(Slice.in(table, slices), why, table)))
                .flatMap(Optional::stream)
                .toList();
        if (!warnings.isEmpty()) {
            notes.write(name, told);
        }
        return warnings;
    }

    private static Optional<String> tell(
            Map<Slice, HeldChanges.Change> changes, ObjectNode told, BiFunction<Set<Slice>, String, String> sentence) {
        Map<Slice, String> fresh = new TreeMap<>();
        changes.forEach((slice, change) -> {
            if (!change.news().isEmpty() && !told.path(slice.key()).asText().equals(change.news())) {
                told.put(slice.key(), change.news());
                fresh.put(slice, change.reason());
            }
        });
        return fresh.isEmpty()
                ? Optional.empty()
                : Optional.of(sentence.apply(fresh.keySet(), ModelPlan.summary(fresh.values())));
    }
}
