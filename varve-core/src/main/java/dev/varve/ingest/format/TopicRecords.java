package dev.varve.ingest.format;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** A partition's records on their way from a broker to intake: a scratch file of offsets, keys and values, whose bytes are as they came. */
public final class TopicRecords implements Closeable {
    private static final int BUFFER = 1 << 16;
    private final DataOutputStream out;

    /** @param value null in a tombstone */
    @SuppressWarnings("ArrayRecordComponent")
    record Message(long offset, byte @Nullable [] key, byte @Nullable [] value) {}

    public TopicRecords(Path file) throws IOException {
        this.out = new DataOutputStream(new BufferedOutputStream(Files.newOutputStream(file), BUFFER));
    }

    public void add(long offset, byte @Nullable [] key, byte @Nullable [] value) throws IOException {
        out.writeByte(0);
        out.writeLong(offset);
        write(key);
        write(value);
    }

    private void write(byte @Nullable [] bytes) throws IOException {
        out.writeInt(bytes == null ? -1 : bytes.length);
        out.write(bytes == null ? new byte[0] : bytes);
    }

    static Cursor<Message> read(Path file) throws IOException {
        DataInputStream in = new DataInputStream(new BufferedInputStream(Files.newInputStream(file), BUFFER));
        return Cursor.of(in, () -> in.read() < 0 ? null : new Message(in.readLong(), bytes(in), bytes(in)));
    }

    private static byte @Nullable [] bytes(DataInputStream in) throws IOException {
        int length = in.readInt();
        return length < 0 ? null : in.readNBytes(length);
    }

    @Override
    public void close() throws IOException {
        out.close();
    }
}
