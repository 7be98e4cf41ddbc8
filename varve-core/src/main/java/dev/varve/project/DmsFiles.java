package dev.varve.project;

import dev.varve.time.Slice;
import java.time.LocalDate;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What the names of AWS DMS's files say. */
public final class DmsFiles {
    /** Matches the path of a full-load file, in Java and in SQL. */
    public static final String FULL_LOAD = "(.*/)?(SEGMENT[^/]*_)?LOAD[^/]*";

    /**
     * In {@code _file}, stands between the path of a reloaded table's full load and the name of the last change file before it. This is a stored format.
     */
    public static final String AFTER = "#after=";

    private static final Pattern CHANGE = Pattern.compile("(?:.*/)?(\\d{8})-\\d+[^/]*");

    private DmsFiles() {}

    public static boolean isFullLoad(String path) {
        return path.matches(FULL_LOAD);
    }

    /** The day in a change file's name, such as {@code 20200623-100000123.csv}. */
    public static Optional<Slice> date(String path) {
        Matcher name = CHANGE.matcher(path);
        try {
            return name.matches()
                    ? Optional.of(Slice.of(LocalDate.parse(name.group(1), DateTimeFormatter.BASIC_ISO_DATE)))
                    : Optional.empty();
        } catch (DateTimeParseException e) {
            return Optional.empty();
        }
    }

    /** Returns the last change file that a full load has done away with, or an empty text. */
    public static String after(String path) {
        int mark = path.indexOf(AFTER);
        return mark < 0 ? "" : path.substring(mark + AFTER.length());
    }

    /** Returns a path with another such name, or with none. */
    public static String withAfter(String path, String change) {
        int mark = path.indexOf(AFTER);
        return (mark < 0 ? path : path.substring(0, mark)) + (change.isEmpty() ? "" : AFTER + change);
    }
}
