package dev.varve.maintain;

import dev.varve.table.Partition;
import dev.varve.value.Slice;
import dev.varve.value.WrittenRows;
import java.util.Collection;
import java.util.List;

/** A written file, and the partition that it is for. */
public record Part(WrittenRows file, Partition partition) {
    public static List<Part> of(Slice slice, Collection<WrittenRows> files) {
        return files.stream().map(file -> new Part(file, Partition.of(slice))).toList();
    }

    public static long rows(Collection<Part> parts) {
        return parts.stream().mapToLong(part -> part.file().rows()).sum();
    }
}
