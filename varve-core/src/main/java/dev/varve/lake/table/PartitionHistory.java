package dev.varve.lake.table;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.groupingBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.varve.lake.storage.Requests;
import dev.varve.shared.text.Json;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;

/**
 * What the commits to someone else's table have done to each value of one partition column, as far as their log has told. It outlives that log,
 * which they may clear, so it can be kept as JSON.
 *
 * <p>A partition's content id is the sum of a hash of each of its files, less what compactions have added to that sum. So a compaction leaves the
 * id as it is. One that is not known changes it, and only costs a rebuild.
 */
public final class PartitionHistory {
    /**
     * @param changed the last version that is known to have changed its rows
     * @param repacked what compactions have added to the sum over its files
     */
    record State(long changed, long repacked) {}

    private static final State UNKNOWN = new State(0, 0);

    private final String subject;
    private final String column;

    /** By the partition's value, its state after each version that touched it. */
    private final Map<String, NavigableMap<Long, State>> states = new TreeMap<>();

    private long through = -1;

    /** The last version whose entry was gone before it could be read. Any partition may have changed until then. */
    private long missed = -1;

    /**
     * Takes up what was kept, and reads the entries that have come since.
     *
     * @param column as the log spells it
     */
    PartitionHistory(TableSnapshot latest, String column, TableFolder folder, JsonNode kept) {
        this.subject = latest.id() + " " + column;
        this.column = column;
        if (kept.path("of").asText().equals(subject) && kept.path("through").asLong() <= latest.version()) {
            through = kept.path("through").asLong();
            missed = kept.path("missed").asLong();
            kept.path("partitions")
                    .forEach(each -> statesOf(each.path(0).asText())
                            .put(
                                    each.path(1).asLong(),
                                    new State(
                                            each.path(2).asLong(), each.path(3).asLong())));
        }
        if (through < latest.version()) {
            catchUp(folder, latest.version());
        }
    }

    private NavigableMap<Long, State> statesOf(String value) {
        return states.computeIfAbsent(value, any -> new TreeMap<>());
    }

    private void catchUp(TableFolder folder, long latest) {
        NavigableSet<Long> versions = folder.versions();
        Map<Long, Map<String, OptionalLong>> commits = new ConcurrentHashMap<>();
        Requests.forEach(
                versions.subSet(through, false, latest, true),
                version -> folder.entry(version).ifPresent(entry -> commits.put(version, effects(entry))));
        for (Map.Entry<Long, Map<String, OptionalLong>> commit : new TreeMap<>(commits).entrySet()) {
            long version = commit.getKey();
            missed = version == through + 1 ? missed : version - 1;
            commit.getValue().forEach((value, repacked) -> {
                State before = at(value, version);
                statesOf(value)
                        .put(
                                version,
                                new State(
                                        repacked.isPresent() ? before.changed : version,
                                        before.repacked + repacked.orElse(0)));
            });
            through = version;
        }
        missed = through == latest ? missed : latest;
        through = latest;
        // A version from before their oldest entry can no longer be read.
        long oldest = versions.isEmpty() ? latest : versions.first();
        states.values()
                .forEach(some -> some.headMap(requireNonNullElse(some.floorKey(oldest), 0L))
                        .clear());
    }

    /** For each partition that a commit touches, what it adds to the sum if it only packs rows anew, or else nothing. */
    private Map<String, OptionalLong> effects(LogEntry entry) {
        Map<String, OptionalLong> effects = new HashMap<>();
        entry.actions().stream()
                .filter(action -> action.type() != LogEntry.ActionType.CDC
                        && action.file().partition().containsKey(column))
                .collect(groupingBy(
                        action -> requireNonNull(action.file().partition().get(column))))
                .forEach((value, actions) -> {
                    if (actions.stream().anyMatch(LogEntry.FileAction::changesRows)) {
                        effects.put(value, OptionalLong.empty());
                    } else if (actions.stream().anyMatch(action -> action.type() == LogEntry.ActionType.REMOVE)) {
                        // Without a remove, it only gives new statistics for files that are there.
                        effects.put(
                                value,
                                OptionalLong.of(actions.stream()
                                        .mapToLong(action -> (action.type() == LogEntry.ActionType.ADD ? 1 : -1)
                                                * DataFile.weight(action.file().path(), action.deletions()))
                                        .sum()));
                    }
                });
        return effects;
    }

    State at(String value, long version) {
        State known = Optional.ofNullable(states.get(value))
                .map(some -> some.floorEntry(version))
                .map(Map.Entry::getValue)
                .orElse(UNKNOWN);
        return missed <= version ? new State(Math.max(known.changed, missed), known.repacked) : known;
    }

    public JsonNode json() {
        ObjectNode json =
                Json.object().put("of", subject).put("through", through).put("missed", missed);
        ArrayNode partitions = json.putArray("partitions");
        states.forEach((value, some) -> some.forEach((version, state) ->
                partitions.addArray().add(value).add(version).add(state.changed).add(state.repacked)));
        return json;
    }
}
