package dev.varve.kafka;

import static dev.varve.Story.D23;
import static dev.varve.Story.D24;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.protobuf.CodedOutputStream;
import dev.varve.Servers;
import dev.varve.Story;
import dev.varve.shared.text.Digest;
import dev.varve.shared.text.Json;
import java.io.ByteArrayOutputStream;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.io.EncoderFactory;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Against Apicurio's registry, through the API that it shares with Confluent's. */
@SuppressWarnings("FutureReturnValueIgnored")
@Tag("slow")
class RegistryTest {
    private static final String ORDER = """
            {`type`: `record`, `name`: `Order`, `fields`: [{`name`: `id`, `type`: `long`},
            {`name`: `price`, `type`: {`type`: `bytes`, `logicalType`: `decimal`, `precision`: 8, `scale`: 2}},
            {`name`: `day`, `type`: {`type`: `int`, `logicalType`: `date`}},
            {`name`: `ts`, `type`: [`null`, {`type`: `long`, `logicalType`: `timestamp-micros`}]}%s]}""".replace('`', '"');

    private static String url;

    private final String topic = "t" + Digest.randomId();

    @RegisterExtension
    final Story story = new Story().timezone("Europe/Berlin");

    @BeforeAll
    static void start() {
        int port = Servers.freePort();
        Servers.start(
                "registry",
                Map.of("QUARKUS_HTTP_HOST", "127.0.0.1", "QUARKUS_HTTP_PORT", String.valueOf(port)),
                List.of(Servers.program("apicurio-registry").toString()));
        Servers.awaitPort(port);
        url = "http://127.0.0.1:" + port + "/apis/ccompat/v7";
    }

    private void source(String registry) {
        story.source(
                "t",
                "kafka: {servers: '%s', topic: %s, registry: {url: '%s'}}, delivery: cdc, key: id"
                        .formatted(Broker.PLAIN, topic, registry));
    }

    @BeforeEach
    void createTopic() {
        Broker.create(topic, 1);
        source(url);
    }

    private int register(String subject, String type, String schema, JsonNode... references) throws Exception {
        ObjectNode body = Json.object().put("schemaType", type).put("schema", schema);
        body.putArray("references").addAll(List.of(references));
        HttpResponse<String> answer = HttpClient.newHttpClient()
                .send(
                        HttpRequest.newBuilder(URI.create(url + "/subjects/" + topic + subject + "/versions"))
                                .header("Content-Type", "application/vnd.schemaregistry.v1+json")
                                .POST(HttpRequest.BodyPublishers.ofString(body.toString()))
                                .build(),
                        HttpResponse.BodyHandlers.ofString());
        assertThat(answer.statusCode()).as(answer.body()).isEqualTo(200);
        return Json.parse(answer.body()).path("id").asInt();
    }

    private static byte[] framed(int id, byte[] content) {
        return ByteBuffer.allocate(5 + content.length)
                .put((byte) 0)
                .putInt(id)
                .put(content)
                .array();
    }

    private byte[] avro(String subject, String text, Object... values) throws Exception {
        Schema schema = new Schema.Parser().parse(text);
        GenericRecord record = new GenericData.Record(schema);
        IntStream.range(0, values.length).forEach(i -> record.put(i, values[i]));
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        new GenericDatumWriter<>(schema).write(record, EncoderFactory.get().directBinaryEncoder(out, null));
        return framed(register(subject, "AVRO", text), out.toByteArray());
    }

    private byte[] order(long id) throws Exception {
        return avro("-value", ORDER.formatted(""), id, ByteBuffer.wrap(new byte[] {-1, 6}), -1, 1_592_906_400_000_001L);
    }

    private void send(byte[] key, byte[] value) {
        try (KafkaProducer<byte[], byte[]> producer = new KafkaProducer<>(
                Map.of("bootstrap.servers", Broker.PLAIN), new ByteArraySerializer(), new ByteArraySerializer())) {
            producer.send(new ProducerRecord<>(topic, key, value));
        }
    }

