package dev.varve.pipeline.ingest.format;

import dev.varve.project.IntakeSettings;
import dev.varve.project.TablePosition;
import dev.varve.shared.schema.ColumnNames;
import dev.varve.shared.text.Words;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * The header of a CSV file or a sheet.
 *
 * @param line on which it begins
 * @param texts as the file has them
 * @param names the same, but with repeats numbered if the source asks for that
 */
record GridHeader(long line, List<String> texts, List<String> names) {
    static final GridHeader NONE = new GridHeader(0, List.of(), List.of());

    /** @param sample the file's first rows, none of which is blank */
    static GridHeader find(List<GridRow> sample, Formats.Request request) throws IOException {
        if (sample.isEmpty()) {
            throw new IOException("it has no header, and no rows. Deliver it again, or add it to exclude");
        }
        TablePosition position = request.intake().position();
        int titles = position.skipLeadingRows().isPresent() ? 0 : TitleLines.count(sample, request.known());
        GridRow row = sample.get(titles);
        if (row.problem() != null) {
            throw new IOException("in its header, " + row.problem().replaceFirst("\\.$", ""));
        }
        if (titles > 0) {
            request.notes()
                    .warn(
                            "titles",
                            "has %s above its header, beginning %s, which is skipped. To say where the header is, set skip_leading_rows: %s."
                                    .formatted(
                                            Words.count(titles, "title line"),
                                            sample.get(0).quoted(),
                                            row.line() - 1));
        }
        List<GridRow> below = sample.stream()
                .skip(titles + 1L + position.skipAfterHeader())
                .filter(other -> other.problem() == null && other.filled() * 2 >= row.filled())
                .toList();
        if (!below.isEmpty()) {
            doubtIfData(row, below, request);
            refuseTwoRows(row, below, request);
            warnOfLikelierHeader(row, below, request);
        }
        List<String> texts = row.texts().subList(0, row.extent());
        if (texts.size() > 1
                && IntStream.range(1, texts.size())
                        .allMatch(i -> Cell.textOf(row.cells().get(i)).startsWith(" "))) {
            request.notes().suggest("trim", true, "A space follows each delimiter.");
        }
        if (hasRepeats(texts)) {
            request.notes().suggest("duplicate_headers", "number", "Two columns have the same header.");
        }
        boolean numbers = position.duplicateHeaders() == TablePosition.DuplicateHeaders.NUMBER;
        return new GridHeader(row.line(), texts, numbers ? numbered(texts) : texts);
    }

    /** Years and dates may head columns of numbers. But a date above dates, or a fraction above fractions, is more likely a row of data. */
    private static void doubtIfData(GridRow row, List<GridRow> below, Formats.Request request) throws IOException {
        List<String> values = IntStream.range(0, row.extent())
                .filter(i -> (row.shape(i) == ValueShape.DATE || row.shape(i) == ValueShape.FRACTION)
                        && row.shape(i) == ValueShape.of(below, i))
                .mapToObj(row.texts()::get)
                .toList();
        if (request.intake().position().headerIsSure()
                || values.stream().allMatch(request.known())
                || !row.fits(below)) {
            return;
        }
        int width = below.stream().mapToInt(GridRow::extent).reduce(row.extent(), Math::max);
        request.notes().suggest("header", false, "The first line is a row of data.");
        request.notes()
                .suggest(
                        "layouts",
                        IntStream.rangeClosed(1, width)
                                .mapToObj(i -> "column_" + i)
                                .collect(Collectors.joining(", ", "[{columns: [", "]}]")),
                        "Give these their names.");
        request.notes()
                .doubt(
                        "begins with %s, which looks like a row of data, and would be taken for the header"
                                .formatted(row.quoted()),
                        "Set header: false, and name the columns under layouts. If it is the header, set header: true");
    }

