package dev.varve.project;

import static java.util.stream.Collectors.joining;

import dev.varve.shared.error.Failure;
import dev.varve.shared.error.UserError;
import dev.varve.shared.schema.ColumnNames;
import dev.varve.shared.text.Words;
import dev.varve.shared.time.BusinessCalendar;
import dev.varve.shared.time.Grain;
import dev.varve.shared.time.Slice;
import java.io.Serializable;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A glob, in which {@code {date}} or {@code {date:PATTERN}} stands for a delivery's date, and {@code {column:NAME}} for the value of a column. */
public final class FilePattern implements Serializable {
    private static final Pattern DATE = Pattern.compile("\\{date(?::([^}]+))?}|\\{column:([^}]*)}");
    private static final Pattern COPY_MARK = Pattern.compile("(?i) ?\\(\\d+\\)(?=\\.)|( -)? copy( \\d+)?(?=\\.)");
    private static final Pattern WILDCARD = Pattern.compile("[*?\\[{]");

    private final String text;
    private final List<DatePattern> dates = new ArrayList<>();
    private final List<String> columns = new ArrayList<>();
    private final ZoneId zone;
    private final BusinessCalendar calendar;
    private final @Nullable Grain grain;
    private final Pattern regex;
    private final Pattern nearMiss;

    private FilePattern(String text, ZoneId zone, BusinessCalendar calendar) {
        this.calendar = calendar;
        this.text = text;
        this.zone = zone;
        StringBuilder exact = new StringBuilder();
        StringBuilder near = new StringBuilder();
        Matcher field = DATE.matcher(text);
        int at = 0;
        while (field.find()) {
            String group = field.group(2) == null ? dateGroup(field) : columnGroup(field.group(2));
            exact.append(glob(text.substring(at, field.start()))).append(group);
            near.append(withAnyDigits(at, field.start()))
                    .append(group.replaceAll("\\\\d(\\{\\d}|\\\\d)", "\\\\d{1,10}"));
            at = field.end();
        }
        this.grain = dates.isEmpty() ? null : calendar.grain(DatePattern.unit(dates));
        this.regex = Pattern.compile(exact + glob(text.substring(at)), Pattern.DOTALL);
        this.nearMiss =
                Pattern.compile(near + withAnyDigits(at, text.length()), Pattern.DOTALL | Pattern.CASE_INSENSITIVE);
    }

    private String dateGroup(Matcher field) {
        dates.add(DatePattern.of(field.group(1)));
        // After a wildcard, a date does not begin in the middle of a number.
        boolean afterWildcard = text.startsWith("*", field.start() - 1)
                || (!columns.isEmpty() && text.startsWith("}", field.start() - 1));
        return "%s(?<date%s>%s)"
                .formatted(
                        afterWildcard ? "(?<!\\d)" : "",
                        dates.size(),
                        dates.get(dates.size() - 1).regex());
    }

    private String columnGroup(String name) {
        if (ColumnNames.normalize(name).isEmpty() || columns.contains(name.strip())) {
            throw new IllegalArgumentException("each {column:NAME} needs a name of its own");
        }
        columns.add(name.strip());
        return "(?<column%s>[^/]+?)".formatted(columns.size());
    }

    /** Returns the expression for a part of the text, in which any number may stand for one in the file's name. */
    private String withAnyDigits(int start, int end) {
        int name = Math.min(end, Math.max(start, text.lastIndexOf('/') + 1));
        return glob(text.substring(start, name))
                + glob(text.substring(name, end)).replaceAll("(\\\\Q\\d\\\\E)+", "\\\\d+");
    }

    /** A pattern travels to a cluster as its text, since Java's date formatters cannot be serialized. */
    private Object writeReplace() {
        return new Serialized(text, zone, calendar);
    }

    private record Serialized(String text, ZoneId zone, BusinessCalendar calendar) implements Serializable {
        private Object readResolve() {
            return new FilePattern(text, zone, calendar);
        }
    }

    /** Returns this pattern for files whose names give their hour in a zone, and their week, quarter or year by a calendar. */
    FilePattern in(ZoneId local, BusinessCalendar own) {
        return new FilePattern(text, local, own);
    }

    /** The names that {@code {column:NAME}} gives. */
    public List<String> columns() {
        return List.copyOf(columns);
    }

    /** Returns what a path has for each of {@link #columns}, and nothing if it does not match. */
    public List<String> values(String path) {
        Matcher match = regex.matcher(path);
        return columns.isEmpty() || !match.matches()
                ? List.of()
                : IntStream.rangeClosed(1, columns.size())
                        .mapToObj(i -> match.group("column" + i))
                        .toList();
    }

