package dev.varve.kafka;

import static dev.varve.Story.D23;
import static dev.varve.Story.D24;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import dev.varve.RunRequest;
import dev.varve.Servers;
import dev.varve.Story;
import dev.varve.Varve;
import dev.varve.shared.text.Digest;
import dev.varve.shared.text.Json;
import java.io.File;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

@SuppressWarnings("FutureReturnValueIgnored")
@Tag("slow")
public class KafkaTest {
    private static final String EVENTS = "delivery: events, event_time: ts";
    private final String topic = "t" + Digest.randomId();

    @RegisterExtension
    final Story story = new Story();

    public static void main(String[] arguments) {
        Varve.open(Path.of(arguments[0])).watch(RunRequest.all(), System.out::println);
    }

    private void source(String settings) {
        story.source("t", "kafka: {servers: '%s', topic: %s, poll: 1s}, %s".formatted(Broker.PLAIN, topic, settings));
    }

    /** In a key or a value, ` stands for a double quote. */
    private void send(int partition, String key, String... values) {
        try (KafkaProducer<String, String> producer = Broker.producer(Map.of())) {
            Stream.of(values)
                    .forEach(value -> producer.send(new ProducerRecord<>(
                            topic, partition, key.replace('`', '"'), value == null ? null : value.replace('`', '"'))));
        }
    }

    private static String event(int id, String day) {
        return "{\"id\": %d, \"ts\": \"%sT10:00:00Z\"}".formatted(id, day);
    }

    @Test
    void eachRunTakesWhatIsNewAndRebuildsOnlyTheDaysThatItTouches() throws Exception {
        Broker.create(topic, 1);
        source(EVENTS + ", on_bad_row: quarantine");
        story.model("daily", "kind: interval", "select count(*) as n from bronze.t");
        assertThat(story.run().isIdle()).isTrue();
        send(0, "", event(1, D23), "not json", null, event(2, D24));
        assertThat(story.run().warnings()).singleElement().asString().contains("tombstones");
        assertThat(story.run().isIdle()).isTrue();

        Broker.ADMIN
                .createPartitions(Map.of(topic, NewPartitions.increaseTo(2)))
                .all()
                .get();
        Broker.awaitPartitions(topic, 2);
        for (int id = 3; id <= 5; id++) {
            send(1, "", event(id, D24));
            assertThat(story.builds("daily")).containsExactly(D24);
        }
        assertThat(story.rows("select id, _file[-1], _row from bronze.t order by id"))
                .containsExactly("1 0 1", "2 0 4", "3 1 1", "4 1 2", "5 1 3");
        assertThat(story.rows("select _row, raw from bronze.t__rejects")).containsExactly("2 not json");
        assertThat(story.varve().lineage("daily", D23).inputs().get(0).files()).containsExactly(topic + "/0");
        assertThat(story.varve().verify(List.of()).identical()).isTrue();
        assertThat(story.varve().plan(RunRequest.all()).warnings())
                .singleElement()
                .asString()
                .contains("shows only in a run");
    }

    @Test
    void aBadRecordHoldsTheOffsetsAndRejectsLandOnceAcrossACrash() {
        Broker.create(topic, 1);
        source(EVENTS);
        send(0, "", event(1, D23), "[]");
        assertThat(story.failure()).contains(topic + "/0, row 2: it is not a JSON object");
        source(EVENTS + ", on_bad_row: quarantine");
        story.run();
        send(0, "", event(2, D23), "{");
        story.run();
        story.delete("lake/bronze/t/_delta_log/00000000000000000001.json");
        story.run();
        assertThat(story.rows("select id from bronze.t union all select -_row from bronze.t__rejects order by 1"))
                .containsExactly("-4", "-2", "1", "2");
    }

    @Test
    void onlyCommittedRecordsAreRead() {
        Broker.create(topic, 1);
        source(EVENTS);
        try (KafkaProducer<String, String> producer = Broker.producer(Map.of("transactional.id", topic))) {
            producer.initTransactions();
            for (int id = 1; id <= 3; id++) {
                producer.beginTransaction();
                producer.send(new ProducerRecord<>(topic, event(id, D23)));
                producer.flush();
                if (id == 3) {
                    story.run();
                    assertThat(story.rows("select id from bronze.t")).containsExactly("1");
                }
                (id == 2 ? (Runnable) producer::abortTransaction : (Runnable) producer::commitTransaction).run();
            }
        }
        Servers.await("the last commit's mark", () -> !story.run().isIdle());
        assertThat(story.rows("select id from bronze.t order by id")).containsExactly("1", "3");
    }

