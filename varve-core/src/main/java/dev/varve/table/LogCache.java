package dev.varve.table;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.varve.table.kernel.LogState;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.zip.CRC32C;

/**
 * A table at one version, in a form that a JVM which has just started reads several times faster than JSON or Parquet: a checksum, and
 * then numbers and counted texts. It is disposable, so a change of the layout needs only another {@link #LAYOUT}.
 */
final class LogCache {
    private static final long LAYOUT = 2;

    private LogCache() {}

    static byte[] write(TableSnapshot table, String entryHash) {
        Protocol protocol = table.identity().protocol();
        TableMetadata metadata = table.metadata();
        Out out = new Out()
                .number(0)
                .number(LAYOUT)
                .number(table.version())
                .number(protocol.readerVersion())
                .number(protocol.writerVersion())
                .texts(protocol.readerFeatures())
                .texts(protocol.writerFeatures())
                .text(table.id())
                .text(table.identity().name())
                .number(table.identity().created())
                .text(table.schemaString())
                .texts(metadata.partitionColumns())
                .entries(metadata.properties())
                .text(metadata.description())
                .number(table.files().size());
        table.files()
                .forEach(file -> out.text(file.path())
                        .entries(file.partition())
                        .number(file.size())
                        .number(file.modified())
                        .text(file.statistics())
                        .entries(file.tags()));
        byte[] bytes = out.entries(table.domains()).text(entryHash).bytes.toByteArray();
        return ByteBuffer.wrap(bytes).putLong(checksum(bytes)).array();
    }

    /** Returns empty if it is damaged or of another layout. */
    static Optional<LogReader.HashedLog> read(byte[] bytes) {
        In in = new In(ByteBuffer.wrap(bytes));
        if (bytes.length < 2 * Long.BYTES || in.number() != checksum(bytes) || in.number() != LAYOUT) {
            return Optional.empty();
        }
        LogState log = new LogState(
                in.number(),
                new LogState.ProtocolAction(
                        (int) in.number(),
                        (int) in.number(),
                        Set.copyOf(in.list(in::text)),
                        Set.copyOf(in.list(in::text))),
                new LogState.MetadataAction(
                        in.text(), in.text(), in.number(), in.text(), in.list(in::text), in.entries(), in.text()),
                in.list(() -> new LogState.File(
                        in.text(), in.entries(), in.number(), in.number(), in.text(), in.entries(), Optional.empty())),
                in.entries());
        return Optional.of(new LogReader.HashedLog(log, in.text()));
    }

    private static long checksum(byte[] bytes) {
        CRC32C sum = new CRC32C();
        sum.update(bytes, Long.BYTES, bytes.length - Long.BYTES);
        return sum.getValue();
    }

    private static final class Out {
        private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();

        Out number(long number) {
            bytes.writeBytes(ByteBuffer.allocate(Long.BYTES).putLong(number).array());
            return this;
        }

        Out text(String text) {
            byte[] encoded = text.getBytes(UTF_8);
            number(encoded.length).bytes.writeBytes(encoded);
            return this;
        }

        Out texts(Collection<String> texts) {
            texts.forEach(number(texts.size())::text);
            return this;
        }

        Out entries(Map<String, String> entries) {
            number(entries.size());
            entries.forEach((key, value) -> text(key).text(value));
            return this;
        }
    }

    private record In(ByteBuffer bytes) {
        long number() {
            return bytes.getLong();
        }

        String text() {
            byte[] encoded = new byte[(int) number()];
            bytes.get(encoded);
            return new String(encoded, UTF_8);
        }

        <T> List<T> list(Supplier<T> item) {
            List<T> items = new ArrayList<>();
            for (long left = number(); left > 0; left--) {
                items.add(item.get());
            }
            return items;
        }

        Map<String, String> entries() {
            Map<String, String> entries = new LinkedHashMap<>();
            for (long left = number(); left > 0; left--) {
                entries.put(text(), text());
            }
            return entries;
        }
    }
}
