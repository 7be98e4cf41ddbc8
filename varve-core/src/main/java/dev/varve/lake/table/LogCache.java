package dev.varve.lake.table;

import dev.varve.lake.table.kernel.LogState;
import dev.varve.shared.text.BuildId;
import dev.varve.shared.text.Packer;
import dev.varve.shared.text.Unpacker;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** A table at one version, with its receipts as they were parsed. It is disposable, so a change of the layout needs only another {@link #LAYOUT}. */
final class LogCache {
    private static final String LAYOUT = "log 3";

    private LogCache() {}

    static byte[] write(TableSnapshot table, String entryHash) {
        Protocol protocol = table.identity().protocol();
        TableMetadata metadata = table.metadata();
        Packer out = new Packer(LAYOUT)
                .number(table.version())
                .count(protocol.readerVersion())
                .count(protocol.writerVersion())
                .texts(protocol.readerFeatures())
                .texts(protocol.writerFeatures())
                .text(table.id())
                .text(table.identity().name())
                .number(table.identity().created())
                .text(table.schemaString())
                .texts(metadata.partitionColumns())
                .entries(metadata.properties())
                .text(metadata.description());
        out.list(
                        table.files(),
                        file -> out.text(file.path())
                                .entries(file.partition())
                                .number(file.size())
                                .number(file.modified())
                                .text(file.statistics())
                                .entries(file.tags()))
                .entries(table.domains())
                .text(entryHash)
                .text(BuildId.OWN);
        PackedReceipts.write(out, table.isManaged() ? table.state().receipts().values() : List.of());
        return out.bytes();
    }

    /** Returns empty if it is damaged or of another layout. */
    static Optional<LogReader.HashedLog> read(byte[] bytes) {
        return Unpacker.of(bytes, LAYOUT).map(LogCache::read);
    }

    private static LogReader.HashedLog read(Unpacker in) {
        LogState log = new LogState(
                in.number(),
                new LogState.ProtocolAction(in.count(), in.count(), Set.copyOf(in.texts()), Set.copyOf(in.texts())),
                new LogState.MetadataAction(
                        in.text(), in.text(), in.number(), in.text(), in.texts(), in.entries(), in.text()),
                in.list(() -> new LogState.File(
                        in.text(), in.entries(), in.number(), in.number(), in.text(), in.entries(), Optional.empty())),
                in.entries());
        return new LogReader.HashedLog(
                log,
                in.text(),
                in.text().equals(BuildId.OWN)
                        ? new ParsedReceipts(log.domains(), PackedReceipts.read(in))
                        : ParsedReceipts.NONE);
    }
}
