package dev.varve.run.context;

import static java.util.stream.Collectors.toMap;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.varve.catalog.Notes;
import dev.varve.catalog.Workspace;
import dev.varve.model.Blocker;
import dev.varve.schema.TableName;
import dev.varve.text.Json;
import dev.varve.time.Slice;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Predicate;

/**
 * The failed and blocked slices of each table. Failures are saved in the lake, so that {@code status} can show them, and so that a later run
 * which leaves a table out does not build on it. Safe for use by several threads.
 */
public final class Blockers {
    private static final String NOTE = "failures";

    /** @param message what went wrong, for a slice that failed itself and is not only blocked */
    private record Entry(Blocker blocker, Optional<String> message) {}

    private final Map<TableName, NavigableMap<Slice, Entry>> byTable = new TreeMap<>();

    private Blockers() {}

    /** Reads the failures that earlier runs have saved. */
    public static Blockers of(Workspace workspace) {
        Blockers blockers = new Blockers();
        for (JsonNode noted : workspace.notes().read(NOTE)) {
            TableName.tryParse(noted.path("table").asText())
                    .map(workspace.project()::renamed)
                    .filter(table -> workspace.project().definition(table).isPresent())
                    .ifPresent(table -> blockers.table(table)
                            .put(
                                    Slice.stored(noted.path("slice").asText()),
                                    new Entry(
                                            new Blocker(
                                                    Blocker.Cause.FAILED,
                                                    noted.path("why").asText()),
                                            Json.optional(noted, "message", text -> text))));
        }
        return blockers;
    }

    private NavigableMap<Slice, Entry> table(TableName table) {
        return byTable.computeIfAbsent(table, key -> new TreeMap<>());
    }

    /** Forgets what is about to be tried again. */
    public synchronized void clear(TableName table, Predicate<Slice> slices) {
        table(table).keySet().removeIf(slices);
    }

    public synchronized void fail(TableName table, Slice slice, String message) {
        table(table).put(slice, new Entry(Blocker.failed(table, slice), Optional.of(message)));
    }

    public synchronized void block(TableName table, Slice slice, Blocker blocker) {
        table(table).put(slice, new Entry(blocker, Optional.empty()));
    }

    /** Removes the messages of a table's failures, because they may quote an erased row. If a failure remains, the next run reports it again. */
    public synchronized void redact(TableName table) {
        table(table)
                .replaceAll((slice, entry) ->
                        new Entry(entry.blocker, entry.message.map(text -> "It failed. Run again to see why.")));
    }

    /** Returns what blocks the readers of a table. A rejects table is blocked with its owner. */
    public synchronized Map<Slice, Blocker> to(TableName table) {
        return table(table.owner()).entrySet().stream()
                .collect(toMap(Map.Entry::getKey, entry -> entry.getValue().blocker));
    }

    /** The slices that failed themselves, and why. */
    public synchronized SortedMap<Slice, String> failures(TableName table) {
        SortedMap<Slice, String> failures = new TreeMap<>();
        table(table).forEach((slice, entry) -> entry.message.ifPresent(message -> failures.put(slice, message)));
        return failures;
    }

    public synchronized List<Slice> blocked(TableName table) {
        return table(table).entrySet().stream()
                .filter(entry -> entry.getValue().message.isEmpty())
                .map(Map.Entry::getKey)
                .toList();
    }

    public synchronized void save(Notes notes) {
        ArrayNode noted = Json.array();
        byTable.forEach((table, slices) -> slices.forEach((slice, entry) -> {
            if (entry.blocker.cause() == Blocker.Cause.FAILED) {
                ObjectNode json = noted.addObject()
                        .put("table", table.toString())
                        .put("slice", slice.toString())
                        .put("why", entry.blocker.why());
                entry.message.ifPresent(message -> json.put("message", message));
            }
        }));
        notes.write(NOTE, noted);
    }
}
