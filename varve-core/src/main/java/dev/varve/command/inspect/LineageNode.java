package dev.varve.command.inspect;

import dev.varve.shared.schema.TableName;
import dev.varve.shared.time.Slice;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A slice's receipt, followed down to the landing files.
 *
 * @param version the one that wrote the slice
 * @param fallbackFor its reader's slices that used it for want of a delivery of their own date
 * @param gone whether the version that was read is no longer in the log, so that the receipt ends here
 */
public record LineageNode(
        TableName table,
        Slice slice,
        long version,
        boolean pinned,
        List<String> files,
        List<LineageNode> inputs,
        Optional<String> query,
        List<Slice> fallbackFor,
        boolean gone) {
    /** Creates a node that is named, and not followed. */
    static LineageNode named(TableName table, Slice slice, long version, boolean pinned, boolean gone) {
        return new LineageNode(table, slice, version, pinned, List.of(), List.of(), Optional.empty(), List.of(), gone);
    }

    LineageNode alsoFallbackFor(List<Slice> readers) {
        return readers.isEmpty()
                ? this
                : new LineageNode(
                        table,
                        slice,
                        version,
                        pinned,
                        files,
                        inputs,
                        query,
                        Stream.concat(fallbackFor.stream(), readers.stream()).toList(),
                        gone);
    }
}
