package dev.varve.pipeline.ingest.format;

import dev.varve.lake.storage.Scratch;
import dev.varve.shared.sql.Relation;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.Set;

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

    /** Returns whether it is of a format in which a cut could go unseen, and its last line has no end. */
    default boolean endsWithinLine() {
        return false;
    }

    /** Returns just these records, of a file that {@link #bulk} has read without an error. The numbers are in order. */
    default Cursor<FileRow> rows(List<Long> numbers) throws IOException {
        Cursor<FileRow> rows = rows();
        return Cursor.picking(rows, numbers, (skipped, number) -> {
            FileRow row = rows.next();
            while (row != null && row.number() < number) {
                row = rows.next();
            }
            return row;
        });
    }

    /**
     * The same records as SQL, if the engine can read them itself.
     *
     * @param padded whether a row with too few or too many fields is to count as odd, and not to fail the query. That may fail it in other ways
     */
    default Optional<Bulk> bulk(Scratch scratch, boolean padded) throws IOException {
        return Optional.empty();
    }

    /**
     * A query that gives a row for each that {@link #rows} gives, in the same order, or else fails. Unless a row is odd, its values are the same too.
     *
     * @param rows its first columns are those that {@code names} names
     * @param origin of the columns that hold text
     * @param bare those of them in which JSON had numbers or booleans
     * @param odd a condition for a row that only Java can read
     * @param operation an expression for the format's own {@code I}, {@code U} or {@code D}
     */
    record Bulk(
            Relation rows,
            List<String> names,
            Cell.Origin origin,
            Set<String> bare,
            String odd,
            Optional<String> operation) {
        Bulk(Relation rows, List<String> names, Cell.Origin origin, String odd) {
            this(rows, names, origin, Set.of(), odd, Optional.empty());
        }
    }
}
