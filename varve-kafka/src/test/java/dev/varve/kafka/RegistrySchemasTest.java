package dev.varve.kafka;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.CodedOutputStream;
import com.google.protobuf.Descriptors.Descriptor;
import dev.varve.Story;
import dev.varve.shared.text.Digest;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.io.EncoderFactory;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** What Avro's and Protobuf's own libraries encode must load as the values that went in. */
@Tag("slow")
class RegistrySchemasTest {
    @RegisterExtension
    final Story story = new Story();

    private final String topic = "t" + Digest.randomId();
    private RegistryStandIn registry;

    @BeforeEach
    void createTopic() throws IOException {
        registry = new RegistryStandIn();
        Broker.create(topic, 1);
        story.source(
                "t",
                "kafka: {servers: '%s', topic: %s, registry: {url: '%s'}}, delivery: events, event_time: sent, metadata: {sent: timestamp}"
                        .formatted(Broker.PLAIN, topic, registry.url()));
    }

    @AfterEach
    void stop() {
        registry.close();
    }

    @SuppressWarnings("FutureReturnValueIgnored")
    private void load(int id, List<byte[]> records) {
        try (KafkaProducer<byte[], byte[]> producer = new KafkaProducer<>(
                Map.of("bootstrap.servers", Broker.PLAIN), new ByteArraySerializer(), new ByteArraySerializer())) {
            records.forEach(record -> producer.send(new ProducerRecord<>(
                    topic,
                    ByteBuffer.allocate(5 + record.length)
                            .put((byte) 0)
                            .putInt(id)
                            .put(record)
                            .array())));
        }
        story.run();
    }

    private void assertLoaded(List<Facts> rows, Object schema) {
        IntStream.range(0, rows.size())
                .forEach(i -> assertThat(story.rows(rows.get(i).unmetBy(i + 1)))
                        .as("row %s of %s, in %s", i + 1, schema, story.columns("bronze.t"))
                        .containsExactly(""));
    }

