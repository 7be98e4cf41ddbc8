package dev.varve.ingest.format;

import dev.varve.sql.Relation;
import dev.varve.storage.Scratch;
import java.io.IOException;
import java.util.List;
import java.util.Optional;

/** A file whose dialect is known, and which can be read any number of times. An {@link IOException}'s message is for the user. */
public interface RowFile {
    /** Returns the records. Each call starts again at the first. */
    Cursor<FileRow> rows() throws IOException;

    /** The names that all its rows have, in a format that states them once. */
    default Optional<List<String>> header() {
        return Optional.empty();
    }

    /** Returns whether {@code 1.250} may well be a whole number in it. Where commas part the fields, they seldom mark fractions. */
    default boolean mayGroupWithPoints() {
        return false;
    }

    /** The same records as SQL, if the engine can read them itself. */
    default Optional<Bulk> bulk(Scratch scratch) throws IOException {
        return Optional.empty();
    }

    /**
     * A query that gives exactly what {@link #rows} gives, in the same order, or else fails.
     *
     * @param rows its first columns are those that {@code names} names
     * @param origin of the columns that hold text
     * @param operation an expression for the format's own {@code I}, {@code U} or {@code D}
     */
    record Bulk(Relation rows, List<String> names, Cell.Origin origin, Optional<String> operation) {}
}
