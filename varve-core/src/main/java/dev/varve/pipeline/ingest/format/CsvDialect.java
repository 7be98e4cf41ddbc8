package dev.varve.pipeline.ingest.format;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import dev.varve.project.FileDialect;
import dev.varve.shared.text.Json;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.StringReader;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * How a CSV file is split.
 *
 * @param quote a character, or {@link CsvParser#NONE}, as are {@code escape} and {@code comment}
 * @param skipped the lines before any title or header: a {@code sep=} line, or those that the source says to skip
 */
record CsvDialect(char delimiter, int quote, int escape, int comment, boolean trims, int skipped) {
    static final CsvDialect STANDARD = new CsvDialect(',', '"', CsvParser.NONE, CsvParser.NONE, false, 0);

    private static final String USUAL = ",;\t|";
    private static final int SAMPLE_CHARACTERS = 1 << 18;
    private static final int SAMPLE_ROWS = 200;
    private static final Pattern HINT = Pattern.compile("(?i)\"?sep=(.)\"?[,;\\t ]*");
    private static final Pattern DECIMAL_COMMA = Pattern.compile(" *(-?[\\d.]+(,\\d+)?)? *");

    /** How well a delimiter explains the start of a file. */
    private record Fit(CsvDialect dialect, int known, int alike, int width) {
        static final Comparator<Fit> BETTER =
                Comparator.comparingInt(Fit::known).thenComparingInt(Fit::alike).thenComparingInt(Fit::width);
    }

    static CsvDialect find(TextFile text, Formats.Request request) throws IOException {
        FileDialect given = request.intake().dialect();
        int leading = request.intake().position().skipLeadingRows().orElse(0);
        StringBuilder start = new StringBuilder();
        try (BufferedReader reader = text.reader()) {
            long lines = 2L * SAMPLE_ROWS + leading;
            for (int c = reader.read(); c >= 0 && lines > 0 && start.length() < SAMPLE_CHARACTERS; c = reader.read()) {
                lines -= c == '\n' ? 1 : 0;
                start.append((char) c);
            }
        }
        Matcher hint = HINT.matcher(start.toString().lines().findFirst().orElse(""));
        boolean hinted = hint.matches();
        int skipped = Math.max(hinted ? 1 : 0, leading);
        String sample = start.toString().lines().skip(skipped).collect(joining("\n"));
        String candidates = given.delimiter().orElse(hinted ? hint.group(1) : USUAL);
        List<Fit> fits = new ArrayList<>();
        for (int i = 0; i < candidates.length(); i++) {
            char delimiter = candidates.charAt(i);
            int quote = given.quote()
                    .map(mark -> mark.isEmpty() ? CsvParser.NONE : mark.charAt(0))
                    .orElseGet(() -> quote(sample, delimiter));
            int escape = character(given.escape().filter(mark -> mark.charAt(0) != quote));
            fits.add(new CsvDialect(delimiter, quote, escape, character(given.comment()), given.trim(), skipped)
                    .fit(sample, request));
        }
        return fits.size() == 1 ? fits.get(0).dialect : choose(fits, sample, request);
    }

    private static int character(Optional<String> given) {
        return given.map(mark -> (int) mark.charAt(0)).orElse(CsvParser.NONE);
    }

    /** Returns whether the engine's reader splits it as {@link CsvParser} does. */
    boolean isStandard() {
        return escape == CsvParser.NONE && comment == CsvParser.NONE && !trims;
    }

    CsvDialect withoutQuote() {
        return new CsvDialect(delimiter, CsvParser.NONE, escape, comment, trims, skipped);
    }

    private static int quote(String sample, char delimiter) {
        String first = sample.lines().findFirst().orElse("");
        return first.length() > 2
                        && first.startsWith("'")
                        && first.endsWith("'")
                        && first.contains("'" + delimiter + "'")
                ? '\''
                : '"';
    }

    private static CsvDialect choose(List<Fit> fits, String sample, Formats.Request request) throws IOException {
        Fit best = Collections.max(fits, Fit.BETTER);
        List<Fit> tied =
                fits.stream().filter(fit -> Fit.BETTER.compare(fit, best) == 0).toList();
        CsvDialect tabs = fits.get(USUAL.indexOf('\t')).dialect;
        if (Formats.extension(request.name()).equals("tsv")
                && (best.alike == 0 || tied.stream().anyMatch(fit -> fit.dialect.equals(tabs)))) {
            return tabs;
        }
        // Under a header of one word, the commas in numbers are not delimiters.
        boolean numbers = request.intake().layouts().isEmpty()
                && sample.lines().limit(1).noneMatch(line -> line.contains(","))
                && sample.lines().skip(1).limit(SAMPLE_ROWS).allMatch(DECIMAL_COMMA.asMatchPredicate());
        if (numbers && best.dialect.delimiter == ',') {
            return fits.get(USUAL.indexOf(';')).dialect;
        }
        if (tied.size() > 1 && best.alike > 0) {
            throw new IOException("its fields could be separated by %s. Set delimiter"
                    .formatted(tied.stream()
                            .map(fit -> Json.quote("" + fit.dialect.delimiter))
                            .collect(joining(" or by "))));
        }
        return best.alike > 0 ? best.dialect : fits.get(0).dialect;
    }

    private Fit fit(String sample, Formats.Request request) {
        if (sample.indexOf(delimiter) < 0) {
            return new Fit(this, 0, 0, 0);
        }
        List<GridRow> rows = new ArrayList<>();
        try (CsvParser parser = new CsvParser(new StringReader(sample), this)) {
            for (GridRow row = parser.next(); row != null && rows.size() < SAMPLE_ROWS; row = parser.next()) {
                if (!row.isBlank()) {
                    rows.add(row);
                }
            }
        } catch (IOException e) {
            // The sample may end within a quoted field, or be too wide. The rows so far still count, and reading will
            // tell the rest.
            if (rows.isEmpty()) {
                return new Fit(this, 0, 0, 0);
            }
        }
        List<Integer> widths = rows.stream()
                .map(row -> row.problem() == null ? row.cells().size() : 0)
                .toList();
        if (!request.intake().layouts().isEmpty()) {
            Set<Integer> layouts = request.intake().layouts().stream()
                    .map(layout -> layout.columns().size())
                    .collect(toSet());
            return new Fit(
                    this,
                    0,
                    (int) widths.stream()
                            .filter(width -> width > 1 && (layouts.contains(width) || layouts.contains(width - 1)))
                            .count(),
                    0);
        }
        int header = rows.isEmpty() ? -1 : TitleLines.count(rows, request.known());
        if (header < 0 || widths.get(header) < 2) {
            return new Fit(this, 0, 0, 0);
        }
        int width = widths.get(header);
        int known =
                (int) rows.get(header).texts().stream().filter(request.known()).count();
        return new Fit(
                this,
                known,
                (int) widths.stream()
                        .skip(header)
                        .filter(other -> other == width)
                        .count(),
                width);
    }

    CsvParser parser(TextFile text) throws IOException {
        BufferedReader reader = text.reader();
        CsvParser parser = new CsvParser(reader, this);
        try {
            parser.skipLines(skipped);
            return parser;
        } catch (IOException e) {
            parser.close();
            throw e;
        }
    }
}
