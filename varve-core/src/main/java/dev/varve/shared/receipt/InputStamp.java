package dev.varve.shared.receipt;

import dev.varve.shared.schema.TableName;
import dev.varve.shared.text.Digest;
import dev.varve.shared.time.Slice;
import dev.varve.shared.time.Window;
import java.util.List;
import java.util.Optional;

/**
 * What a slice read of one input. The table version and the window find the same rows again.
 *
 * @param digest stands for the content that was read; the slice is stale when it differs
 * @param newest the newest slice that was read, if any was
 * @param newestVersion the Delta version that wrote that slice
 * @param pin the slice of the input that this read is held to, at {@code tableVersion}
 * @param eventKey that of an input whose events have times of their own
 */
public record InputStamp(
        TableName table,
        long tableVersion,
        Window window,
        String digest,
        Optional<Slice> newest,
        long newestVersion,
        Optional<Slice> pin,
        Optional<EventKey> eventKey) {
    /**
     * The key by which an event that is sent again replaces the earlier one. It may have no columns.
     *
     * @param applied false if the slice has counted every sending all the same
     */
    public record EventKey(List<String> columns, boolean applied) {}

    /** The columns by which events did replace each other. */
    public List<String> appliedKey() {
        return eventKey.filter(EventKey::applied).map(EventKey::columns).orElse(List.of());
    }

    public InputStamp withEventKey(EventKey key) {
        return new InputStamp(table, tableVersion, window, digest, newest, newestVersion, pin, Optional.of(key));
    }

    public InputStamp of(TableName other) {
        return new InputStamp(other, tableVersion, window, digest, newest, newestVersion, pin, eventKey);
    }

    public InputStamp withNewest(Optional<Slice> slice) {
        return new InputStamp(table, tableVersion, window, digest, slice, newestVersion, pin, eventKey);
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
