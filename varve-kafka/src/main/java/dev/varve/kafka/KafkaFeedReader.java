package dev.varve.kafka;

import dev.varve.kafka.registry.RegistryRecords;
import dev.varve.lake.engine.EngineSession;
import dev.varve.lake.storage.Scratch;
import dev.varve.pipeline.ingest.records.TopicRecords;
import dev.varve.project.Feed;
import dev.varve.shared.error.Failure;
import dev.varve.shared.text.Words;
import dev.varve.spi.FeedReader;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import org.apache.commons.io.IOUtils;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** Takes a topic's committed records, from the stored offsets to the ends that its partitions had at the start. */
public final class KafkaFeedReader implements FeedReader {
    private static final int MOST_RECORDS = 250_000;
    private static final long MOST_BYTES = 128L << 20;
    private static final Duration POLL = Duration.ofMillis(200);

    private final KafkaClients clients;
    private final KafkaConsumer<byte[], byte[]> consumer;
    private final Offsets offsets;
    private final Optional<RegistryRecords> keys;
    private final Optional<RegistryRecords> values;

    /** The record before each partition's next. A tombstone says nothing new if that is the delete of its key. */
    private final Map<TopicPartition, ConsumerRecord<byte[], byte[]>> previous = new HashMap<>();

    private final Consumer<String> warnings;
    private boolean sawGap;

    public static final class Plugin implements FeedReader.Provider {
        @Override
        public Feed.Type type() {
            return Feed.Type.KAFKA;
        }

        @Override
        public FeedReader open(Request request) {
            KafkaClients clients = new KafkaClients(request.feed());
            try {
                return new KafkaFeedReader(clients, request);
            } catch (KafkaException e) {
                throw clients.explained(e);
            }
        }
    }

    private KafkaFeedReader(KafkaClients clients, Request request) {
        this.clients = clients;
        this.keys = RegistryRecords.of(request.feed(), "key", clients.patience());
        this.values = RegistryRecords.of(request.feed(), "value", clients.patience());
        this.warnings = request.warnings();
        TopicDescription topic = clients.describe();
        List<TopicPartition> partitions = topic.partitions().stream()
                .map(each -> new TopicPartition(topic.name(), each.partition()))
                .toList();
        this.consumer = clients.consumer();
        try {
            consumer.assign(partitions);
            Map<TopicPartition, Long> beginnings = consumer.beginningOffsets(partitions);
            this.offsets =
                    new Offsets(request, topic.topicId().toString(), beginnings, consumer.endOffsets(partitions));
            beginnings.forEach(
                    (partition, first) -> consumer.seek(partition, Math.max(first, offsets.next(partition) - 1)));
        } catch (RuntimeException e) {
            consumer.close();
            throw e;
        }
    }

    @Override
    public Optional<Batch> next(EngineSession session, Scratch scratch) throws IOException {
        SortedMap<String, Path> files = new TreeMap<>();
        Map<TopicPartition, TopicRecords> writers = new HashMap<>();
        try {
            fill(files, writers, scratch);
        } catch (OffsetOutOfRangeException e) {
            throw new Failure(
                    "the broker removed records of %s while they were being read. Run again, to see which."
                            .formatted(Words.list(e.partitions())),
                    e);
        } catch (KafkaException e) {
            throw clients.explained(e);
        } finally {
            IOUtils.close(writers.values().toArray(Closeable[]::new));
        }
        return offsets.newPosition().map(position -> new Batch(files, position));
    }

    private void fill(SortedMap<String, Path> files, Map<TopicPartition, TopicRecords> writers, Scratch scratch)
            throws IOException {
        long records = 0;
        long bytes = 0;
        Instant progressed = Instant.now();
        while (records < MOST_RECORDS && bytes < MOST_BYTES && !offsets.done().containsAll(consumer.assignment())) {
            consumer.pause(offsets.done());
            for (ConsumerRecord<byte[], byte[]> record : consumer.poll(POLL)) {
                TopicPartition partition = new TopicPartition(record.topic(), record.partition());
                if (record.offset() >= offsets.next(partition) && record.offset() < offsets.end(partition)) {
                    TopicRecords writer = writers.get(partition);
                    if (writer == null) {
                        writer = new TopicRecords(
                                files.computeIfAbsent(
                                        record.topic() + "/" + record.partition(), name -> scratch.newFile("messages")),
                                consumer.assignment().size(),
                                loadedBefore(record, partition));
                        writers.put(partition, writer);
                    }
                    if (record.offset() > offsets.next(partition)) {
                        noteGap();
                    }
                    writer.add(message(record));
                    offsets.advance(partition, record.offset() + 1);
                    progressed = Instant.now();
                    records++;
                    bytes += Math.max(0, record.serializedValueSize());
                }
                previous.put(partition, record);
            }
            // A position also moves past transaction marks and aborted records, which no poll gives.
            for (TopicPartition partition : consumer.assignment()) {
                if (offsets.advance(partition, consumer.position(partition))) {
                    noteGap();
                    progressed = Instant.now();
                }
            }
            if (Instant.now().isAfter(progressed.plus(clients.patience()))) {
                throw clients.silence();
            }
        }
    }

    private Optional<TopicRecords.Message> loadedBefore(
            ConsumerRecord<byte[], byte[]> record, TopicPartition partition) {
        return Optional.ofNullable(previous.get(partition))
                .filter(before -> before.key() != null && Arrays.equals(before.key(), record.key()))
                .map(this::message);
    }

    private TopicRecords.Message message(ConsumerRecord<byte[], byte[]> record) {
        Map<String, byte[]> headers = new HashMap<>();
        record.headers().forEach(header -> headers.compute(header.key(), (name, earlier) -> header.value()));
        return new TopicRecords.Message(
                record.offset(),
                record.timestamp(),
                headers,
                payload(
                        record.key(),
                        keys,
                        record.value() == null ? RegistryRecords::required : RegistryRecords::optional),
                payload(record.value(), values, RegistryRecords::required));
    }

    private static TopicRecords.@Nullable Payload payload(
            byte @Nullable [] bytes,
            Optional<RegistryRecords> registry,
            BiFunction<RegistryRecords, byte[], TopicRecords.Payload> decoding) {
        return bytes == null
                ? null
                : registry.isPresent() ? decoding.apply(registry.get(), bytes) : TopicRecords.Payload.of(bytes);
    }

    /** Offsets without a record may be those of a delete and its tombstone, if they had the time to go. */
    private void noteGap() {
        if (!sawGap) {
            sawGap = true;
            offsets.unread()
                    .flatMap(
                            unread -> clients.tombstoneRetention().filter(retention -> unread.compareTo(retention) > 0))
                    .ifPresent(retention -> warnings.accept(
                            "the topic was last read longer ago than it keeps a tombstone (delete.retention.ms is %s), and compaction has removed records since. A delete may be lost, and its row would stay. To be sure, read the topic from its start into a new source."
                                    .formatted(retention.toMillis())));
        }
    }

    @Override
    public void close() {
        consumer.close();
    }
}
