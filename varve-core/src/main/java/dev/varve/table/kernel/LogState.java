package dev.varve.table.kernel;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;

/** The state that a table's log gives at one version, without any of Kernel's types. */
public record LogState(
        long version, ProtocolAction protocol, MetadataAction metadata, List<File> files, Map<String, String> domains) {
    public record ProtocolAction(
            int readerVersion, int writerVersion, Set<String> readerFeatures, Set<String> writerFeatures) {}

    public record MetadataAction(
            String id,
            String name,
            long created,
            String schema,
            List<String> partitionColumns,
            Map<String, String> properties,
            String description) {}

    public record File(
            String path,
            Map<String, String> partition,
            long size,
            long modified,
            String statistics,
            Map<String, String> tags,
            Optional<Deletions> deletions) {}

    /**
     * A deletion vector.
     *
     * @param rows reads the positions of the deleted rows, in order
     */
    public record Deletions(String id, long count, Supplier<List<Long>> rows) {}
}
