package dev.varve.inspect;

import dev.varve.schema.TableName;
import dev.varve.time.Slice;
import java.util.List;
import java.util.Optional;

/**
 * A slice's receipt, followed down to the landing files.
 *
 * @param version the one that wrote the slice
 */
public record LineageNode(
        TableName table,
        Slice slice,
        long version,
        boolean pinned,
        List<String> files,
        List<LineageNode> inputs,
        Optional<String> query) {}
