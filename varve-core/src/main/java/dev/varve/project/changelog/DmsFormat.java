package dev.varve.project.changelog;

import dev.varve.shared.receipt.Listing;
import dev.varve.shared.sql.Relation;
import dev.varve.shared.sql.Sql;
import dev.varve.shared.time.Slice;
import java.time.LocalDate;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** AWS DMS's files: a full load, and then changes. Their names tell which is which. */
public record DmsFormat() implements ChangeLogFormat {
    /** Matches the path of a full-load file, in Java and in SQL. */
    private static final String FULL_LOAD = "(.*/)?(SEGMENT[^/]*_)?LOAD[^/]*";

    /**
     * In {@code _file}, stands between the path of a reloaded table's full load and the name of the last change file before it. This is a stored format.
     */
    private static final String AFTER = "#after=";

    private static final Pattern CHANGE = Pattern.compile("(?:.*/)?(\\d{8})-\\d+[^/]*");

    @Override
    public Optional<String> freshStart() {
        return Optional.of("_file LIKE " + Sql.text("%" + AFTER + "%"));
    }

    @Override
    public Relation sinceLast(Relation reloads, Relation stored, ChangeLog log) {
        String mark = "regexp_extract(_file, %s, 1)".formatted(Sql.text(AFTER + "(.*)"));
        return ChangeLog.without(
                stored,
                "SELECT %s AS \"v$after\" FROM %s AS \"t$\" ORDER BY 1 DESC LIMIT 1".formatted(mark, reloads.from()),
                "CASE WHEN %s THEN %s < \"v$after\" ELSE regexp_replace(_file, '^.*/', '') <= \"v$after\" END"
                        .formatted(fullLoad().orElseThrow(), mark));
    }

    @Override
    public Optional<String> fullLoad() {
        return Optional.of(Sql.matches("_file", FULL_LOAD));
    }

    @Override
    public boolean namesItsFiles() {
        return true;
    }

    @Override
    public Listing withReloadsMarked(Listing listing, Loaded loaded, Slice today, Consumer<String> warnings) {
        return new DmsReloads(loaded, listing).marked(today, warnings);
    }

    @Override
    public boolean isFullLoad(String path) {
        return path.matches(FULL_LOAD);
    }

    /** The day in a change file's name, such as {@code 20200623-100000123.csv}. */
    @Override
    public Optional<Slice> dateOf(String path) {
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
    static String after(String path) {
        int mark = path.indexOf(AFTER);
        return mark < 0 ? "" : path.substring(mark + AFTER.length());
    }

    /** Returns a path with another such name, or with none. */
    static String withAfter(String path, String change) {
        int mark = path.indexOf(AFTER);
        return (mark < 0 ? path : path.substring(0, mark)) + (change.isEmpty() ? "" : AFTER + change);
    }
}
