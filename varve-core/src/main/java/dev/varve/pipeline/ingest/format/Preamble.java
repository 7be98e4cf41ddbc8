package dev.varve.pipeline.ingest.format;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;

import dev.varve.project.SourceFormat;
import java.io.EOFException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntFunction;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Finds a header below more lines, or stranger ones, than a load would pass over by itself. It only makes a suggestion, for a person to read. */
public final class Preamble {
    private static final int MOST_ROWS = 1_000;
    private static final int ROWS_BELOW = 10;

    private Preamble() {}

    public static void suggest(Formats.Request request) throws IOException {
        SourceFormat format = Formats.byName(request.name()).orElse(SourceFormat.JSON);
        if (request.intake().position().skipLeadingRows().isPresent()
                || !request.intake().layouts().isEmpty()) {
            return;
        }
        List<List<GridRow>> readings = new ArrayList<>();
        if (format == SourceFormat.XLSX || format == SourceFormat.XLS) {
            readings.add(start(SheetFile.source(request)));
        } else if (format == SourceFormat.CSV) {
            TextFile text = TextFile.open(request);
            for (String delimiter :
                    request.intake().dialect().delimiter().map(List::of).orElse(List.of(",", ";", "\t", "|"))) {
                readings.add(
                        start(() -> new CsvDialect(delimiter.charAt(0), '"', CsvParser.NONE, CsvParser.NONE, false, 0)
                                .parser(text)));
            }
        }
        readings.stream()
                .filter(rows -> !rows.isEmpty())
                .max(Comparator.comparing(Preamble::width))
                .ifPresent(rows -> header(rows)
                        .filter(header -> header > TitleLines.count(rows, request.known()))
                        .ifPresent(header -> request.notes()
                                .suggest(
                                        "skip_leading_rows",
                                        rows.get(header).line() - 1,
                                        "Other lines stand above the header.")));
    }

    private static List<GridRow> start(CellGrid.Rows source) throws IOException {
        List<GridRow> start = new ArrayList<>();
        try (Cursor<GridRow> rows = source.open()) {
            for (GridRow row = rows.next(); row != null && start.size() < MOST_ROWS; row = rows.next()) {
                Stream.of(row).filter(any -> !any.isBlank()).forEach(start::add);
            }
        } catch (EOFException e) {
            // Under the wrong delimiter, a quote may never close.
            return List.of();
        }
        return start;
    }

    /** The table's rows are the last. */
    private static int width(List<GridRow> rows) {
        return rows.stream()
                .skip(Math.max(0, rows.size() - ROWS_BELOW))
                .collect(groupingBy(GridRow::extent, counting()))
                .entrySet()
                .stream()
                .filter(extent -> extent.getValue() > 1)
                .mapToInt(Map.Entry::getKey)
                .max()
                .orElse(rows.get(rows.size() - 1).extent());
    }

    /** Returns the first full row of words above values, or above other words where the table has nothing else. A row of units stays below it. */
    private static Optional<Integer> header(List<GridRow> rows) {
        int width = width(rows);
        IntPredicate isFull =
                i -> width > 1 && rows.get(i).isAllText() && rows.get(i).filled() >= width;
        IntFunction<List<GridRow>> below = i -> rows.subList(i + 1, Math.min(rows.size(), i + 1 + ROWS_BELOW)).stream()
                .takeWhile(row -> !Totals.mentionsOne(row) && row.filled() > 1)
                .toList();
        return IntStream.range(0, rows.size() - 1)
                .filter(i -> isFull.test(i)
                        && (rows.get(i).heads(below.apply(i))
                                || (width > 2
                                        && rows.get(i + 1).isAllText()
                                        && rows.get(i + 1).cells().size() >= width
                                        && rows.get(i + 1).line() == rows.get(i).line() + 1)))
                .boxed()
                .findFirst()
                .map(i -> i > 0
                                && isFull.test(i - 1)
                                && rows.get(i - 1).line() + 1 == rows.get(i).line()
                                && i == 1
                        ? 0
                        : i);
    }
}
