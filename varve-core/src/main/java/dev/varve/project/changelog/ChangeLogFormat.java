package dev.varve.project.changelog;

import dev.varve.shared.receipt.LandedFile;
import dev.varve.shared.receipt.Listing;
import dev.varve.shared.receipt.Receipt;
import dev.varve.shared.schema.ColumnType;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.sql.Relation;
import dev.varve.shared.time.Slice;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;

/**
 * What a tool that captures changes adds to the rules of a {@link ChangeLog}. The defaults are those of a plain file of changed rows.
 *
 * <p>To add a format, implement this, name it in {@code SourceFormat}, and give {@code pipeline.ingest} a reader that sets {@code _op}.
 * An implementation is a record, since caches go by its text.
 */
public interface ChangeLogFormat {
    /** Changed rows in ordinary files. */
    record Plain() implements ChangeLogFormat {}

    /** Returns whether a key's last row wins by its place alone, whatever its file is called and whatever other keys do. */
    default boolean isPlain() {
        return this instanceof Plain;
    }

    /** A condition for the stored rows that start the table afresh, as a truncate does. */
    default Optional<String> freshStart() {
        return Optional.empty();
    }

    /** Leaves out the rows that the last of these fresh starts has done away with. */
    default Relation sinceLast(Relation freshStarts, Relation stored, ChangeLog log) {
        return stored;
    }

    /** A condition for the stored rows of a full load, which come before all changes whenever they were delivered. */
    default Optional<String> fullLoad() {
        return Optional.empty();
    }

    /** An expression that orders the rows which one record has given. */
    default Optional<String> orderWithinRecord() {
        return Optional.empty();
    }

    /** A condition that holds where a value only stands for "as it was". */
    default Optional<String> placeholder(String value, ColumnType type) {
        return Optional.empty();
    }

    /** Returns whether the tool gives its files names that tell their dates, and tell a full load from changes. */
    default boolean namesItsFiles() {
        return false;
    }

    default Optional<Slice> dateOf(String path) {
        return Optional.empty();
    }

    default boolean isFullLoad(String path) {
        return false;
    }

    /** What a source has loaded, and which files it leaves out. */
    record Loaded(TableName source, NavigableMap<Slice, Receipt> receipts, Predicate<LandedFile> excluded) {}

    /** Returns a listing in which the files of a new full load are told from those that had their names before. */
    default Listing withReloadsMarked(Listing listing, Loaded loaded, Slice today, Consumer<String> warnings) {
        return listing;
    }
}
