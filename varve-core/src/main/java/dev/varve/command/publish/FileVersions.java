package dev.varve.command.publish;

import java.util.function.Predicate;
import java.util.stream.IntStream;

/**
 * The files that one slice has had under {@code restate: version}: {@code march.csv}, {@code march_v2.csv} and so on.
 *
 * @param isTaken whether a file has been written at a path, or lies there
 */
record FileVersions(String first, Predicate<String> isTaken) {
    private String numbered(int number) {
        int dot = first.lastIndexOf('.');
        return number == 1 ? first : first.substring(0, dot) + "_v" + number + first.substring(dot);
    }

    private int count() {
        return (int) IntStream.iterate(1, number -> isTaken.test(numbered(number)), number -> number + 1)
                .count();
    }

    /** Returns the newest, or the first if there is none yet. */
    String latest() {
        return numbered(Math.max(1, count()));
    }

    String next() {
        return numbered(count() + 1);
    }

    static String firstOf(String path) {
        return path.replaceFirst("_v\\d+(?=\\.\\w+$)", "");
    }
}
