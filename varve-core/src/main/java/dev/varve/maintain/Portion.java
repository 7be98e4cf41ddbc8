package dev.varve.maintain;

import dev.varve.table.Partition;
import dev.varve.value.Slice;
import dev.varve.value.WrittenRows;
import java.util.Collection;
import java.util.List;

/** Written rows, and the partition that they are for. */
public record Portion(WrittenRows written, Partition partition) {
    public static List<Portion> of(Slice slice, Collection<WrittenRows> files) {
        return files.stream()
                .map(file -> new Portion(file, Partition.of(slice)))
                .toList();
    }

    public static long rows(Collection<Portion> portions) {
        return portions.stream().mapToLong(portion -> portion.written().rows()).sum();
    }
}
