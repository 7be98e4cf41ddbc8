package dev.varve.project;

import dev.varve.shared.error.UserError;
import dev.varve.shared.sql.Sql;
import dev.varve.shared.text.Words;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;

/**
 * What a source says about where in a file its header and its rows are.
 *
 * @param records the path to a JSON file's records, with dots between the keys, or {@link #TOP}
 * @param members a glob for the files to read in a zip archive
 * @param skipRows regular expressions for the first field of the rows to leave out. An empty list says that no row is a total
 * @param headerIsSure whether {@code header: true} is given, so that the header is not doubted
 */
public record TablePosition(
        Optional<FilePattern> members,
        Optional<String> sheet,
        Optional<String> records,
        Optional<List<String>> skipRows,
        Optional<Integer> skipLeadingRows,
        int skipAfterHeader,
        int skipTrailingRows,
        boolean headerIsSure,
        DuplicateHeaders duplicateHeaders) {
    /** The path which says that the records are not inside anything. */
    public static final String TOP = ".";

    /** Rows are held in memory until they are known not to be among the last. */
    private static final int MOST_TRAILING_ROWS = 1_000;

    static final List<String> KEYS = List.of(
            "members",
            "sheet",
            "records",
            "skip_rows",
            "skip_leading_rows",
            "skip_after_header",
            "skip_trailing_rows",
            "duplicate_headers");

    public enum DuplicateHeaders {
        FAIL,
        NUMBER
    }

    static TablePosition read(YamlValue source) {
        TablePosition position = new TablePosition(
                source.get("members").optional(FilePattern::parse),
                source.get("sheet").optional(),
                source.get("records").optional(TablePosition::path),
                Optional.of(source.get("skip_rows"))
                        .filter(YamlValue::isGiven)
                        .map(given -> given.items().stream()
                                .map(item -> item.as(TablePosition::regex))
                                .toList()),
                source.get("skip_leading_rows").optional(TablePosition::count),
                source.get("skip_after_header").optional(TablePosition::count).orElse(0),
                source.get("skip_trailing_rows").optional(TablePosition::count).orElse(0),
                source.get("header").flag().orElse(false),
                source.get("duplicate_headers").choice(DuplicateHeaders.FAIL));
        if (position.skipTrailingRows > MOST_TRAILING_ROWS) {
            source.get("skip_trailing_rows").refuse("can be at most " + Words.count(MOST_TRAILING_ROWS, "row") + ".");
        }
        if (source.get("layouts").isGiven()) {
            source.get("skip_after_header").refuse("needs a header. Use skip_leading_rows.");
        }
        return position;
    }

    TablePosition withoutTotals() {
        return new TablePosition(
                members,
                sheet,
                records,
                skipRows.or(() -> Optional.of(List.of())),
                skipLeadingRows,
                skipAfterHeader,
                skipTrailingRows,
                headerIsSure,
                duplicateHeaders);
    }

    TablePosition withoutRecords() {
        return new TablePosition(
                members,
                sheet,
                Optional.empty(),
                skipRows,
                skipLeadingRows,
                skipAfterHeader,
                skipTrailingRows,
                headerIsSure,
                duplicateHeaders);
    }

    private static String path(String text) {
        if (text.isBlank() || text.matches("\\$\\..*|.*\\[\\*?]")) {
            throw new UserError("write the keys that lead to the records with dots between them, such as data.items.");
        }
        return text;
    }

    private static String regex(String text) {
        try {
            return Pattern.compile(text).pattern();
        } catch (PatternSyntaxException e) {
            throw new UserError(
                    "%s is not a regular expression: %s. Write .* for any text, and [*] for a star."
                            .formatted(Words.quote(text), e.getDescription()),
                    e);
        }
    }

    /** Returns whether any row below the header is left out. */
    public boolean skipsRows() {
        return skipAfterHeader > 0
                || skipTrailingRows > 0
                || !skipRows.orElse(List.of()).isEmpty();
    }

    private static int count(String text) {
        if (!text.matches("\\d{1,6}")) {
            throw new UserError(Words.quote(text) + " is not a number of rows.");
        }
        return Integer.parseInt(text);
    }

    /** Being sure of the header changes no row, so it is left out. */
    Map<String, String> hashedSettings() {
        return Map.of(
                "members",
                members.map(FilePattern::toString).orElse(""),
                "skip_rows",
                Sql.texts(skipRows.orElse(List.of())),
                "sheet",
                sheet.orElse(""),
                "records",
                records.orElse(""),
                "skip_leading_rows",
                skipLeadingRows.map(String::valueOf).orElse(""),
                "skip_after_header",
                skipAfterHeader == 0 ? "" : String.valueOf(skipAfterHeader),
                "skip_trailing_rows",
                skipTrailingRows == 0 ? "" : String.valueOf(skipTrailingRows),
                "duplicate_headers",
                duplicateHeaders == DuplicateHeaders.FAIL ? "" : Words.of(duplicateHeaders));
    }
}