    static LongStream seeds() {
        return LongStream.range(0, Long.getLong("registry.schemas", 30));
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void anyAvroSchema(long seed) throws IOException {
        Random random = new Random(new SplittableRandom(seed).nextLong());
        RandomAvro avro = new RandomAvro(random);
        Schema schema = avro.record(0);
        List<Facts> rows = Stream.generate(() -> new Facts(random)).limit(6).toList();
        List<byte[]> records = new ArrayList<>();
        for (Facts facts : rows) {
            ByteArrayOutputStream bytes = new ByteArrayOutputStream();
            new GenericDatumWriter<>(schema)
                    .write(avro.value(schema, "", facts), EncoderFactory.get().directBinaryEncoder(bytes, null));
            records.add(bytes.toByteArray());
        }
        // Half of the schemas have their record in a reference, and all have a namespace that Avro's rules forbid.
        String text = schema.toString().replace("\"shop", "\"web-shop");
        boolean refers = random.nextBoolean();
        registry.register("order", "AVRO", text);
        int id = refers
                ? registry.register(topic + "-value", "AVRO", "[\"web-shop." + schema.getName() + "\"]", "order")
                : 1;
        records.replaceAll(record -> refers
                ? ByteBuffer.allocate(record.length + 1)
                        .put((byte) 0)
                        .put(record)
                        .array()
                : record);

        load(id, records.subList(0, 2));
        load(id, records.subList(2, 6));

        assertLoaded(rows, schema);
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void anyProtobufSchema(long seed) throws Exception {
        Random random = new Random(new SplittableRandom(seed).nextLong());
        RandomProtobuf protobuf = new RandomProtobuf(random);
        List<Integer> indexes = new ArrayList<>();
        Descriptor type = null;
        for (List<Descriptor> level = protobuf.compile(story).getMessageTypes();
                !level.isEmpty() && (type == null || random.nextBoolean()); ) {
            indexes.add(random.nextInt(level.size()));
            type = level.get(indexes.get(indexes.size() - 1));
            level = type.getNestedTypes().stream()
                    .filter(nested -> !nested.getOptions().getMapEntry())
                    .toList();
        }
        List<Facts> rows = Stream.generate(() -> new Facts(random)).limit(6).toList();
        List<byte[]> records = new ArrayList<>();
        for (Facts facts : rows) {
            ByteArrayOutputStream bytes = new ByteArrayOutputStream();
            CodedOutputStream out = CodedOutputStream.newInstance(bytes);
            for (int step : indexes.equals(List.of(0))
                    ? indexes
                    : Stream.concat(Stream.of(indexes.size()), indexes.stream()).toList()) {
                out.writeSInt32NoTag(step);
            }
            protobuf.value(type, "", facts).writeTo(out);
            out.flush();
            records.add(bytes.toByteArray());
        }
        registry.register("options.proto", "PROTOBUF", protobuf.files.get("options.proto"));
        registry.register("common/money.proto", "PROTOBUF", protobuf.files.get("common/money.proto"), "options.proto");
        int id = registry.register(
                topic + "-value", "PROTOBUF", protobuf.files.get("order.proto"), "common/money.proto", "options.proto");

        load(id, records.subList(0, 2));
        load(id, records.subList(2, 6));

        assertLoaded(rows, type.getFullName());
    }

    @Test
    void anIdAndItsReferencesAreThoseOfTheTopicsContext() {
        for (String context : List.of("", ":.finance:")) {
            registry.register(
                    context + "money.proto",
                    "PROTOBUF",
                    "syntax = 'proto3'; message Money { int32 %s = 1; }"
                            .formatted(context.isEmpty() ? "other" : "cents"));
            registry.register(
                    context.isEmpty() ? "other-value" : context + topic + "-value",
                    "PROTOBUF",
                    "syntax = 'proto3'; import 'money.proto'; import 'confluent/meta.proto'; message Order { Money total = 1 [(confluent.field_meta) = {params: [{key: 'a', value: 'b'}]}]; }"
                            .replace("total", context.isEmpty() ? "other" : "total"),
                    "money.proto");
        }

        load(2, List.of(new byte[] {0, 10, 2, 8, 7}));

        assertThat(story.rows("select total.cents from bronze.t")).containsExactly("7");
    }

    @Test
    void aTypeFromAFileThatIsNotRegisteredIsNoEmptyMessage() {
        int id = registry.register(
                "order", "PROTOBUF", "syntax = 'proto3'; import 'money.proto'; message Order { Money total = 1; }");

        assertThatThrownBy(() -> load(id, List.of(new byte[] {0, 10, 2, 8, 7}))).hasMessageContaining("Money");
    }

    @Test
    void aRecordWithinItselfKeepsItsDecimalsAsText() {
        int id = registry.register(
                "part",
                "AVRO",
                "{`type`: `record`, `name`: `Part`, `fields`: [{`name`: `price`, `type`: {`type`: `bytes`, `logicalType`: `decimal`, `precision`: 4, `scale`: 2}}, {`name`: `of`, `type`: [`null`, `Part`]}]}"
                        .replace('`', '"'));

        load(id, List.of(new byte[] {2, 1, 2, 2, 125, 0}));

        assertThat(story.rows("select price, \"of\" from bronze.t"))
                .containsExactly("0.01 {\"price\": 1.25, \"of\": null}");
    }

    @Test
    void aUnionThatGainsATypeKeepsItsColumn() {
        for (String types : List.of("`null`, `string`", "`null`, `string`, `long`")) {
            load(
                    registry.register(
                            "value" + types.length(),
                            "AVRO",
                            "{`type`: `record`, `name`: `R`, `fields`: [{`name`: `u`, `type`: [%s]}]}"
                                    .formatted(types)
                                    .replace('`', '"')),
                    List.of(new byte[] {2, 2, 'a'}));
        }

        assertThat(story.rows("select u from bronze.t")).containsExactly("a", "a");
    }

    @Test
    void protobufsDecimalsAreExact() {
        int id = registry.register(
                "order",
                "PROTOBUF",
                "syntax = 'proto3'; import 'confluent/type/decimal.proto'; message Order { confluent.type.Decimal total = 1; }");

        load(id, List.of(new byte[] {0, 10, 5, 10, 1, 1, 24, 1}, new byte[] {0, 10, 5, 10, 1, 2, 24, 1}));

        assertThat(story.rows("select sum(total) from bronze.t")).containsExactly("0.300000000");
    }
}
