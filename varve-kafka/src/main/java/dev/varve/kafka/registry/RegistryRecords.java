package dev.varve.kafka.registry;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.json.JsonWriteFeature;
import dev.varve.pipeline.ingest.records.TopicRecords.Payload;
import dev.varve.project.Feed;
import dev.varve.shared.error.Failure;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/** Keys and values in the registry's wire format: a zero byte, the schema's id in four, and the record. */
public final class RegistryRecords {
    private static final int PREFIX = 5;
    private static final JsonFactory JSON =
            JsonFactory.builder().disable(JsonWriteFeature.WRITE_NAN_AS_STRINGS).build();

    private final RegistryClient client;
    private final String subject;
    private final Map<Integer, Optional<Decoder>> decoders = new HashMap<>();

    private RegistryRecords(RegistryClient client, String subject) {
        this.client = client;
        this.subject = subject;
    }

    /**
     * Returns empty if the feed names no registry.
     *
     * @param part {@code key} or {@code value}
     */
    public static Optional<RegistryRecords> of(Feed feed, String part, Duration patience) {
        return feed.settings().containsKey(Feed.REGISTRY + Feed.URL)
                ? Optional.of(
                        new RegistryRecords(new RegistryClient(feed.settings(), patience), feed.name() + "-" + part))
                : Optional.empty();
    }

    /** Decodes a value, or a tombstone's key. An unknown id is no fault of the record, so it fails the load, and is never quarantined. */
    public Payload required(byte[] bytes) {
        return decode(bytes)
                .orElseThrow(() -> new Failure(
                        "the schema registry does not know the schema with id %s. Check that its url under registry is the one that the producer uses, with its /contexts/.NAME if it has one. Apicurio's ends in /apis/ccompat/v7."
                                .formatted(id(bytes))));
    }

    /** Decodes a key that may never be needed. It may as well be a plain number that begins with a zero byte. */
    public Payload optional(byte[] bytes) {
        // A counter as a key would ask the registry for each new value.
        boolean mayAsk = !isFramed(bytes)
                || decoders.containsKey(id(bytes))
                || decoders.values().stream().filter(Optional::isEmpty).count() < 10;
        return (mayAsk ? decode(bytes) : Optional.<Payload>empty())
                .orElseGet(() -> new Payload(bytes, "", "has a schema that the registry does not know."));
    }

    private static boolean isFramed(byte[] bytes) {
        // No schema has the id 0, and a small number in eight bytes begins so.
        return bytes.length >= PREFIX && bytes[0] == 0 && id(bytes) != 0;
    }

    private static int id(byte[] bytes) {
        return ByteBuffer.wrap(bytes).getInt(1);
    }

    private Optional<Payload> decode(byte[] bytes) {
        if (!isFramed(bytes)) {
            return Optional.of(Payload.of(bytes));
        }
        int id = id(bytes);
        return decoders.computeIfAbsent(id, any -> client.schema(id, subject).map(schema -> decoder(id, schema)))
                .map(decoder -> {
                    ByteArrayOutputStream json = new ByteArrayOutputStream();
                    try (JsonGenerator out = JSON.createGenerator(json)) {
                        String schema = decoder.decode(Arrays.copyOfRange(bytes, PREFIX, bytes.length), out);
                        out.flush();
                        return new Payload(json.toByteArray(), schema, "");
                    } catch (IOException | RuntimeException | StackOverflowError e) {
                        return new Payload(
                                bytes,
                                "",
                                "does not fit its schema, which has the id %s: %s."
                                        .formatted(id, requireNonNullElse(e.getMessage(), "it is cut off")));
                    }
                });
    }

    private static Decoder decoder(int id, RegistryClient.Registered schema) {
        try {
            return switch (schema.type()) {
                case "AVRO" -> new AvroDecoder(schema);
                case "JSON" -> new JsonDecoder(schema);
                case "PROTOBUF" -> new ProtobufDecoder(schema);
                default -> throw new IllegalArgumentException("its type is " + schema.type());
            };
        } catch (RuntimeException e) {
            throw new Failure("the schema with id %s cannot be read: %s".formatted(id, Failure.messageOf(e)), e);
        }
    }
}
