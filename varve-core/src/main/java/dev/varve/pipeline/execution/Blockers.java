package dev.varve.pipeline.execution;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.varve.lake.catalog.Catalog;
import dev.varve.lake.catalog.Notes;
import dev.varve.lake.workspace.WriteSession;
import dev.varve.project.Project;
import dev.varve.project.model.BlockedSlices;
import dev.varve.project.model.Blocker;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.text.Json;
import dev.varve.shared.time.EventHours;
import dev.varve.shared.time.Slice;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The failed and blocked slices of each table. Failures are saved in the lake, so that {@code status} can show them, and so that a later run
 * which leaves a table out does not build on it. Safe for use by several threads.
 */
public final class Blockers {
    private static final String NOTE = "failures";

    /**
     * @param message what went wrong, for a slice that failed itself and is not only blocked
     * @param hours those that a failed delivery of events touches, if they are known
     */
    private record Entry(Blocker blocker, Optional<String> message, Optional<EventHours> hours) {}

    private final Map<TableName, NavigableMap<Slice, Entry>> byTable = new TreeMap<>();

    /** Each table's entries, as the lake was last known to have them. */
    private final Map<TableName, List<JsonNode>> saved = new HashMap<>();

    /** The tables of which this command has found out for itself. */
    private final Set<TableName> own = new HashSet<>();

    private Blockers() {}

    /** Reads the failures that earlier runs have saved, and what they still block. */
    public static Blockers of(Project project, Catalog catalog, Notes notes) {
        Blockers blockers = new Blockers();
        for (JsonNode noted : notes.read(NOTE)) {
            TableName.tryParse(noted.path("table").asText())
                    .map(project::renamed)
                    .ifPresent(table -> {
                        blockers.saved
                                .computeIfAbsent(table, any -> new ArrayList<>())
                                .add(noted);
                        if (!project.lacks(table)) {
                            blockers.table(table)
                                    .put(
                                            Slice.stored(noted.path("slice").asText()),
                                            new Entry(
                                                    new Blocker(
                                                            Blocker.Cause.FAILED,
                                                            noted.path("why").asText()),
                                                    Json.optional(noted, "message", text -> text),
                                                    Json.optional(noted, "hours", EventHours::parse)));
                        }
                    });
        }
        blockers.forgetMendedCauses(project, catalog);
        return blockers;
    }

    /** Takes in what other commands have saved meanwhile, of one table and of those that this command has not worked on. */
    public void catchUp(WriteSession writer, TableName table) {
        Blockers stored = of(writer.project(), writer.catalog(), writer.notes());
        synchronized (this) {
            Predicate<TableName> taken = name -> !own.contains(name);
            Stream.of(byTable, saved).forEach(known -> known.keySet().removeIf(taken));
            stored.byTable.forEach(
                    (name, entries) -> byTable.compute(name, (any, known) -> taken.test(name) ? entries : known));
            stored.saved.forEach(saved::putIfAbsent);
            saved.put(table, stored.saved.getOrDefault(table, List.of()));
        }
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
        return blocker.table().filter(project.unread()::contains).isEmpty()
                && blocker.table()
                        .filter(table -> project.definition(table.owner()).isPresent())
                        .map(table -> blocker.equals(Blocker.failed(table, Slice.WHOLE))
                                ? catalog.isReadable(table)
                                        && catalog.damage(table).isEmpty()
                                : blocker.namesSlice()
                                        || project.withInputs(Set.of(table.owner())).stream()
                                                .allMatch(
                                                        input -> failures(input).isEmpty()))
                        .orElse(true);
    }

    private NavigableMap<Slice, Entry> table(TableName table) {
        return byTable.computeIfAbsent(table, key -> new TreeMap<>());
    }

    /** Forgets what is about to be tried again. */
    public synchronized void clear(TableName table, Predicate<Slice> slices) {
        own(table).keySet().removeIf(slices);
    }

    private NavigableMap<Slice, Entry> own(TableName table) {
        own.add(table);
        return table(table);
    }

    synchronized void fail(TableName table, Slice slice, String message, Optional<EventHours> hours) {
        own(table).put(slice, new Entry(Blocker.failed(table, slice), Optional.of(message), hours));
    }

    /** Notes that a table has failed as a whole, whichever slices it has. */
    public void failTable(TableName table, String message) {
        fail(table, Slice.WHOLE, message, Optional.empty());
    }

    public void block(TableName table, BlockedSlices blocked) {
        blocked.ofTable().ifPresent(blocker -> block(table, Slice.WHOLE, blocker));
        blocked.bySlice().forEach((slice, blocker) -> block(table, slice, blocker));
    }

    public synchronized void block(TableName table, Slice slice, Blocker blocker) {
        own(table).put(slice, new Entry(blocker, Optional.empty(), Optional.empty()));
    }

    /** Removes the messages of a table's failures, because they may quote an erased row. If a failure remains, the next run reports it again. */
    public synchronized void redact(TableName table) {
        own(table)
                .replaceAll((slice, entry) -> new Entry(
                        entry.blocker, entry.message.map(text -> "It failed. Run again to see why."), entry.hours));
    }

    /** Returns what blocks the readers of a table. A rejects table is blocked with its owner. */
    public synchronized BlockedSlices to(TableName table) {
        Map<Slice, Blocker> blockers = new HashMap<>();
        Map<Slice, EventHours> hours = new HashMap<>();
        table(table.owner()).forEach((slice, entry) -> {
            blockers.put(slice, entry.blocker);
            entry.hours.ifPresent(known -> hours.put(slice, known));
        });
        return BlockedSlices.of(blockers).touching(hours);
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

    private synchronized List<JsonNode> json(TableName table) {
        List<JsonNode> noted = new ArrayList<>();
        table(table).forEach((slice, entry) -> {
            if (entry.blocker.isFailure()) {
                ObjectNode json = Json.object()
                        .put("table", table.toString())
                        .put("slice", slice.key())
                        .put("why", entry.blocker.why());
                entry.message.ifPresent(message -> json.put("message", message));
                entry.hours.ifPresent(hours -> json.put("hours", hours.toString()));
                noted.add(json);
            }
        });
        return noted;
    }

    /** Saves what has changed of some tables, and leaves what other commands have saved of the rest. */
    public void save(WriteSession writer, Predicate<TableName> among) {
        Map<TableName, List<JsonNode>> changed = new HashMap<>();
        Set<TableName> ours;
        synchronized (this) {
            Stream.concat(byTable.keySet().stream(), saved.keySet().stream()).filter(among).toList().stream()
                    .filter(table -> !json(table).equals(saved.getOrDefault(table, List.of())))
                    .forEach(table -> changed.put(table, json(table)));
            ours = Set.copyOf(own);
        }
        if (changed.isEmpty()) {
            return;
        }
        writer.briefly(NOTE, session -> {
            Blockers stored = of(session.project(), session.catalog(), session.notes());
            Map<TableName, List<JsonNode>> all = new TreeMap<>();
            List.copyOf(stored.byTable.keySet()).forEach(table -> all.put(table, stored.json(table)));
            changed.keySet().stream().filter(ours::contains).forEach(table -> all.put(table, changed.get(table)));
            ArrayNode noted = Json.array();
            all.values().forEach(noted::addAll);
            session.notes().write(NOTE, noted);
            return noted;
        });
        synchronized (this) {
            saved.putAll(changed);
        }
    }
}
