package dev.varve.receipt;

import dev.varve.schema.TableName;
import dev.varve.text.Digest;
import dev.varve.time.Slice;
import dev.varve.time.Window;
import java.util.List;
import java.util.Optional;

/**
 * What a slice read of one input. The table version and the window find the same rows again.
 *
 * @param digest stands for the content that was read; the slice is stale when it differs
 * @param newest the newest slice that was read, if any was
 * @param newestVersion the Delta version that wrote that slice
 * @param pin the slice of the input that this read is held to, at {@code tableVersion}
 * @param eventKey the key by which events replaced each other, which may have no columns. Without it, none did
 */
public record InputStamp(
        TableName table,
        long tableVersion,
        Window window,
        String digest,
        Optional<Slice> newest,
        long newestVersion,
        Optional<Slice> pin,
        Optional<List<String>> eventKey) {

    public InputStamp of(TableName other) {
        return new InputStamp(other, tableVersion, window, digest, newest, newestVersion, pin, eventKey);
    }

    public InputStamp within(Window other) {
        return new InputStamp(table, tableVersion, other, digest, newest, newestVersion, pin, eventKey);
    }

    /** Returns the same read of a later version, in which its rows have another digest. */
    public InputStamp movedTo(long version, String content) {
        return new InputStamp(
                table,
                version,
                window,
                content + digest.substring(digest.indexOf('/')),
                newest,
                newestVersion,
                pin,
                eventKey);
    }

    /** Combines the digest of the rows with the {@link Digest} of their columns. */
    public static String digest(String content, String columns) {
        return content + "/" + columns.substring(0, Long.BYTES * 2);
    }

    /** Returns the part of the digest that identifies the rows. */
    public String content() {
        return digest.substring(0, digest.indexOf('/'));
    }

    /** Returns whether the window held no rows. */
    public boolean readNothing() {
        return content().isEmpty() || content().equals("0");
    }
}