    @Test
    void aTombstoneDeletesItsKey() {
        Broker.create(topic, 1);
        source("delivery: cdc, key: id");
        IntStream.rangeClosed(1, 3).forEach(id -> send(0, "" + id, "{`id`: " + id + ", `v`: `a`}"));
        story.run();
        send(0, "1", (String) null);
        send(0, "{`id`: 2}", (String) null);
        story.run();
        assertThat(story.latest("select id, v from bronze.t")).containsExactly("3 a");
    }

    @Test
    void aRecordKeyThatIsNotTheSourcesIsWarnedOf() {
        Broker.create(topic, 1);
        source("delivery: cdc, key: id");
        send(0, "7", "{`id`: 100}");

        assertThat(story.warnings()).contains("a tombstone would miss its row");
    }

    @Test
    void aRecordsKeyTimeAndHeadersBecomeColumns() {
        Broker.create(topic, 1);
        source("delivery: events, event_time: sent, metadata: {sent: timestamp, who: key, trace: header.trace-id}");
        try (KafkaProducer<String, String> producer = Broker.producer(Map.of())) {
            ProducerRecord<String, String> record = new ProducerRecord<>(
                    topic, 0, Instant.parse("2020-06-23T10:00:00Z").toEpochMilli(), "007", "{\"id\": 1}");
            record.headers().add("trace-id", "abc".getBytes(UTF_8));
            producer.send(record);
        }
        story.run();

        assertThat(story.rows("select id, sent, who, trace from bronze.t"))
                .containsExactly("1 2020-06-23T10:00:00Z 007 abc");
    }

    @Test
    void aDeleteThatCompactionMayHaveTakenIsWarnedOf() {
        Broker.createCompacted(topic, 1, Duration.ofMillis(1));
        source("delivery: cdc, key: id");
        send(0, "1", "{`id`: 1}");
        assertThat(story.warnings()).isEmpty();
        send(0, "1", (String) null);
        Servers.await("the tombstone's end", () -> {
            send(0, "2", "{`id`: 2}");
            return !Broker.offsets(topic, 0).contains(1L);
        });

        assertThat(story.warnings()).contains("A delete may be lost", "delete.retention.ms is 1");
    }

    @Test
    void offsetsThatAreGoneAreAnErrorUntilTheGapIsAccepted() throws Exception {
        Broker.create(topic, 1);
        source(EVENTS);
        send(0, "", event(1, D23));
        story.run();
        send(0, "", event(2, D23), event(3, D23), event(4, D23));
        Broker.ADMIN
                .deleteRecords(Map.of(new TopicPartition(topic, 0), RecordsToDelete.beforeOffset(3)))
                .all()
                .get();
        assertThat(story.failure()).contains("no longer has the offsets 1 to 2 of partition 0", "--force");
        assertThat(story.run(RunRequest.all().force()).warnings())
                .singleElement()
                .asString()
                .contains("1 to 2");
        assertThat(story.rows("select id from bronze.t order by id")).containsExactly("1", "4");

        Broker.ADMIN.deleteTopics(List.of(topic)).all().get();
        Servers.await(
                "the topic's end",
                () -> !Broker.ADMIN.listTopics().names().get().contains(topic));
        assertThat(story.failure()).contains("no such topic");
        Broker.create(topic, 1);
        send(0, "", IntStream.range(5, 15).mapToObj(id -> event(id, D23)).toArray(String[]::new));
        assertThat(story.failure()).contains("deleted and made again");
    }

    @Test
    void clientSettingsPassThroughAndNoErrorShowsThem() {
        Broker.create(topic, 1);
        send(0, "", event(1, D23));
        Function<String, Story> login = options -> story.source(
                "t",
                "kafka: {servers: '%s', topic: %s, config: {security.protocol: SASL_PLAINTEXT, sasl.mechanism: PLAIN, sasl.jaas.config: '%s required username=\"varve\" %s;'}}, %s"
                        .formatted(
                                Broker.GUARDED,
                                topic,
                                "org.apache.kafka.common.security.plain.PlainLoginModule",
                                options,
                                EVENTS));
        assertThat(login.apply("password=\"mistaken\"").failure())
                .contains("Authentication failed")
                .doesNotContain("mistaken");
        assertThat(login.apply("password=half mistaken").failure())
                .contains("sasl.jaas.config")
                .doesNotContain("mistaken");
        assertThat(login.apply("password=\"" + Broker.PASSWORD + "\"").run().loaded())
                .hasSize(1);
        assertThat(story.root().resolve("lake/bronze/t/_delta_log/00000000000000000000.json"))
                .content()
                .doesNotContain(Broker.PASSWORD);
    }

