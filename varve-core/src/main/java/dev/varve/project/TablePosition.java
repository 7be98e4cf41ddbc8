package dev.varve.project;

import dev.varve.error.UserError;
import dev.varve.text.Words;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * What a source says about where in a file its header and its rows are.
 *
 * @param records the path to a JSON file's records, with dots between the keys, or {@link #TOP}
 * @param headerIsSure whether {@code header: true} is given, so that the header is not doubted
 */
public record TablePosition(
        Optional<String> sheet,
        Optional<String> records,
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
            "sheet", "records", "skip_leading_rows", "skip_after_header", "skip_trailing_rows", "duplicate_headers");

    public enum DuplicateHeaders {
        FAIL,
        NUMBER
    }

    static TablePosition read(YamlValue source) {
        TablePosition position = new TablePosition(
                source.get("sheet").optional(),
                source.get("records").optional(TablePosition::path),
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

    TablePosition withoutRecords() {
        return new TablePosition(
                sheet,
                Optional.empty(),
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

    private static int count(String text) {
        if (!text.matches("\\d{1,6}")) {
            throw new UserError(Words.quote(text) + " is not a number of rows.");
        }
        return Integer.parseInt(text);
    }

    /** Being sure of the header changes no row, so it is left out. */
    Map<String, String> hashedSettings() {
        return Map.of(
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
