package dev.varve.build;

import dev.varve.catalog.Catalog;
import dev.varve.error.Failure;
import dev.varve.model.Input;
import dev.varve.model.InputTimeline;
import dev.varve.receipt.InputStamp;
import dev.varve.schema.TableName;
import dev.varve.table.DataFile;
import dev.varve.table.TableSnapshot;
import dev.varve.time.Slice;
import dev.varve.time.Window;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiFunction;
import java.util.stream.Stream;

/**
 * Finds the rows that an {@link InputStamp} refers to: in the version that was read, or else in any version with the same content. Safe for
 * use by several threads.
 */
public final class PastReads {
    private record Version(TableName table, long number, Optional<Slice> pin) {}

    /** A version of an input, and its slices that hold what was read. */
    public record Read(TableSnapshot table, List<Slice> slices) {}

    private final Catalog catalog;
    private final ZoneId zone;
    private final Map<Version, InputTimeline> timelines = new ConcurrentHashMap<>();

    public PastReads(Catalog catalog, ZoneId zone) {
        this.catalog = catalog;
        this.zone = zone;
    }

    public Read find(Input input, InputStamp stamp) {
        try {
            TableSnapshot table = catalog.snapshot(stamp.table(), stamp.tableVersion());
            InputTimeline timeline = timeline(input, stamp, table);
            // A table that was dropped and made again has other rows under the same numbers.
            if (stamp.window().mode() == Window.Mode.BY || holds(timeline, stamp)) {
                return new Read(table, timeline.slices(stamp.window()));
            }
            throw Catalog.gone(stamp.table(), stamp.tableVersion());
        } catch (Failure e) {
            Optional<Long> next =
                    Optional.ofNullable(catalog.folder(stamp.table()).versions().higher(stamp.tableVersion()));
            return Stream.concat(Stream.of(catalog.snapshot(stamp.table()).version()), next.stream())
                    .map(version -> catalog.snapshot(stamp.table(), version))
                    .filter(table -> holds(timeline(input, stamp, table), stamp))
                    .findFirst()
                    .map(table -> new Read(table, timeline(input, stamp, table).slices(stamp.window())))
                    .orElseThrow(() -> e);
        }
    }

    private static boolean holds(InputTimeline timeline, InputStamp stamp) {
        return stamp.content().equals(timeline.read(stamp.window()).content());
    }

    private InputTimeline timeline(Input input, InputStamp stamp, TableSnapshot table) {
        return timelines.computeIfAbsent(
                new Version(stamp.table(), table.version(), stamp.pin()),
                version ->
                        InputTimeline.pinned(input, table.state(), stamp.pin().orElse(Slice.WHOLE), zone));
    }

    /** The files of those slices. Where a slice's content is still the same, today's files serve, which vacuum cannot have removed. */
    public List<DataFile> files(Read read) {
        TableSnapshot today = catalog.snapshot(read.table.name());
        BiFunction<TableSnapshot, Slice, Optional<String>> content = (table, slice) -> table.state()
                .receipt(slice)
                .filter(receipt -> !receipt.isDropped())
                .map(receipt -> table.state().generation() + receipt.contentId());
        return read.slices.stream()
                .flatMap(slice -> {
                    if (content.apply(today, slice).equals(content.apply(read.table, slice))) {
                        return today.files(slice).stream();
                    }
                    if (!read.table.files(slice).stream().allMatch(catalog.folder(today.name())::has)) {
                        throw Catalog.gone(today.name(), read.table.version());
                    }
                    return read.table.files(slice).stream();
                })
                .toList();
    }
}