    public static FilePattern parse(String text) {
        ConnectionSettings.checkScheme(text);
        try {
            return new FilePattern(
                    text.replaceAll("^(\\./)+", "").replaceAll("(?<!^[a-z0-9]{2}:)/{2,}", "/"),
                    ZoneOffset.UTC,
                    BusinessCalendar.USUAL);
        } catch (IllegalArgumentException e) {
            throw new UserError(
                    Words.quote(text) + " is not a pattern of files: "
                            + Failure.messageOf(e).lines().findFirst().orElse("") + ".",
                    e);
        }
    }

    public static String nameOf(String path) {
        return path.substring(path.lastIndexOf('/') + 1);
    }

    /** The folder below which all matches lie, with its closing slash; or nothing. */
    public String base() {
        Matcher wildcard = WILDCARD.matcher(text);
        return text.substring(0, text.lastIndexOf('/', wildcard.find() ? wildcard.start() : text.length()) + 1);
    }

    /** Returns how many levels below {@link #base} a match can lie. */
    public int depth() {
        return text.contains("**")
                ? Integer.MAX_VALUE
                : 1
                        + (int) text.chars()
                                .skip(base().length())
                                .filter(c -> c == '/')
                                .count();
    }

    /** The grain of its date, if it has one. */
    public Optional<Grain> grain() {
        return Optional.ofNullable(grain);
    }

    public boolean matches(String path) {
        return regex.matcher(path).matches();
    }

    public Predicate<String> inAnyCase() {
        return Pattern.compile(regex.pattern(), regex.flags() | Pattern.CASE_INSENSITIVE)
                .asMatchPredicate();
    }

    /** Returns whether a path matches, or would but for its case, its digits, or the mark that a second download gets. */
    public boolean resembles(String path) {
        return nearMiss.matcher(path).matches()
                || (!dates.isEmpty()
                        && (path.indexOf(' ') >= 0 || path.indexOf('(') >= 0)
                        && matches(COPY_MARK.matcher(path).replaceFirst("")));
    }

    /** The date in a matching path, or empty if the pattern has none, or the calendar has no such date. */
    public Optional<Slice> date(String path) {
        Matcher match = regex.matcher(path);
        if (dates.isEmpty() || !match.matches()) {
            return Optional.empty();
        }
        return DatePattern.read(
                dates,
                IntStream.rangeClosed(1, dates.size())
                        .mapToObj(i -> match.group("date" + i))
                        .toList(),
                zone,
                calendar,
                grain().orElseThrow());
    }

    private static String glob(String glob) {
        StringBuilder regex = new StringBuilder();
        int at = 0;
        while (at < glob.length()) {
            char c = glob.charAt(at);
            int close = c == '[' ? glob.indexOf(']', at + 2) : c == '{' ? glob.indexOf('}', at) : -1;
            int length = glob.startsWith("**/", at)
                    ? 3
                    : glob.startsWith("**", at)
                            ? 2
                            : close < 0 ? Character.charCount(glob.codePointAt(at)) : close + 1 - at;
            regex.append(piece(glob.substring(at, at + length)));
            at += length;
        }
        return regex.toString();
    }

    private static String piece(String piece) {
        String inside = piece.length() > 2 ? piece.substring(1, piece.length() - 1) : "";
        if (piece.startsWith("{") && piece.length() > 1) {
            if (!inside.contains(",")) {
                throw new IllegalArgumentException(
                        piece + " is neither {date}, {date:PATTERN}, {column:NAME} nor a choice like {a,b}");
            }
            return Stream.of(inside.split(",", -1)).map(FilePattern::glob).collect(joining("|", "(?:", ")"));
        }
        if (piece.startsWith("[") && !inside.isEmpty()) {
            return "[" + inside.replaceAll("[\\\\\\[\\]&^]", "\\\\$0").replaceFirst("^!", "^/") + "]";
        }
        return switch (piece) {
            case "**/" -> "(?:.*/)??";
            case "**" -> ".*?";
            case "*" -> "[^/]*?";
            case "?" -> "[^/]";
            default -> Pattern.quote(piece);
        };
    }

    @Override
    public String toString() {
        return text;
    }

    /** Returns the pattern that matches just this path. */
    public static String escape(String path) {
        return path.replaceAll("[*?\\[{]", "[$0]");
    }
}
