package dev.varve.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.Servers;
import dev.varve.shared.text.Json;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.commons.lang3.function.Failable;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.jose4j.jwk.JsonWebKeySet;
import org.jose4j.jwk.RsaJsonWebKey;
import org.jose4j.jwk.RsaJwkGenerator;
import org.jose4j.jws.JsonWebSignature;
import org.jose4j.lang.JoseException;

/** One KRaft broker for all tests, with a plain listener and one that asks for a password. */
final class Broker {
    static final String PASSWORD = "loopback-secret";
    private static final int PORT = Servers.freePort();
    static final String PLAIN = "127.0.0.1:" + PORT;
    static final String GUARDED = "127.0.0.1:" + Servers.freePort();
    private static final RsaJsonWebKey ISSUER = Failable.get(() -> RsaJwkGenerator.generateJwk(2048));
    static final Admin ADMIN = start();

    private Broker() {}

    private static Admin start() {
        try {
            Path folder = Files.createTempDirectory(Path.of("target"), "kafka-").toAbsolutePath();
            ISSUER.setKeyId("only");
            URI keys = Files.writeString(folder.resolve("keys.json"), new JsonWebKeySet(ISSUER).toJson())
                    .toUri();
            String settings = Files.writeString(folder.resolve("server.properties"), """
                    process.roles=broker,controller
                    node.id=1
                    listeners=PLAINTEXT://%s,SASL_PLAINTEXT://%s,CONTROLLER://127.0.0.1:%d
                    controller.quorum.voters=1@127.0.0.1:%3$d
                    controller.listener.names=CONTROLLER
                    listener.security.protocol.map=PLAINTEXT:PLAINTEXT,SASL_PLAINTEXT:SASL_PLAINTEXT,CONTROLLER:PLAINTEXT
                    sasl.enabled.mechanisms=PLAIN,OAUTHBEARER
                            listener.name.sasl_plaintext.oauthbearer.sasl.jaas.config=org.apache.kafka.common.security.oauthbearer.OAuthBearerLoginModule required;
                            listener.name.sasl_plaintext.oauthbearer.sasl.server.callback.handler.class=org.apache.kafka.common.security.oauthbearer.OAuthBearerValidatorCallbackHandler
                            sasl.oauthbearer.jwks.endpoint.url=%6$s
                            sasl.oauthbearer.expected.audience=kafka
                            sasl.oauthbearer.expected.issuer=tests
                    listener.name.sasl_plaintext.plain.sasl.jaas.config=org.apache.kafka.common.security.plain.PlainLoginModule required user_varve="%s";
                    log.dirs=%s
                    transaction.state.log.replication.factor=1
                    transaction.state.log.min.isr=1
                    transaction.state.log.num.partitions=1
                    log.cleaner.backoff.ms=100
                    log.cleaner.dedupe.buffer.size=4194304
                    """.formatted(
                                    PLAIN, GUARDED, Servers.freePort(), PASSWORD, folder.resolve("data"), keys))
                    .toString();
            assertThat(Servers.start(
                                    "kafka",
                                    Map.of(),
                                    Servers.java(
                                            "kafka.tools.StorageTool",
                                            "format",
                                            "-t",
                                            "dmFydmUtdGVzdC1jbHVzdA",
                                            "-c",
                                            settings))
                            .onExit()
                            .join()
                            .exitValue())
                    .isZero();
            Servers.start(
                    "kafka",
                    Map.of("JAVA_TOOL_OPTIONS", "-Dorg.apache.kafka.sasl.oauthbearer.allowed.urls=" + keys),
                    Servers.java("kafka.Kafka", settings));
            Servers.awaitPort(PORT);
            return Admin.create(Map.of("bootstrap.servers", PLAIN));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static void create(String topic, int partitions) {
        create(topic, partitions, Map.of());
    }

    /** The log cleaner takes all but each partition's newest record at once. */
    static void createCompacted(String topic, int partitions, Duration tombstones) {
        create(
                topic,
                partitions,
                Map.of(
                        "cleanup.policy",
                        "compact",
                        "segment.ms",
                        "50",
                        "min.cleanable.dirty.ratio",
                        "0",
                        "delete.retention.ms",
                        String.valueOf(tombstones.toMillis())));
    }

    /** The offsets that a partition still has records at. */
    static List<Long> offsets(String topic, int number) {
        TopicPartition partition = new TopicPartition(topic, number);
        try (KafkaConsumer<String, String> consumer = new KafkaConsumer<>(
                Map.of("bootstrap.servers", PLAIN, "fetch.max.wait.ms", "10"),
                new StringDeserializer(),
                new StringDeserializer())) {
            consumer.assign(List.of(partition));
            consumer.seekToBeginning(List.of(partition));
            List<Long> offsets = new ArrayList<>();
            for (long end = consumer.endOffsets(List.of(partition)).get(partition);
                    consumer.position(partition) < end; ) {
                consumer.poll(Duration.ofMillis(100)).forEach(record -> offsets.add(record.offset()));
            }
            return offsets;
        }
    }

    private static void create(String topic, int partitions, Map<String, String> settings) {
        ADMIN.createTopics(List.of(new NewTopic(topic, partitions, (short) 1).configs(settings)))
                .all()
                .toCompletionStage()
                .toCompletableFuture()
                .join();
        awaitPartitions(topic, partitions);
    }

    static void awaitPartitions(String topic, int count) {
        Servers.await(
                "the partitions",
                () -> ADMIN.describeTopics(List.of(topic))
                        .allTopicNames()
                        .toCompletionStage()
                        .thenApply(topics -> topics.get(topic).partitions().size() == count)
                        .exceptionally(notYet -> false)
                        .toCompletableFuture()
                        .join());
    }

    static KafkaProducer<String, String> producer(Map<String, Object> more) {
        Map<String, Object> settings = new HashMap<>(more);
        settings.put("bootstrap.servers", PLAIN);
        return new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer());
    }

    /** Returns a token that the listener with a login takes. */
    static String token() throws JoseException {
        JsonWebSignature token = new JsonWebSignature();
        long now = Instant.now().getEpochSecond();
        token.setPayload(Json.object()
                .put("sub", "varve")
                .put("aud", "kafka")
                .put("iss", "tests")
                .put("iat", now)
                .put("exp", now + 600)
                .toString());
        token.setKey(ISSUER.getPrivateKey());
        token.setKeyIdHeaderValue(ISSUER.getKeyId());
        token.setAlgorithmHeaderValue("RS256");
        return token.getCompactSerialization();
    }
}
