package dev.varve.inspect;

import dev.varve.value.Slice;
import dev.varve.value.TableName;
import java.util.List;

/**
 * A slice's receipt, followed down to the landing files.
 *
 * @param version the one that wrote the slice
 */
public record Trace(
        TableName table, Slice slice, long version, boolean pinned, List<String> files, List<Trace> inputs) {}
