package dev.varve.shared.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

/** Reads what a {@link Packer} wrote, in the same order. */
public final class Unpacker {
    private final ByteBuffer bytes;
    private final List<Object> shared = new ArrayList<>();

    private Unpacker(byte[] bytes) {
        this.bytes = ByteBuffer.wrap(bytes);
    }

    /** Returns empty if the bytes are damaged or of another layout. */
    public static Optional<Unpacker> of(byte[] bytes, String layout) {
        Unpacker in = new Unpacker(bytes);
        return bytes.length >= Long.BYTES + Integer.BYTES
                        && in.number() == Packer.checksum(bytes)
                        && in.text().equals(layout)
                ? Optional.of(in)
                : Optional.empty();
    }

    public long number() {
        return bytes.getLong();
    }

    public int count() {
        return bytes.getInt();
    }

    public boolean flag() {
        return count() != 0;
    }

    public String text() {
        int length = count();
        int start = bytes.position();
        bytes.position(start + length);
        return new String(bytes.array(), start, length, UTF_8);
    }

    public List<String> texts() {
        return list(this::text);
    }

    public Map<String, String> entries() {
        Map<String, String> entries = new LinkedHashMap<>();
        for (int left = count(); left > 0; left--) {
            entries.put(text(), text());
        }
        return entries;
    }

    public <T> List<T> list(Supplier<T> read) {
        List<T> items = new ArrayList<>();
        for (int left = count(); left > 0; left--) {
            items.add(read.get());
        }
        return List.copyOf(items);
    }

    public <T> Optional<T> optional(Supplier<T> read) {
        return flag() ? Optional.of(read.get()) : Optional.empty();
    }

    public <T> T shared(Class<T> type, Supplier<T> read) {
        int index = count();
        if (index >= 0) {
            return type.cast(shared.get(index));
        }
        T value = read.get();
        shared.add(value);
        return value;
    }
}
