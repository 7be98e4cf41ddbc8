package dev.varve.pipeline.execution;

import static java.util.stream.Collectors.toMap;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.varve.lake.catalog.Catalog;
import dev.varve.lake.catalog.Notes;
import dev.varve.project.Project;
import dev.varve.project.model.BlockedSlices;
import dev.varve.project.model.Blocker;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.text.Json;
import dev.varve.shared.time.Slice;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;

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

    /** Reads the failures that earlier runs have saved, and what they still block. */
    public static Blockers of(Project project, Catalog catalog, Notes notes) {
        Blockers blockers = new Blockers();
        for (JsonNode noted : notes.read(NOTE)) {
            TableName.tryParse(noted.path("table").asText())
                    .map(project::renamed)
                    .filter(table -> project.definition(table).isPresent())
                    .ifPresent(table -> blockers.table(table)
                            .put(
                                    Slice.stored(noted.path("slice").asText()),
                                    new Entry(
                                            new Blocker(
                                                    Blocker.Cause.FAILED,
                                                    noted.path("why").asText()),
                                            Json.optional(noted, "message", text -> text))));
        }
        blockers.forgetMendedCauses(project, catalog);
        return blockers;
    }

    /** Returns the tables for which earlier runs have saved a failure. */
    public static Set<TableName> tablesIn(Notes notes) {
        return Json.list(
                        notes.read(NOTE),
                        noted -> TableName.tryParse(noted.path("table").asText()))
                .stream()
                .flatMap(Optional::stream)
                .collect(Collectors.toSet());
    }

    /** Frees the slices whose cause has been mended by a run that left them out. */
    private void forgetMendedCauses(Project project, Catalog catalog) {
        Set<String> standing = byTable.values().stream()
                .flatMap(slices -> slices.values().stream())
                .filter(entry -> entry.message.isPresent())
                .map(entry -> entry.blocker.why())
                .collect(Collectors.toSet());
        Map<String, Boolean> mended = new HashMap<>();
        for (NavigableMap<Slice, Entry> slices : List.copyOf(byTable.values())) {
            slices.values()
                    .removeIf(entry -> !standing.contains(entry.blocker.why())
                            && mended.computeIfAbsent(
                                    entry.blocker.why(), why -> isMended(entry.blocker, project, catalog)));
        }
    }

    /** A cause that is no slice's own failure stands while its table is damaged, or while that table or one of its inputs has a failure. */
    private boolean isMended(Blocker blocker, Project project, Catalog catalog) {
        return blocker.table()
                .filter(table -> project.definition(table.owner()).isPresent())
                .map(table -> blocker.equals(Blocker.failed(table, Slice.WHOLE))
                        ? catalog.isReadable(table) && catalog.damage(table).isEmpty()
                        : blocker.namesSlice()
                                || project.withInputs(Set.of(table.owner())).stream()
                                        .allMatch(input -> failures(input).isEmpty()))
                .orElse(true);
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

    /** Notes that a table has failed as a whole, whichever slices it has. */
    public void failTable(TableName table, String message) {
        fail(table, Slice.WHOLE, message);
    }

    public void block(TableName table, BlockedSlices blocked) {
        blocked.ofTable().ifPresent(blocker -> block(table, Slice.WHOLE, blocker));
        blocked.bySlice().forEach((slice, blocker) -> block(table, slice, blocker));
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
    public synchronized BlockedSlices to(TableName table) {
        return BlockedSlices.of(table(table.owner()).entrySet().stream()
                .collect(toMap(Map.Entry::getKey, entry -> entry.getValue().blocker)));
    }

    /** The slices that failed themselves, and why. */
    public synchronized SortedMap<Slice, String> failures(TableName table) {
        SortedMap<Slice, String> failures = new TreeMap<>();
        table(table).forEach((slice, entry) -> entry.message.ifPresent(message -> failures.put(slice, message)));
        return failures;
    }

    /** The slices that only wait for others, and for which. */
    public synchronized SortedMap<Slice, String> blocked(TableName table) {
        SortedMap<Slice, String> blocked = new TreeMap<>();
        table(table).forEach((slice, entry) -> {
            if (entry.message.isEmpty()) {
                blocked.put(slice, entry.blocker.why());
            }
        });
        return blocked;
    }

    public synchronized void save(Notes notes) {
        ArrayNode noted = Json.array();
        byTable.forEach((table, slices) -> slices.forEach((slice, entry) -> {
            if (entry.blocker.isFailure()) {
                ObjectNode json = noted.addObject()
                        .put("table", table.toString())
                        .put("slice", slice.key())
                        .put("why", entry.blocker.why());
                entry.message.ifPresent(message -> json.put("message", message));
            }
        }));
        notes.write(NOTE, noted);
    }
}
