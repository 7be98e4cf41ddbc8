package dev.varve.table.kernel;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;

/** What a table's log adds up to at one version, free of Kernel's types. */
public record Replay(
        long version,
        int readerVersion,
        int writerVersion,
        Set<String> readerFeatures,
        Set<String> writerFeatures,
        String id,
        String name,
        long created,
        String schema,
        List<String> partitionColumns,
        Map<String, String> properties,
        String description,
        List<File> files,
        Map<String, String> domains) {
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
