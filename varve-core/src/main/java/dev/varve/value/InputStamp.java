package dev.varve.value;

import java.util.Optional;

/**
 * What a slice read of one input. The table version and the window find the same rows again.
 *
 * @param digest stands for the content that was read; the slice is stale when it differs
 * @param newest the newest slice that was read, if any was
 * @param newestVersion the Delta version that wrote that slice
 * @param pin the slice of the input that this read is held to, at {@code tableVersion}
 */
public record InputStamp(
        TableName table,
        long tableVersion,
        Window window,
        String digest,
        Optional<Slice> newest,
        long newestVersion,
        Optional<Slice> pin) {}
