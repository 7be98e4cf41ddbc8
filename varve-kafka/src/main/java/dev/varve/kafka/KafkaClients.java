package dev.varve.kafka;

import static java.util.Objects.requireNonNull;

import dev.varve.project.Feed;
import dev.varve.shared.error.Failure;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletionException;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/** Makes Kafka's clients from a feed's settings, and puts their errors into words. */
record KafkaClients(Feed feed) {
    private static final String PATIENCE = "default.api.timeout.ms";

    /** The user's settings pass through, but for those that exactly-once rests on. */
    private Map<String, Object> settings() {
        Map<String, Object> all = new HashMap<>(Map.of(
                "client.id",
                "varve",
                PATIENCE,
                "30000",
                "max.poll.records",
                "10000",
                "fetch.max.wait.ms",
                "100",
                "enable.metrics.push",
                "false"));
        all.putAll(feed.settings());
        all.putIfAbsent("request.timeout.ms", all.get(PATIENCE));
        all.putAll(Map.of(
                "isolation.level",
                "read_committed",
                "enable.auto.commit",
                "false",
                "auto.offset.reset",
                "none",
                "allow.auto.create.topics",
                "false"));
        all.keySet().removeIf(key -> key.equals("group.id") || key.startsWith(Feed.REGISTRY));
        OAuthLogin.prepare(all);
        return all;
    }

    Duration patience() {
        return Duration.ofMillis(
                Long.parseLong(String.valueOf(settings().get(PATIENCE)).strip()));
    }

    KafkaConsumer<byte[], byte[]> consumer() {
        return new KafkaConsumer<>(settings(), new ByteArrayDeserializer(), new ByteArrayDeserializer());
    }

    TopicDescription describe() {
        try (Admin admin = Admin.create(settings())) {
            return requireNonNull(admin.describeTopics(List.of(feed.name()))
                    .allTopicNames()
                    .toCompletionStage()
                    .toCompletableFuture()
                    .join()
                    .get(feed.name()));
        } catch (CompletionException e) {
            throw e.getCause() instanceof KafkaException cause ? cause : e;
        }
    }

    /** Returns how long the topic keeps a tombstone, if it is compacted. Where the broker will not tell, Kafka's default is taken. */
    Optional<Duration> tombstoneRetention() {
        ConfigResource topic = new ConfigResource(ConfigResource.Type.TOPIC, feed.name());
        try (Admin admin = Admin.create(settings())) {
            Config config = requireNonNull(admin.describeConfigs(List.of(topic))
                    .all()
                    .toCompletionStage()
                    .toCompletableFuture()
                    .join()
                    .get(topic));
            return Optional.ofNullable(config.get("cleanup.policy"))
                    .filter(policy -> policy.value().contains("compact"))
                    .map(any -> config.get("delete.retention.ms"))
                    .map(retention -> Duration.ofMillis(Long.parseLong(retention.value())));
        } catch (CompletionException e) {
            return Optional.of(Duration.ofDays(1));
        }
    }

    Failure silence() {
        return new Failure("no broker at %s answered within %s s. Check servers, and security.protocol under config."
                .formatted(feed.settings().get("bootstrap.servers"), patience().toSeconds()));
    }

    Failure explained(KafkaException problem) {
        Throwable root = problem;
        while (root.getCause() != null) {
            root = root.getCause();
        }
        if (root instanceof TimeoutException) {
            return silence();
        }
        // A parser's message quotes the piece that it stumbled on, which may be half a password.
        boolean ofLogin = Stream.of(root.getStackTrace())
                .anyMatch(frame -> frame.getClassName().contains("Jaas"));
        return new Failure(
                root instanceof UnknownTopicOrPartitionException
                        ? "the broker has no such topic."
                        : ofLogin
                                ? "sasl.jaas.config is missing or not valid. It is a login module's class, required, its options in double quotes, and a semicolon."
                                : Failure.messageOf(root));
    }
}