    @Test
    void aConsumerThatIsKilledAgainAndAgainLandsEveryRecordOnce() throws Exception {
        Broker.create(topic, 3);
        source(EVENTS + ", on_bad_row: quarantine");
        story.model("daily", "kind: interval", "select count(*) as n from bronze.t");
        AtomicBoolean stop = new AtomicBoolean();
        CompletableFuture<Integer> sent = CompletableFuture.supplyAsync(
                () -> {
                    try (KafkaProducer<String, String> producer = Broker.producer(Map.of())) {
                        int id = 0;
                        for (; !stop.get() || id % 10 != 0; id++) {
                            producer.send(
                                    new ProducerRecord<>(topic, "" + id, id % 10 == 0 ? "bad " + id : event(id, D23)));
                            LockSupport.parkNanos(1_000_000);
                        }
                        return id;
                    }
                },
                task -> new Thread(task).start());
        Random random = new Random(7);
        for (int life = 0; life < 8; life++) {
            File log = story.root()
                    .resolve(life % 2 == 0 ? "lake/bronze/t__rejects/_delta_log" : "lake/bronze/t/_delta_log")
                    .toFile();
            Supplier<Integer> entries = () -> requireNonNullElse(log.list(), new String[0]).length;
            int target = entries.get() + 1 + random.nextInt(2);
            Process consumer = Servers.start(
                    "consumer",
                    Map.of(),
                    Servers.java(KafkaTest.class.getName(), story.root().toString()));
            // Killed as a commit appears: after the rejects', it is between the two.
            while (entries.get() < target && consumer.isAlive()) {
                Thread.sleep(1);
            }
            assertThat(consumer.isAlive()).isTrue();
            Servers.kill(consumer.toHandle());
        }
        stop.set(true);
        int total = sent.get();
        story.run();
        assertThat(
                        story.rows(
                                "select count(*), count(distinct id), max(id) from (select id from bronze.t union all select raw[5:]::int from bronze.t__rejects)"))
                .containsExactly(total + " " + total + " " + (total - 1));
        assertThat(story.rows("select n from daily")).containsExactly(String.valueOf(total / 10 * 9));
    }

    @Test
    void aTombstoneThatComesAgainApartFromItsDeleteTakesNoLaterRow() {
        Broker.create(topic, 1);
        source("format: debezium, key: id, metadata: {lsn: source.lsn}, order_by: lsn");
        String delete = "{`op`: `d`, `before`: {`id`: 1}, `source`: {`lsn`: 11}}";
        send(0, "{`id`: 1}", delete, null, "{`op`: `c`, `after`: {`id`: 1}, `source`: {`lsn`: 12}}", delete);
        story.run();

        send(0, "{`id`: 1}", (String) null);
        story.run();

        assertThat(story.latest("select id, lsn from bronze.t")).containsExactly("1 12");
        assertThat(story.count("bronze.t")).isEqualTo(3);
    }

    @Test
    void oauthLogsInWithTheProjectsSettingsAlone() throws Exception {
        Broker.create(topic, 1);
        send(0, "", event(1, D23));
        byte[] token =
                Json.object().put("access_token", Broker.token()).toString().getBytes(UTF_8);
        HttpServer issuer = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        issuer.createContext("/token", exchange -> {
            exchange.sendResponseHeaders(200, token.length);
            try (exchange) {
                exchange.getResponseBody().write(token);
            }
        });
        issuer.start();
        try {
            story.source(
                            "t",
                            ("kafka: {servers: '%s', topic: %s, config: {security.protocol: SASL_PLAINTEXT, sasl.mechanism: OAUTHBEARER, sasl.oauthbearer.token.endpoint.url: 'http://127.0.0.1:%s/token', "
                                            + "sasl.oauthbearer.client.credentials.client.id: varve, sasl.oauthbearer.client.credentials.client.secret: s3cret}}, %s")
                                    .formatted(
                                            Broker.GUARDED,
                                            topic,
                                            issuer.getAddress().getPort(),
                                            EVENTS))
                    .run();
        } finally {
            issuer.stop(0);
        }

        assertThat(story.count("bronze.t")).isOne();
    }
}
