package dev.varve.run;

import static java.util.stream.Collectors.toMap;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.varve.model.Obstacle;
import dev.varve.value.Json;
import dev.varve.value.Slice;
import dev.varve.value.TableName;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Predicate;

/**
 * The slices that cannot be read, by table. Failures are noted in the lake, so that a later run which leaves a table out
 * still does not build past them, and so that {@code status} can tell of them. Safe for use by several threads.
 */
public final class Obstacles {
    private static final String NOTE = "failures";

    /** @param message what went wrong, for a slice that failed itself and is not only blocked */
    private record Entry(Obstacle obstacle, Optional<String> message) {}

    private final Map<TableName, NavigableMap<Slice, Entry>> byTable = new TreeMap<>();

    private Obstacles() {}

    /** As the last runs left them. */
    public static Obstacles of(Workspace workspace) {
        Obstacles obstacles = new Obstacles();
        for (JsonNode noted : new Notes(workspace.storage(), Notes.Access.READ).read(NOTE)) {
            TableName.tryParse(noted.path("table").asText())
                    .filter(table -> workspace.project().definition(table).isPresent())
                    .ifPresent(table -> obstacles
                            .table(table)
                            .put(
                                    Slice.stored(noted.path("slice").asText()),
                                    new Entry(
                                            new Obstacle(
                                                    Obstacle.Cause.FAILED,
                                                    noted.path("why").asText()),
                                            Json.optional(noted, "message", text -> text))));
        }
        return obstacles;
    }

    private NavigableMap<Slice, Entry> table(TableName table) {
        return byTable.computeIfAbsent(table, key -> new TreeMap<>());
    }

    /** Forgets what is about to be tried again. */
    synchronized void clear(TableName table, Predicate<Slice> slices) {
        table(table).keySet().removeIf(slices);
    }

    synchronized void fail(TableName table, Slice slice, String message) {
        table(table).put(slice, new Entry(Obstacle.failed(table, slice), Optional.of(message)));
    }

    synchronized void block(TableName table, Slice slice, Obstacle obstacle) {
        table(table).put(slice, new Entry(obstacle, Optional.empty()));
    }

    /** An error may quote a row, so an erase takes the words away. The next run finds them again, if the failure stands. */
    synchronized void redact(TableName table) {
        table(table)
                .replaceAll((slice, entry) ->
                        new Entry(entry.obstacle, entry.message.map(text -> "It failed. Run again to see why.")));
    }

    /** What stands in the way of a table's readers. Its rejects share its fate. */
    public synchronized Map<Slice, Obstacle> to(TableName table) {
        return table(table.owner()).entrySet().stream()
                .collect(toMap(Map.Entry::getKey, entry -> entry.getValue().obstacle));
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

    synchronized void save(Notes notes) {
        ArrayNode noted = Json.array();
        byTable.forEach((table, slices) -> slices.forEach((slice, entry) -> {
            if (entry.obstacle.cause() == Obstacle.Cause.FAILED) {
                ObjectNode json = noted.addObject()
                        .put("table", table.toString())
                        .put("slice", slice.toString())
                        .put("why", entry.obstacle.why());
                entry.message.ifPresent(message -> json.put("message", message));
            }
        }));
        notes.write(NOTE, noted);
    }
}
