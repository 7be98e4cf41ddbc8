package dev.varve.pipeline.ingest;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import dev.varve.pipeline.ingest.format.Cell;
import dev.varve.pipeline.ingest.format.FileNotes;
import dev.varve.pipeline.ingest.format.FileRow;
import dev.varve.pipeline.ingest.format.ValueShape;
import dev.varve.pipeline.ingest.typing.BadRow;
import dev.varve.pipeline.ingest.typing.SchemaInference;
import dev.varve.pipeline.ingest.typing.SourceColumn;
import dev.varve.project.IntakeSettings;
import dev.varve.project.TablePosition;
import dev.varve.shared.schema.Scalar;
import dev.varve.shared.text.Json;
import dev.varve.shared.text.Words;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;

/** Finds in one file the rows that alone make a new column of numbers or dates into text: units at the top, totals at the end, or a damaged value. */
final class LoneTexts {
    static final int MOST_FOOTER_ROWS = 3;

    /** Among fewer values, a single text elsewhere is nothing to remark on. */
    private static final int MANY_VALUES = 20;

    private static final Pattern NULL_WORD =
            Pattern.compile("(?i) *(null|\\(null\\)|#?n/a|#nv|n\\.a\\.|na|\\\\N|none|nil|nan) *");

    record Finding(String warning, Optional<FileNotes.Suggestion> suggestion) {}

    record Suspect(String column, long row, Finding finding) {}

    /** One column's values so far. */
    private static final class Tally {
        private final List<Text> texts = new ArrayList<>();
        private ValueShape shape = ValueShape.EMPTY;
        private long values;
        private long lastValueRow;
        private boolean storedAsText;
        private final Set<String> nullWords = new TreeSet<>();

        boolean isOpen() {
            return (shape == ValueShape.EMPTY || shape.isValue()) && texts.size() <= MOST_FOOTER_ROWS + 1;
        }
    }

    private record Text(long row, String place, String value) {}

    private final SchemaInference inference;
    private final TablePosition position;
    private final boolean isGrid;
    private final boolean hasHeader;
    private final Map<SourceColumn, Tally> tallies = new LinkedHashMap<>();
    private List<String> names = List.of();
    private List<Optional<Tally>> byPosition = List.of();
    private long lastRow;
    private boolean finished;

    /** @param isGrid whether the file is of a format in which rows can be skipped */
    LoneTexts(SchemaInference inference, IntakeSettings intake, boolean isGrid) {
        this.isGrid = isGrid;
        this.hasHeader = intake.layouts().isEmpty();
        this.inference = inference;
        this.position = intake.position();
    }

    void observe(FileRow row) {
        if (!row.names().equals(names) && !match(row.names())) {
            return;
        }
        lastRow = row.number();
        for (int i = 0; i < Math.min(byPosition.size(), row.cells().size()); i++) {
            Tally tally = byPosition.get(i).filter(Tally::isOpen).orElse(null);
            Cell cell = row.cells().get(i);
            ValueShape shape = tally == null || inference.isNull(cell) ? ValueShape.EMPTY : ValueShape.of(cell);
            if (tally != null
                    && shape == ValueShape.CODE
                    && cell instanceof Cell.Text text
                    && text.origin() == Cell.Origin.SHEET) {
                shape = ValueShape.of(new Cell.Text(text.text(), Cell.Origin.FIELD));
                tally.storedAsText = true;
            }
            if (tally != null
                    && shape == ValueShape.TEXT
                    && NULL_WORD.matcher(Cell.textOf(cell)).matches()) {
                tally.nullWords.add(Words.trim(Cell.textOf(cell)));
            } else if (tally != null && shape == ValueShape.TEXT) {
                tally.texts.add(new Text(row.number(), row.place(), Words.quote(Cell.textOf(cell))));
            } else if (tally != null && shape != ValueShape.EMPTY) {
                tally.shape = tally.shape.with(shape);
                tally.values++;

                tally.lastValueRow = row.number();
            }
        }
    }

    private boolean match(List<String> others) {
        try {
            byPosition = inference.match(others).stream()
                    .map(column -> Optional.of(column)
                            .filter(SourceColumn::isUntyped)
                            .map(open -> tallies.computeIfAbsent(open, key -> new Tally())))
                    .toList();
            names = others;
            return true;
        } catch (BadRow e) {
            // It is reported when it is converted.
            return false;
        }
    }

    /** Returns whether a column has had only words for null, so that its further values may yet be numbers. */
    boolean awaitsValues() {
        return tallies.values().stream()
                .anyMatch(tally -> tally.values == 0 && tally.texts.isEmpty() && !tally.nullWords.isEmpty());
    }

    /** Says that the last row was the file's. */
    void finish() {
        finished = true;
    }

