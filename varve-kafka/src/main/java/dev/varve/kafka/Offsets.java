package dev.varve.kafka;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.varve.shared.error.Failure;
import dev.varve.shared.text.Json;
import dev.varve.spi.FeedReader;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.kafka.common.TopicPartition;

/** Where each partition is to be read from, and up to. Its JSON is a stored format: by topic, the topic's id, each partition's next offset, and when it was last read to its end. */
final class Offsets {
    private final ObjectNode position;
    private final ObjectNode next;
    private final Map<TopicPartition, Long> ends;
    private final ObjectNode topic;
    private final Instant started;
    private final Optional<Duration> unread;
    private JsonNode given;
    private boolean advanced;

    Offsets(
            FeedReader.Request request,
            String topicId,
            Map<TopicPartition, Long> beginnings,
            Map<TopicPartition, Long> ends) {
        this.ends = ends;
        this.given = request.position();
        this.position = given.isObject() ? given.deepCopy() : Json.object();
        JsonNode stored = given.path(request.feed().name());
        boolean resumes = stored.path("id").asText().equals(topicId);
        if (!resumes && !stored.isMissingNode()) {
            gap(request, "it has been deleted and made again, so the stored offsets do not apply");
        }
        this.topic = position.putObject(request.feed().name()).put("id", topicId);
        this.next = topic.putObject("next");
        this.started = request.clock().instant();
        Optional<Instant> read = Json.optional(stored, "read", Instant::parse).filter(any -> resumes);
        read.ifPresent(time -> topic.put("read", time.toString()));
        this.unread = resumes ? Optional.of(Duration.between(read.orElse(Instant.EPOCH), started)) : Optional.empty();
        beginnings.forEach((partition, first) -> {
            // A partition that is new to a known topic must still have its first record.
            long wanted = resumes ? stored.path("next").path(name(partition)).asLong(0) : first;
            if (wanted < first) {
                gap(
                        request,
                        "the broker no longer has the offsets %s to %s of partition %s, which were never loaded"
                                .formatted(wanted, first - 1, partition.partition()));
            } else if (wanted > end(partition)) {
                gap(
                        request,
                        "partition %s now ends at offset %s, and was read up to %s, so the broker has lost records"
                                .formatted(partition.partition(), end(partition), wanted));
            }
            next.put(name(partition), Math.min(Math.max(wanted, first), end(partition)));
        });
    }

    private static void gap(FeedReader.Request request, String what) {
        if (request.resume() == FeedReader.Resume.STRICTLY) {
            throw new Failure(
                    what
                            + ". Nothing was loaded. To accept that and go on with what is there, run this source with --force.");
        }
        request.warnings().accept(what + ". It goes on with what is there.");
    }

    private static String name(TopicPartition partition) {
        return String.valueOf(partition.partition());
    }

    long next(TopicPartition partition) {
        return next.path(name(partition)).asLong();
    }

    long end(TopicPartition partition) {
        return requireNonNull(ends.get(partition));
    }

    Set<TopicPartition> done() {
        return ends.keySet().stream()
                .filter(partition -> next(partition) >= end(partition))
                .collect(toSet());
    }

    /** Moves a partition's next offset, and returns whether it has advanced. */
    boolean advance(TopicPartition partition, long offset) {
        long before = next(partition);
        next.put(name(partition), Math.max(before, Math.min(offset, end(partition))));
        advanced |= next(partition) > before;
        return next(partition) > before;
    }

    /** How long before this run the topic was last read to its end, if it has been read. */
    Optional<Duration> unread() {
        return unread;
    }

    /** The position, if it has moved since it was stored or last given. */
    Optional<JsonNode> newPosition() {
        if (advanced && (done().size() == ends.size() || unread.isEmpty())) {
            topic.put("read", started.toString());
        }
        JsonNode now = Json.parse(position.toString());
        boolean moved = !now.equals(given);
        given = now;
        return moved ? Optional.of(now) : Optional.empty();
    }
}