    @Test
    void avroKeepsItsLogicalTypesAsItsSchemaChangesAndATombstonesKeyIsDecoded() throws Exception {
        send(null, order(1));
        send(null, order(2));
        story.runOn(D23);
        send(
                null,
                avro(
                        "-value",
                        ORDER.formatted(
                                ", {\"name\": \"tags\", \"type\": {\"type\": \"array\", \"items\": \"string\"}, \"default\": []}"),
                        3L,
                        ByteBuffer.wrap(new byte[] {1}),
                        0,
                        null,
                        List.of("007")));
        send(
                avro(
                        "-key",
                        "{`type`: `record`, `name`: `Key`, `fields`: [{`name`: `id`, `type`: `long`}]}"
                                .replace('`', '"'),
                        2L),
                null);
        story.runOn(D24);

        assertThat(story.columns("bronze.t"))
                .containsExactly("id long", "price decimal(8,2)", "day date", "ts timestamp", "tags array<string>");
        assertThat(story.latest("from bronze.t order by id"))
                .containsExactly("1 -2.50 1969-12-31 2020-06-23T10:00:00.000001Z null", "3 0.01 1970-01-01 null [007]");
    }

    @Test
    void protobufFindsItsMessageItsImportsAndItsDefaults() throws Exception {
        register("-state", "PROTOBUF", "syntax = \"proto3\"; enum State { NEW = 0; PAID = 1; }");
        int id = register(
                "-value",
                "PROTOBUF",
                """
                syntax = "proto3";
                import "state.proto";
                import "google/protobuf/timestamp.proto";
                message Other { string text = 1; }
                message Order { int64 id = 1; State state = 2; google.protobuf.Timestamp ts = 3; uint32 large = 4; int32 zero = 5; optional int32 absent = 6; }""",
                Json.object()
                        .put("name", "state.proto")
                        .put("subject", topic + "-state")
                        .put("version", 1));
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        CodedOutputStream out = CodedOutputStream.newInstance(bytes);
        // The path to the second message: one step, to index 1.
        out.writeSInt32NoTag(1);
        out.writeSInt32NoTag(1);
        out.writeInt64(1, 9_007_199_254_740_993L);
        out.writeEnum(2, 1);
        out.writeMessage(
                3,
                com.google.protobuf.Timestamp.newBuilder()
                        .setSeconds(1_592_906_400)
                        .build());
        out.writeUInt32(4, -1);
        out.flush();
        send(null, framed(id, bytes.toByteArray()));
        story.run();

        assertThat(story.latest("from bronze.t"))
                .containsExactly("9007199254740993 PAID 2020-06-23T10:00:00Z 4294967295 0 null");
    }

    @Test
    void jsonIsReadBehindItsSchemasId() throws Exception {
        send(
                null,
                framed(
                        register(
                                "-value",
                                "JSON",
                                "{\"$schema\": \"http://json-schema.org/draft-07/schema#\", \"type\": \"object\"}"),
                        "{\"id\": 1, \"v\": \"ü\"}".getBytes(UTF_8)));
        story.run();

        assertThat(story.latest("from bronze.t")).containsExactly("1 ü");
    }

    @Test
    void aRegistryThatIsDownOrLacksTheSchemaHoldsTheTopicEvenUnderQuarantine() throws Exception {
        send(null, order(1));
        story.source(
                "t",
                "kafka: {servers: '%s', topic: %s}, delivery: cdc, key: id, on_bad_row: quarantine"
                        .formatted(Broker.PLAIN, topic));
        assertThat(story.failure()).contains("registry");
        source("http://127.0.0.1:" + Servers.freePort());
        assertThat(story.failure()).contains("registry");
        story.source(
                "t",
                "kafka: {servers: '%s', topic: %s, registry: {url: '%s'}}, delivery: cdc, key: id, on_bad_row: quarantine"
                        .formatted(Broker.PLAIN, topic, url));
        send(null, Arrays.copyOf(order(2), 6));
        story.run();
        assertThat(story.latest("select id from bronze.t")).containsExactly("1");
        assertThat(story.count("bronze.t__rejects")).isOne();

        send(null, order(3));
        send(null, framed(999_999, new byte[] {2}));
        assertThat(story.failure()).contains("999999");
        assertThat(story.failure()).contains("999999");
        assertThat(story.count("bronze.t__rejects")).isOne();
    }
}
