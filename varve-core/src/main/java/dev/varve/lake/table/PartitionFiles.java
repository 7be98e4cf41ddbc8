package dev.varve.lake.table;

import dev.varve.lake.parquet.ParquetOutput;
import dev.varve.shared.time.Slice;
import java.util.Collection;
import java.util.List;

/** The written files of one partition. */
public record PartitionFiles(ParquetOutput written, Partition partition) {
    public static List<PartitionFiles> of(Slice slice, Collection<ParquetOutput> files) {
        return files.stream()
                .map(file -> new PartitionFiles(file, Partition.of(slice)))
                .toList();
    }

    public static long rows(Collection<PartitionFiles> parts) {
        return parts.stream().mapToLong(part -> part.written().rows()).sum();
    }
}
