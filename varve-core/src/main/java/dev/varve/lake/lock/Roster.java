package dev.varve.lake.lock;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.varve.shared.error.Failure;
import dev.varve.shared.text.Digest;
import dev.varve.shared.text.Json;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * The lake's living writers, in the order in which they came. None passes one that came before it and that it cannot work beside, so none is starved.
 *
 * <p>In a bucket, this is the object that earlier releases took as their lock. Its {@code seconds} keeps those out, and theirs keeps these out.
 *
 * @param arrivals counts the writers that have come
 * @param earlierRelease since when a writer of an earlier release is known to hold the lake, if one does
 * @param stored what it was read from
 */
record Roster(
        List<Writer> writers, long arrivals, Optional<Instant> earlierRelease, Optional<LockStore.Stored> stored) {

    static Roster read(LockStore store) {
        Optional<LockStore.Stored> stored = store.read(LockStore.ROSTER);
        JsonNode json = stored.map(record -> parse(record.content())).orElseGet(Json::object);
        Instant now = stored.map(LockStore.Stored::now).orElse(Instant.MIN);
        long seconds = json.has("writers") ? 0 : json.path("seconds").asLong();
        return new Roster(
                Json.list(json.path("writers"), Writer::of).stream()
                        .filter(writer ->
                                writer.aliveUntil().filter(now::isAfter).isEmpty() && store.mayBeAlive(writer.id()))
                        .toList(),
                json.path("arrivals").asLong(),
                stored.map(LockStore.Stored::written)
                        .filter(written -> seconds > 0 && !now.isAfter(written.plusSeconds(seconds))),
                stored);
    }

    /** A disk does not sync these records, so a power cut may leave one empty. It has ended their writers too. */
    static JsonNode parse(String content) {
        try {
            return Json.parse(content);
        } catch (Failure e) {
            return Json.object();
        }
    }

    /** Returns whether the stored roster still lists a writer that has died. */
    boolean hasDead() {
        return stored.map(record -> parse(record.content()).path("writers").size())
                        .orElse(0)
                > writers.size();
    }

    Optional<Writer> find(String id) {
        return writers.stream().filter(writer -> writer.id().equals(id)).findFirst();
    }

    /** Returns the first of those for whom a writer must wait. */
    Optional<Writer> ahead(Writer own) {
        return writers.stream()
                .takeWhile(other -> !other.id().equals(own.id()))
                .filter(other -> own.access() == Writer.Access.ALONE || other.access() == Writer.Access.ALONE)
                .findFirst();
    }

    /** Stores the roster with a writer in it, and without the dead. Returns false if another has changed it meanwhile. */
    boolean put(LockStore store, Writer own) {
        List<Writer> all = new ArrayList<>(writers);
        boolean isNew = find(own.id()).isEmpty();
        all.replaceAll(other -> other.id().equals(own.id()) ? own : other);
        if (isNew) {
            all.add(own);
        }
        return write(store, all, arrivals + (isNew ? 1 : 0));
    }

    boolean remove(LockStore store, Writer own) {
        return write(
                store,
                writers.stream().filter(other -> !other.id().equals(own.id())).toList(),
                arrivals);
    }

    private boolean write(LockStore store, List<Writer> all, long count) {
        ObjectNode json = Json.object()
                .put(
                        "seconds",
                        all.stream()
                                .flatMap(writer -> writer.term().stream())
                                .mapToLong(Duration::toSeconds)
                                .max()
                                .orElse(0))
                .put("write", Digest.randomId())
                .put("arrivals", count);
        json.putArray("writers").addAll(all.stream().map(Writer::json).toList());
        return store.replace(LockStore.ROSTER, stored.map(LockStore.Stored::tag), json.toString());
    }
}
