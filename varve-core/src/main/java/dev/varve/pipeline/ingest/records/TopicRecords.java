package dev.varve.pipeline.ingest.records;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.varve.pipeline.ingest.format.Cursor;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A partition's records on their way from a broker to intake, in a scratch file. */
public final class TopicRecords implements Closeable {
    private static final int BUFFER = 1 << 16;

    private final DataOutputStream out;
    private final Map<String, Integer> schemas = new HashMap<>();

    /**
     * A record's key or value.
     *
     * @param bytes as they came, or JSON if they were behind a schema registry
     * @param schema of that JSON, in Kafka Connect's form; or empty
     * @param problem why the bytes could not be decoded; or empty
     */
    @SuppressWarnings("ArrayRecordComponent")
    public record Payload(byte[] bytes, String schema, String problem) {
        public static Payload of(byte[] bytes) {
            return new Payload(bytes, "", "");
        }
    }

    /**
     * @param timestamp in milliseconds; negative if there is none
     * @param value null in a tombstone
     */
    public record Message(
            long offset,
            long timestamp,
            Map<String, byte[]> headers,
            @Nullable Payload key,
            @Nullable Payload value) {}

    /**
     * @param partitions how many the topic has
     * @param loadedBefore the record before the first, where that may tell what the first means
     */
    public TopicRecords(Path file, int partitions, Optional<Message> loadedBefore) throws IOException {
        this.out = new DataOutputStream(new BufferedOutputStream(Files.newOutputStream(file), BUFFER));
        out.writeInt(partitions);
        out.writeBoolean(loadedBefore.isPresent());
        if (loadedBefore.isPresent()) {
            add(loadedBefore.get());
        }
    }

    public void add(Message message) throws IOException {
        out.writeByte(0);
        out.writeLong(message.offset);
        out.writeLong(message.timestamp);
        out.writeInt(message.headers.size());
        for (Map.Entry<String, byte[]> header : message.headers.entrySet()) {
            write(header.getKey().getBytes(UTF_8));
            write(header.getValue());
        }
        write(message.key);
        write(message.value);
    }

    /** A schema is written once, and goes by its number from then on. */
    private void write(@Nullable Payload payload) throws IOException {
        if (payload == null) {
            out.writeInt(-1);
            return;
        }
        int known = schemas.size();
        int number = schemas.computeIfAbsent(payload.schema, any -> known);
        out.writeInt(number);
        if (number == known) {
            write(payload.schema.getBytes(UTF_8));
        }
        write(payload.bytes);
        write(payload.problem.getBytes(UTF_8));
    }

    private void write(byte[] bytes) throws IOException {
        out.writeInt(bytes.length);
        out.write(bytes);
    }

    @Override
    public void close() throws IOException {
        out.close();
    }

    /** Reads the file from its start. */
    static final class Reader implements Cursor<Message> {
        private final DataInputStream in;
        private final List<String> schemas = new ArrayList<>();
        private final int partitions;
        private final Optional<Message> loadedBefore;

        Reader(Path file) throws IOException {
            this.in = new DataInputStream(new BufferedInputStream(Files.newInputStream(file), BUFFER));
            this.partitions = in.readInt();
            this.loadedBefore = Optional.ofNullable(in.readBoolean() ? next() : null);
        }

        Optional<Message> loadedBefore() {
            return loadedBefore;
        }

        int partitions() {
            return partitions;
        }

        @Override
        public @Nullable Message next() throws IOException {
            return in.read() < 0 ? null : new Message(in.readLong(), in.readLong(), headers(), payload(), payload());
        }

        private Map<String, byte[]> headers() throws IOException {
            Map<String, byte[]> headers = new HashMap<>();
            for (int left = in.readInt(); left > 0; left--) {
                headers.put(text(), bytes());
            }
            return headers;
        }

        private @Nullable Payload payload() throws IOException {
            int schema = in.readInt();
            if (schema == schemas.size()) {
                schemas.add(text());
            }
            return schema < 0 ? null : new Payload(bytes(), schemas.get(schema), text());
        }

        private String text() throws IOException {
            return new String(bytes(), UTF_8);
        }

        private byte[] bytes() throws IOException {
            return in.readNBytes(in.readInt());
        }

        @Override
        public void close() throws IOException {
            in.close();
        }
    }
}
