package dev.varve.pipeline.bind;

import dev.varve.lake.catalog.Catalog;
import dev.varve.lake.parquet.Scan;
import dev.varve.lake.table.DataFile;
import dev.varve.lake.table.TableSnapshot;
import dev.varve.project.model.Input;
import dev.varve.project.model.InputTimeline;
import dev.varve.project.model.UsedColumns;
import dev.varve.shared.error.Failure;
import dev.varve.shared.error.MissingVersion;
import dev.varve.shared.receipt.ColumnIds;
import dev.varve.shared.receipt.InputStamp;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.time.Slice;
import dev.varve.shared.time.Window;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Finds the rows that an {@link InputStamp} refers to: in the version that was read, or else in any version with the same content. Safe for
 * use by several threads.
 */
public final class PastReads implements StoredReads {
    private record Version(TableName table, long number, Optional<Slice> pin, UsedColumns used) {}

    /**
     * A version of an input, and its slices that hold what was read.
     *
     * @param sameToday tells the slices that have since changed only in what the reader does not use
     */
    public record Read(TableSnapshot table, List<Slice> slices, Predicate<Slice> sameToday) {
        /** Creates a read of all columns. */
        public Read(TableSnapshot table, List<Slice> slices) {
            this(table, slices, slice -> false);
        }
    }

    private final Catalog catalog;
    private final ZoneId zone;
    private final Map<Version, InputTimeline> timelines = new ConcurrentHashMap<>();

    public PastReads(Catalog catalog, ZoneId zone) {
        this.catalog = catalog;
        this.zone = zone;
    }

    /** A recipe is stored once, and a reader further on may have made the order of rows count for only some of its slices. */
    @Override
    public Read find(Input input, InputStamp stamp) {
        try {
            return findExactly(input, stamp);
        } catch (MissingVersion e) {
            return findExactly(
                    input.using(input.used().withSequence(!input.used().test(ColumnIds.SEQUENCE))), stamp);
        }
    }

    @Override
    public Scan scan(Read read) {
        return catalog.scan(read.table, files(read));
    }

    /** Returns the version that was read, or what an erase has left of it. */
    private TableSnapshot version(InputStamp stamp) {
        try {
            return catalog.snapshot(stamp.table(), stamp.tableVersion());
        } catch (MissingVersion e) {
            return catalog.production()
                    .retained(stamp.table(), stamp.tableVersion())
                    .orElseThrow(() -> e);
        }
    }

    private Read findExactly(Input input, InputStamp stamp) {
        try {
            TableSnapshot table = version(stamp);
            InputTimeline timeline = timeline(input, stamp, table);
            // A table that was dropped and made again has other rows under the same numbers.
            if (stamp.window().mode() == Window.Mode.BY || holds(timeline, stamp)) {
                return read(input, stamp, table);
            }
            throw catalog.gone(stamp.table(), stamp.tableVersion());
        } catch (Failure e) {
            Optional<Long> next =
                    Optional.ofNullable(catalog.folder(stamp.table()).versions().higher(stamp.tableVersion()));
            return Stream.concat(Stream.of(catalog.snapshot(stamp.table()).version()), next.stream())
                    .map(version -> catalog.snapshot(stamp.table(), version))
                    .filter(table -> holds(timeline(input, stamp, table), stamp))
                    .findFirst()
                    .map(table -> read(input, stamp, table))
                    .orElseThrow(() -> e);
        }
    }

    private Read read(Input input, InputStamp stamp, TableSnapshot table) {
        InputTimeline then = timeline(input, stamp, table);
        UsedColumns used = then.input().used();
        return new Read(table, then.slices(stamp.window()), slice -> {
            TableSnapshot today = catalog.snapshot(table.name());
            Function<TableSnapshot, Optional<String>> values = version -> version.state()
                    .stored(slice)
                    .map(receipt -> receipt.columnIds().of(used));
            return today.state()
                            .typeIds()
                            .of(used)
                            .equals(table.state().typeIds().of(used))
                    && values.apply(today).isPresent()
                    && (values.apply(today).equals(values.apply(table)) || holds(timeline(input, stamp, today), stamp));
        });
    }

    private static boolean holds(InputTimeline timeline, InputStamp stamp) {
        return stamp.content().equals(timeline.read(stamp.window()).digest());
    }

    private InputTimeline timeline(Input input, InputStamp stamp, TableSnapshot table) {
        return timelines.computeIfAbsent(
                new Version(stamp.table(), table.version(), stamp.pin(), input.used()),
                version -> stamp.pin()
                        .map(pin -> InputTimeline.pinned(input, table.state(), pin, zone))
                        .orElseGet(() -> new InputTimeline(input, table.state(), zone)));
    }

    /** The files of those slices. Where a slice's content is still the same, today's files serve, which vacuum cannot have removed. */
    public List<DataFile> files(Read read) {
        TableSnapshot today = catalog.snapshot(read.table.name());
        BiFunction<TableSnapshot, Slice, Optional<String>> content = (table, slice) ->
                table.state().stored(slice).map(receipt -> table.state().generation() + receipt.contentId());
        return read.slices.stream()
                .flatMap(slice -> {
                    if (content.apply(today, slice).equals(content.apply(read.table, slice))) {
                        return today.files(slice).stream();
                    }
                    if (catalog.hasAll(today.name(), read.table.files(slice))) {
                        return read.table.files(slice).stream();
                    }
                    if (read.sameToday.test(slice)) {
                        return today.files(slice).stream();
                    }
                    throw catalog.gone(today.name(), read.table.version());
                })
                .toList();
    }
}
