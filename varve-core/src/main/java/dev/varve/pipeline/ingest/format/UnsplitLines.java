package dev.varve.pipeline.ingest.format;

import dev.varve.project.IntakeSettings;
import dev.varve.shared.text.Json;
import java.io.IOException;
import java.util.List;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;

/** Finds a file that would load as one column, although its lines have fields: between some unusual mark, or at fixed places. */
final class UnsplitLines {
    private static final int SHORTEST_RECORD = 10;

    /** The marks within dates, times and numbers, and those that words and codes have. */
    private static final Pattern NO_DELIMITER =
            Pattern.compile("[\\p{L}\\p{M}\\p{N}\\h_.'’/@()-]|(?<=\\d)[:,](?=\\d)|(?<=^|\\d)\\+(?=\\d)");

    private UnsplitLines() {}

    /** @param sample the file's first rows */
    static void check(List<GridRow> sample, Formats.Request request) throws IOException {
        IntakeSettings intake = request.intake();
        if (sample.size() < 2
                || sample.stream().anyMatch(row -> row.cells().size() != 1)
                || intake.dialect().delimiter().isPresent()
                || intake.position().headerIsSure()
                || !intake.layouts().isEmpty()) {
            return;
        }
        List<String> lines = sample.stream().map(row -> row.raw().get()).toList();
        List<String> marks = sample.stream()
                .map(row ->
                        NO_DELIMITER.matcher(Cell.textOf(row.cells().get(0))).replaceAll(""))
                .toList();
        for (String mark : marks.get(0)
                .codePoints()
                .distinct()
                .mapToObj(Character::toString)
                .toList()) {
            if (marks.stream()
                            .map(line -> StringUtils.countMatches(line, mark))
                            .distinct()
                            .count()
                    == 1) {
                request.notes().suggest("delimiter", Json.quote(mark), "This mark parts the fields.");
                request.notes()
                        .doubt(
                                "would load as one column, although each line has as many of " + Json.quote(mark),
                                "Set delimiter: %s. If it is one column, set header: true".formatted(Json.quote(mark)));
                return;
            }
        }
        boolean areValues = sample.stream()
                .skip(1)
                .allMatch(row -> row.shape(0).isValue()
                        || (row.shape(0) == ValueShape.CODE && sample.get(0).shape(0) == ValueShape.TEXT));
        boolean isKnown = request.known().test(sample.get(0).texts().get(0))
                && !lines.get(0).matches(".*(\\d{3}|  ).*");
        if (!areValues
                && !isKnown
                && lines.get(0).length() >= SHORTEST_RECORD
                && lines.stream()
                                .map(line -> line.codePointCount(0, line.length()))
                                .distinct()
                                .count()
                        == 1) {
            request.notes()
                    .doubt(
                            "would load as one column, and without its first line, although each line has the same length",
                            "Set format: fixed, and give columns and widths under layouts. If it is one column, set header: true");
        }
    }
}