    /** Returns what would have to be said of each column, if it became one of text. */
    List<Suspect> suspects() {
        List<Suspect> suspects = new ArrayList<>();
        tallies.forEach((column, tally) -> {
            if (!tally.isOpen() || tally.values == 0) {
                return;
            }
            Map<Long, Finding> byRow = new LinkedHashMap<>();
            if (tally.storedAsText) {
                if (tally.shape == ValueShape.FRACTION && tally.texts.isEmpty()) {
                    byRow.put(
                            -1L - suspects.size(),
                            new Finding(
                                    "stores numbers as text in %s, so it is a column of text. If they are amounts, declare columns: {%1$s: double}."
                                            .formatted(column.name()),
                                    Optional.empty()));
                }
            } else if (!tally.nullWords.isEmpty() && tally.texts.isEmpty()) {
                byRow.put(
                        -1L - suspects.size(),
                        new Finding(
                                "has %s in %s, where all else is %s, so it is a column of text. If that means no value, set nulls: [%s]."
                                        .formatted(
                                                Words.list(tally.nullWords),
                                                column.name(),
                                                tally.shape == ValueShape.DATE ? "dates" : "numbers",
                                                tally.nullWords.stream()
                                                        .map(Json::quote)
                                                        .collect(joining(", "))),
                                Optional.empty()));
            } else if (!tally.texts.isEmpty()) {
                explain(column.name(), tally, byRow);

            } else if (tally.shape == ValueShape.FRACTION && tally.values >= MANY_VALUES) {
                byRow.put(
                        0L,
                        new Finding(
                                "has only numbers in %s, but not all written in one way, so it is a column of text. Set decimal, and declare its type, to find the odd ones."
                                        .formatted(column.name()),
                                Optional.empty()));
            }
            byRow.forEach((row, finding) -> suspects.add(new Suspect(column.name(), row, finding)));
        });
        return suspects;
    }

    /** Returns what is to be said of one file, once the types are decided. A row that makes several columns text is named once. */
    static List<Finding> findings(List<Suspect> suspects, SchemaInference decided) {
        Set<String> texts = decided.columns().stream()
                .filter(column -> column.toColumn().type() == Scalar.STRING)
                .map(SourceColumn::name)
                .collect(toSet());
        Map<Long, Finding> byRow = new LinkedHashMap<>();
        suspects.stream()
                .filter(suspect -> texts.contains(suspect.column))
                .forEach(suspect -> byRow.putIfAbsent(suspect.row, suspect.finding));
        return List.copyOf(byRow.values());
    }

    private void explain(String column, Tally tally, Map<Long, Finding> byRow) {
        List<Text> units = tally.texts.stream().filter(text -> text.row == 1).toList();
        List<Text> rest = tally.texts.subList(units.size(), tally.texts.size());
        boolean endsFile = finished
                && rest.stream()
                        .allMatch(text -> text.row > tally.lastValueRow && lastRow - text.row < MOST_FOOTER_ROWS);
        String otherwise = "If it is data, add it to nulls, or declare the column's type.";
        if (isGrid && (rest.isEmpty() || endsFile) && tally.values >= rest.size()) {
            int after = position.skipAfterHeader() + 1;
            units.forEach(text -> byRow.putIfAbsent(
                    text.row,
                    new Finding(
                            said(text, column)
                                    + (hasHeader
                                            ? " If that row holds units, set skip_after_header: %s.".formatted(after)
                                            : "")
                                    + (hasHeader
                                            ? " If it is the header, set skip_leading_rows. "
                                            : " If that row is a header, remove header: false, or keep the layouts and set skip_leading_rows. ")
                                    + otherwise,
                            Optional.of(new FileNotes.Suggestion(
                                    "skip_after_header",
                                    String.valueOf(after),
                                    "The row below the header is not data.")))));
            rest.stream().limit(1).forEach(text -> {
                long rows = position.skipTrailingRows() + lastRow - text.row + 1;
                byRow.putIfAbsent(
                        text.row,
                        new Finding(
                                said(text, column)
                                        + " If that row is a total or a footer, set skip_trailing_rows: %s. %s"
                                                .formatted(rows, otherwise),
                                Optional.of(new FileNotes.Suggestion(
                                        "skip_trailing_rows", String.valueOf(rows), "The file ends with a footer."))));
            });
        } else if (tally.texts.size() == 1 && tally.values >= MANY_VALUES) {
            byRow.putIfAbsent(
                    tally.texts.get(0).row,
                    new Finding(
                            said(tally.texts.get(0), column)
                                    + " Correct it, add it to nulls, or declare the column's type.",
                            Optional.empty()));
        }
    }

    private static String said(Text text, String column) {
        return "has %s in %s, which alone makes %s a column of text.".formatted(text.value, text.place, column);
    }
}
