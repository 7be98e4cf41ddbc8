package dev.varve.run;

import dev.varve.model.Input;
import dev.varve.model.Timeline;
import dev.varve.table.DataFile;
import dev.varve.table.Lake;
import dev.varve.table.TableSnapshot;
import dev.varve.value.Failure;
import dev.varve.value.InputStamp;
import dev.varve.value.Slice;
import dev.varve.value.TableName;
import dev.varve.value.Window;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiFunction;
import java.util.stream.Stream;

/** Finds again what a stamp stands for: in the version that was read, or else in any that still has the same content. Safe for use by several threads. */
public final class PastReads {
    private record Version(TableName table, long number, Optional<Slice> pin) {}

    /** A version of an input, and its slices that hold what was read. */
    public record Read(TableSnapshot table, List<Slice> slices) {}

    private final Lake lake;
    private final ZoneId zone;
    private final Map<Version, Timeline> timelines = new ConcurrentHashMap<>();

    public PastReads(Lake lake, ZoneId zone) {
        this.lake = lake;
        this.zone = zone;
    }

    public Read find(Input input, InputStamp stamp) {
        try {
            TableSnapshot table = lake.snapshot(stamp.table(), stamp.tableVersion());
            Timeline timeline = timeline(input, stamp, table);
            // A table that was dropped and made again has other rows under the same numbers.
            if (stamp.window().mode() == Window.Mode.BY || holds(timeline, stamp)) {
                return new Read(table, timeline.slices(stamp.window()));
            }
            throw Lake.gone(stamp.table(), stamp.tableVersion());
        } catch (Failure e) {
            Optional<Long> next =
                    Optional.ofNullable(lake.folder(stamp.table()).versions().higher(stamp.tableVersion()));
            return Stream.concat(Stream.of(lake.snapshot(stamp.table()).version()), next.stream())
                    .map(version -> lake.snapshot(stamp.table(), version))
                    .filter(table -> holds(timeline(input, stamp, table), stamp))
                    .findFirst()
                    .map(table -> new Read(table, timeline(input, stamp, table).slices(stamp.window())))
                    .orElseThrow(() -> e);
        }
    }

    private static boolean holds(Timeline timeline, InputStamp stamp) {
        return stamp.content().equals(timeline.read(stamp.window()).content());
    }

    private Timeline timeline(Input input, InputStamp stamp, TableSnapshot table) {
        return timelines.computeIfAbsent(
                new Version(stamp.table(), table.version(), stamp.pin()),
                version -> Timeline.pinned(input, table.state(), stamp.pin().orElse(Slice.WHOLE), zone));
    }

    /** The files of those slices. Where a slice's content is still the same, today's files serve, which vacuum cannot have removed. */
    List<DataFile> files(Read read) {
        TableSnapshot today = lake.snapshot(read.table.name());
        BiFunction<TableSnapshot, Slice, Optional<String>> content = (table, slice) -> table.state()
                .receipt(slice)
                .filter(receipt -> !receipt.isDropped())
                .map(receipt -> table.state().generation() + receipt.contentId());
        return read.slices.stream()
                .flatMap(slice -> {
                    if (content.apply(today, slice).equals(content.apply(read.table, slice))) {
                        return today.files(slice).stream();
                    }
                    if (!read.table.files(slice).stream().allMatch(lake.folder(today.name())::has)) {
                        throw Lake.gone(today.name(), read.table.version());
                    }
                    return read.table.files(slice).stream();
                })
                .toList();
    }
}
