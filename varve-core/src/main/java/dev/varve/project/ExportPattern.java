package dev.varve.project;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.varve.shared.error.UserError;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.text.Words;
import dev.varve.shared.time.BusinessCalendar;
import dev.varve.shared.time.Grain;
import dev.varve.shared.time.Slice;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The path of an exported file, in which {@code {table}} stands for a table's name, and {@code {date}} or {@code {date:PATTERN}} for a slice. */
public record ExportPattern(String text, Format format, BusinessCalendar calendar) {
    private static final String TABLE = "{table}";
    private static final Pattern DATE = Pattern.compile("\\{date(?::([^}]+))?}");

    public enum Format {
        CSV,
        JSON,
        PARQUET,
        XLSX
    }

    static ExportPattern parse(String text, BusinessCalendar calendar) {
        ConnectionSettings.checkScheme(text);
        if (text.startsWith("gs://")) {
            throw new UserError("files can be written to a path, or to s3://bucket/….");
        }
        if (text.startsWith("~")
                || DATE.matcher(text.replace(TABLE, "")).replaceAll("").matches("(?s).*[*?{}\\\\].*")) {
            throw new UserError(
                    Words.quote(text)
                            + " must be a plain path with forward slashes, in which only {table}, {date} and {date:PATTERN} stand for something.");
        }
        ExportPattern pattern = new ExportPattern(
                text,
                Stream.of(Format.values())
                        .filter(format -> text.toLowerCase(Locale.ROOT).endsWith("." + Words.of(format)))
                        .findFirst()
                        .orElseThrow(() -> new UserError("the name must end in .csv, .json, .parquet or .xlsx.")),
                calendar);
        try {
            pattern.finestGrain();
        } catch (IllegalArgumentException e) {
            throw new UserError(Words.quote(text) + " is not a pattern of files: " + e.getMessage() + ".", e);
        }
        return pattern;
    }

    boolean namesTable() {
        return text.contains(TABLE);
    }

    /** Returns the finest slices that it tells apart, or empty if it has no date. */
    private Optional<Grain> finestGrain() {
        List<DatePattern> dates = DATE.matcher(text)
                .results()
                .map(date -> DatePattern.of(requireNonNullElse(date.group(1), "yyyyMMddHH")))
                .toList();
        return dates.isEmpty() ? Optional.empty() : Optional.of(calendar.grain(DatePattern.unit(dates)));
    }

    /** Refuses a table whose slices would not get one file each. */
    public void check(TableName table, Grain grain, FileLine place) {
        if (grain == Grain.WHOLE && finestGrain().isPresent()) {
            throw place.error(
                    table
                            + " has no slices, so there is no date for its file. Take {date} out of the name, or give it a target of its own.");
        }
        if (finestGrain().orElse(Grain.WHOLE).compareTo(grain) > 0) {
            throw place.error(
                    "%s has a slice for each %s, and each needs a file of its own. Put {date} into the name. For one file, publish a model of kind: table."
                            .formatted(table, grain));
        }
    }

    /** Returns the pattern for one table, with its dates still open. */
    public String of(TableName table) {
        return text.replace(TABLE, table.toString());
    }

    /** Returns whether a path could be that of a slice. */
    public boolean matches(TableName table, String path) {
        return path.matches(
                Stream.of(DATE.split(of(table), -1)).map(Pattern::quote).collect(joining(".+")));
    }

    public String path(TableName table, Slice slice) {
        return DATE.matcher(of(table))
                .replaceAll(date -> Matcher.quoteReplacement(
                        date.group(1) == null
                                ? slice.toString()
                                : DatePattern.of(date.group(1))
                                        .format(
                                                slice,
                                                finestGrain().orElseThrow().unit(),
                                                calendar)));
    }
}
