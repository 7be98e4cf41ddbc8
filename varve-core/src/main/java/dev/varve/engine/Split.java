package dev.varve.engine;

import java.util.List;

/**
 * How rows are parted into files.
 *
 * @param part a whole-number expression, from 0; rows that differ in it never share a file
 * @param order the columns whose ranges should not overlap between the files of a part
 */
public record Split(String part, List<String> order, long rowsPerFile) {
    public static Split by(String part) {
        return new Split(part, List.of(), Long.MAX_VALUE);
    }
}
