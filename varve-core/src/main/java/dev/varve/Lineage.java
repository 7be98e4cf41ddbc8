package dev.varve;

import dev.varve.command.inspect.LineageNode;
import dev.varve.command.inspect.LineageTracer;
import dev.varve.lake.table.TableSnapshot;
import dev.varve.lake.workspace.Workspace;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.time.Slice;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A slice, and what it was made from.
 *
 * @param slice null for a table without slices
 * @param version the one that wrote the slice
 * @param pinned whether its reader is held to it by a pin
 * @param files for a source, the landing files that were read
 * @param query for a model, the text from which the slice was built
 * @param fallbackFor its reader's slices that used it for want of a delivery of their own date
 * @param gone whether vacuum, an erase or a drop has removed the version that was read. The receipt ends here, and {@code slice} is the newest of those that were read
 */
public record Lineage(
        String table,
        @Nullable String slice,
        long version,
        boolean pinned,
        List<String> files,
        List<Lineage> inputs,
        @Nullable String query,
        List<String> fallbackFor,
        boolean gone) {

    /** Converts a tree. A slice that many others read is converted only once, by way of {@code shared}. */
    static Lineage of(Workspace lake, TableName table, Optional<String> slice, List<String> moments) {
        Workspace workspace = lake.at(moments);
        TableSnapshot version = workspace
                .timeTravel(moments)
                .logOf(workspace.tables().stored(table).name());
        return of(
                new LineageTracer(workspace.project(), workspace.catalog())
                        .trace(version, slice.map(workspace.project().calendar()::parse)),
                new IdentityHashMap<>());
    }

    static Lineage of(LineageNode trace, IdentityHashMap<List<LineageNode>, List<Lineage>> shared) {
        List<Lineage> inputs = shared.get(trace.inputs());
        if (inputs == null) {
            inputs = trace.inputs().stream().map(input -> of(input, shared)).toList();
            shared.put(trace.inputs(), inputs);
        }
        return new Lineage(
                trace.table().toString(),
                trace.slice().label(),
                trace.version(),
                trace.pinned(),
                trace.files(),
                inputs,
                trace.query().orElse(null),
                trace.fallbackFor().stream().map(Slice::toString).toList(),
                trace.gone());
    }
}
