package dev.varve.pipeline.ingest.format;

import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One record of a file.
 *
 * @param number from 1, not counting what is skipped
 * @param line where it begins; 0 in a format without lines
 * @param cells one for each name; more or fewer in a ragged row
 * @param operation {@code I}, {@code U}, {@code D}, {@link #SNAPSHOT} or {@link #TRUNCATE}, in a format that has them
 * @param problem why it cannot be read, as a sentence or two
 * @param raw the record as it came
 */
public record FileRow(
        long number,
        long line,
        List<String> names,
        List<@Nullable Cell> cells,
        @Nullable String operation,
        @Nullable String problem,
        Supplier<String> raw) {
    /** The operation that empties the table. Its row has no key. */
    public static final String TRUNCATE = "T";

    /** The operation of a row that a snapshot has read. It is stored as an insert. */
    public static final String SNAPSHOT = "R";

    public static FileRow bad(long number, long line, String problem, Supplier<String> raw) {
        return new FileRow(number, line, List.of(), List.of(), null, problem, raw);
    }

    /** Returns whether it takes rows away, and so need not have all columns. */
    public boolean removes() {
        return "D".equals(operation) || TRUNCATE.equals(operation);
    }

    /** {@code row 17 (line 18)}. */
    public String place() {
        return "row " + number + (line > 0 && line != number ? " (line " + line + ")" : "");
    }
}