    /** Whole numbers may head columns, and a preamble may be as wide as its table, so these are only warnings. */
    private static void warnOfLikelierHeader(GridRow row, List<GridRow> below, Formats.Request request) {
        if (request.intake().position().headerIsSure()
                || row.texts().stream()
                        .allMatch(text -> text.isEmpty() || request.known().test(text))) {
            return;
        }
        if (row.fits(below)
                && IntStream.range(0, row.extent())
                        .anyMatch(i -> row.shape(i) == ValueShape.WHOLE
                                && ValueShape.of(below, i).isNumber()
                                && (i == 0 || !isYear(row.texts().get(i))))) {
            request.notes()
                    .warn(
                            "header",
                            "has %s as its header, which looks like a row of data. If it is one, check skip_leading_rows and comment, or set header: false. If not, set header: true."
                                    .formatted(row.quoted()));
        }
        IntStream.range(0, Math.min(below.size(), TitleLines.MOST))
                .filter(i -> below.get(i).line() > (i == 0 ? row : below.get(i - 1)).line() + 1
                        && !below.get(i).texts().equals(row.texts())
                        && below.get(i).heads(below.subList(i + 1, below.size())))
                .mapToObj(below::get)
                .findFirst()
                .ifPresent(other -> request.notes()
                        .warn(
                                "preamble",
                                "has %s below a blank line, which looks like a header, and is loaded as a row. If the table begins there, set skip_leading_rows: %s. If not, set header: true."
                                        .formatted(other.quoted(), other.line() - 1)));
    }

    private static boolean isYear(String text) {
        return text.matches("(19|20)\\d\\d");
    }

    /** A heading that spans several columns leaves gaps or repeats in the upper row. */
    private static void refuseTwoRows(GridRow row, List<GridRow> below, Formats.Request request) throws IOException {
        GridRow second = below.get(0);
        boolean hasGaps = row.filled() < second.filled();
        boolean repeats = hasRepeats(row.texts());
        boolean overhangs = second.extent() > row.extent()
                && row.filled() < row.extent()
                && IntStream.range(0, second.extent())
                        .allMatch(i -> !second.isFilled(i)
                                || second.shape(i) == ValueShape.TEXT
                                || isYear(second.texts().get(i)));
        boolean isHeader = overhangs
                || second.heads(below.subList(1, below.size()))
                || (second.isAllText() && second.filled() == second.extent() && row.filled() < row.extent() - 1);
        if (!isHeader || !(hasGaps || repeats) || second.texts().equals(row.texts())) {
            return;
        }
        request.notes()
                .suggest(
                        "skip_leading_rows", second.line() - 1, "The header takes two rows. This keeps the lower one.");
        IntakeSettings intake = request.intake();
        if ((second.extent() > row.extent() && !intake.drift().allowsRaggedRows())
                || (repeats && intake.position().duplicateHeaders() == TablePosition.DuplicateHeaders.FAIL)) {
            throw new IOException(
                    "its header seems to take two rows. To name the columns by the lower one, %s, set skip_leading_rows: %s"
                            .formatted(second.quoted(), second.line() - 1));
        }
    }

    private static boolean hasRepeats(List<String> texts) {
        Set<String> seen = new HashSet<>();
        return texts.stream().anyMatch(text -> !text.isEmpty() && !seen.add(text));
    }

    private static List<String> numbered(List<String> texts) {
        Set<String> taken = texts.stream().map(ColumnNames::normalize).collect(Collectors.toCollection(HashSet::new));
        Set<String> seen = new HashSet<>();
        List<String> names = new ArrayList<>();
        for (String text : texts) {
            String name = text;
            if (!text.isEmpty() && !seen.add(text)) {
                int number = 2;
                while (!taken.add(ColumnNames.normalize(text + "_" + number))) {
                    number++;
                }
                name = text + "_" + number;
            }
            names.add(name);
        }
        return names;
    }

    boolean isRepeatedBy(GridRow row) {
        return !texts.isEmpty()
                && row.extent() == texts.size()
                && Cell.textOf(row.cells().get(texts.size() - 1)).contains(texts.get(texts.size() - 1))
                && row.texts().subList(0, texts.size()).equals(texts);
    }

    /** Refuses a second header with the columns in another order, since the rows below it would be loaded under the wrong names. */
    void refuseReordered(GridRow row) throws IOException {
        if (texts.size() > 1
                && row.extent() == texts.size()
                && texts.contains(Cell.textOf(row.cells().get(0)))
                && !texts.contains("")
                && row.texts().stream()
                        .limit(texts.size())
                        .sorted()
                        .toList()
                        .equals(texts.stream().sorted().toList())) {
            throw new IOException(
                    "line %s has its header again, with the columns in another order. Deliver the two parts as two files"
                            .formatted(row.line()));
        }
    }

    /** Names a row's cells, without the empty ones beyond the header. */
    FileRow place(GridRow row, long number) {
        int width = Math.min(row.cells().size(), Math.max(names.size(), row.extent()));
        return new FileRow(number, row.line(), names, row.cells().subList(0, width), null, null, row.raw());
    }
}
