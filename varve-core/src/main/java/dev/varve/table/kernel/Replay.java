package dev.varve.table.kernel;

import java.util.List;
import java.util.Map;
import java.util.Set;

/** What a table's log adds up to at one version, free of Kernel's types. */
public record Replay(
        long version,
        int readerVersion,
        int writerVersion,
        Set<String> writerFeatures,
        String id,
        long created,
        String schema,
        List<String> partitionColumns,
        Map<String, String> properties,
        String description,
        List<File> files,
        Map<String, String> domains) {
    public record File(String path, Map<String, String> partition, long size, long modified, String statistics) {}
}
