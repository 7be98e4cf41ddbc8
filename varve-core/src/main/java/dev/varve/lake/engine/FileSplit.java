package dev.varve.lake.engine;

import java.util.List;

/**
 * How rows are divided among files.
 *
 * @param part a whole-number expression, from 0; rows that differ in it never share a file
 * @param order the columns whose ranges should not overlap between the files of a part. Where a part is not cut, they order its rows
 */
public record FileSplit(String part, List<String> order, long rowsPerFile) {
    public static FileSplit by(String part) {
        return new FileSplit(part, List.of(), Long.MAX_VALUE);
    }
}
