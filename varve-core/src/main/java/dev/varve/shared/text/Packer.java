package dev.varve.shared.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.zip.CRC32C;

/**
 * Writes a cache in a form that a JVM which has just started reads several times faster than JSON or Parquet: a checksum, and then numbers and
 * counted texts. {@link Unpacker} has a method for each of these. No stored format uses it.
 */
public final class Packer {
    private ByteBuffer bytes = ByteBuffer.allocate(1 << 12);
    private final Map<Object, Integer> shared = new HashMap<>();

    /** @param layout tells this cache from one that is laid out in another way */
    public Packer(String layout) {
        number(0).text(layout);
    }

    private ByteBuffer room(int more) {
        if (bytes.remaining() < more) {
            bytes = ByteBuffer.allocate(2 * bytes.position() + more).put(bytes.flip());
        }
        return bytes;
    }

    public Packer number(long number) {
        room(Long.BYTES).putLong(number);
        return this;
    }

    public Packer count(int count) {
        room(Integer.BYTES).putInt(count);
        return this;
    }

    public Packer flag(boolean flag) {
        return count(flag ? 1 : 0);
    }

    public Packer text(String text) {
        byte[] encoded = text.getBytes(UTF_8);
        count(encoded.length).room(encoded.length).put(encoded);
        return this;
    }

    public Packer texts(Collection<String> texts) {
        return list(texts, this::text);
    }

    public Packer entries(Map<String, String> entries) {
        return list(entries.entrySet(), entry -> text(entry.getKey()).text(entry.getValue()));
    }

    public <T> Packer list(Collection<T> items, Consumer<T> write) {
        count(items.size());
        items.forEach(write);
        return this;
    }

    public <T> Packer optional(Optional<T> value, Consumer<T> write) {
        flag(value.isPresent());
        value.ifPresent(write);
        return this;
    }

    /** Writes a value that comes many times, and that is then read only once. It must hold no other such value. */
    public <T> Packer shared(T value, Consumer<T> write) {
        Integer known = shared.putIfAbsent(value, shared.size());
        count(known == null ? -1 : known);
        if (known == null) {
            write.accept(value);
        }
        return this;
    }

    public byte[] bytes() {
        byte[] all = Arrays.copyOf(bytes.array(), bytes.position());
        return ByteBuffer.wrap(all).putLong(checksum(all)).array();
    }

    static long checksum(byte[] bytes) {
        CRC32C sum = new CRC32C();
        sum.update(bytes, Long.BYTES, bytes.length - Long.BYTES);
        return sum.getValue();
    }
}
