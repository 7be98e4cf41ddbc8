package dev.varve.pipeline.ingest.format;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParseException;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import dev.varve.lake.storage.Scratch;
import dev.varve.shared.schema.Scalar;
import dev.varve.shared.text.Words;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** JSON: one record per line, records one after another, or one array of them. Only in the first can one record be bad alone. */
public record JsonFile(TextFile text) implements RowFile {
    static final JsonFactory FACTORY = JsonFactory.builder()
            .enable(JsonReadFeature.ALLOW_JAVA_COMMENTS)
            .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS)
            .disable(JsonFactory.Feature.INTERN_FIELD_NAMES)
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxNestingDepth(FileLimits.NESTING)
                    .maxStringLength(FileLimits.RECORD_CHARACTERS)
                    .build())
            .build();

    /** A value at the top of the file, or a line that is not JSON. */
    public record Value(
            long line, @Nullable Cell cell, @Nullable String problem, Supplier<String> raw) {
        FileRow row(long number, @Nullable String operation) {
            return cell instanceof Cell.Fields fields
                    ? new FileRow(number, line, fields.names(), fields.values(), operation, null, raw)
                    : FileRow.bad(number, line, requireNonNullElse(problem, "it is not a JSON object."), raw);
        }
    }

    @Override
    public Cursor<FileRow> rows() throws IOException {
        return numbered(values());
    }

    static Cursor<FileRow> numbered(Cursor<Value> values) {
        AtomicLong count = new AtomicLong();
        return Cursor.of(values, () -> {
            Value value = values.next();
            return value == null ? null : value.row(count.incrementAndGet(), null);
        });
    }

    @Override
    public Cursor<FileRow> rows(List<Long> numbers) throws IOException {
        if (!isByLine()) {
            return RowFile.super.rows(numbers);
        }
        LineReader lines = new LineReader(text.reader());
        Cursor<Value> values = byLine(lines);
        return Cursor.picking(lines, numbers, (skipped, number) -> {
            for (long left = skipped; left > 0; left--) {
                lines.next();
            }
            Value value = values.next();
            return value == null ? null : value.row(number, null);
        });
    }

    @Override
    public Optional<Bulk> bulk(Scratch scratch, boolean padded) throws IOException {
        Optional<FlatRecords> flat = FlatRecords.of(this, Cell.Origin.JSON);
        return flat.isEmpty()
                ? Optional.empty()
                : Optional.of(
                        isByLine()
                                ? flat.get().ofLines(text, scratch)
                                : flat.get().ofRows(this, scratch));
    }

    public Cursor<Value> values() throws IOException {
        return isByLine() ? byLine(new LineReader(text.reader())) : streamed(FACTORY.createParser(text.reader()));
    }

    private boolean isByLine() throws IOException {
        try (LineReader lines = new LineReader(text.reader())) {
            String first = lines.nextStart();
            if (first.isEmpty()) {
                throw new IOException("it holds no JSON. Deliver it again, or add it to exclude");
            }
            return first.startsWith("{") && (isWhole(first) || isWhole(lines.nextStart()));
        }
    }

    private static boolean isWhole(String line) {
        try {
            return line.startsWith("{") && parse(line) != null;
        } catch (IOException e) {
            return false;
        }
    }

    private static Cursor<Value> byLine(LineReader lines) {
        return Cursor.of(lines, () -> {
            String line = lines.next();
            if (line == null) {
                return null;
            }
            try {
                return new Value(lines.number(), parse(line), null, () -> line);
            } catch (JsonProcessingException e) {
                if (e instanceof StreamConstraintsException || lines.endedWithinLine()) {
                    throw explained(e, lines.number());
                }
                return new Value(lines.number(), null, "it is not valid JSON: " + brief(e) + ".", () -> line);
            }
        });
    }

    private static Cursor<Value> streamed(JsonParser parser) {
        return Cursor.of(parser, () -> {
            try {
                JsonToken token = parser.nextToken();
                while (token == JsonToken.END_ARRAY
                        || (token == JsonToken.START_ARRAY
                                && parser.getParsingContext().getParent().inRoot())) {
                    token = parser.nextToken();
                }
                if (token == null) {
                    return null;
                }
                return value(parser);
            } catch (JsonProcessingException e) {
                throw explained(e, parser.currentLocation().getLineNr());
            }
        });
    }

    /** Reads the value that the parser stands at. */
    static Value value(JsonParser parser) throws IOException {
        long line = parser.currentTokenLocation().getLineNr();
        Cell cell = cell(parser, parser.currentLocation().getCharOffset());
        return new Value(line, cell, null, () -> Cell.json(cell));
    }

    public static @Nullable Cell parse(String line) throws IOException {
        try (JsonParser parser = FACTORY.createParser(line.startsWith("\uFEFF") ? line.substring(1) : line)) {
            parser.nextToken();
            Cell cell = cell(parser, 0);
            if (parser.nextToken() != null) {
                throw new JsonParseException(parser, "more follows the record on its line");
            }
            return cell;
        }
    }

    /** Numbers keep their spelling, so that no digit is lost before their column's type is known. */
    private static @Nullable Cell cell(JsonParser parser, long start) throws IOException {
        JsonToken token = parser.currentToken();
        if (token == null || token == JsonToken.VALUE_NULL) {
            return null;
        }
        if (token.isScalarValue()) {
            return token.isNumeric()
                    ? (parser.isNaN()
                            ? new Cell.Typed(Scalar.DOUBLE, parser.getText())
                            : new Cell.Numeric(parser.getText()))
                    : token.isBoolean()
                            ? new Cell.Typed(Scalar.BOOLEAN, parser.getText())
                            : new Cell.Text(text(parser), Cell.Origin.JSON);
        }
        List<String> names = new ArrayList<>();
        List<@Nullable Cell> values = new ArrayList<>();
        while (!parser.nextToken().isStructEnd()) {
            if (token == JsonToken.START_OBJECT) {
                names.add(text(parser));
                parser.nextToken();
            }
            values.add(cell(parser, start));
            if (parser.currentLocation().getCharOffset() - start > FileLimits.RECORD_CHARACTERS) {
                throw new StreamConstraintsException("the record is too long");
            }
        }
        return token == JsonToken.START_OBJECT ? new Cell.Fields(names, values) : new Cell.Items(values);
    }

    /** JSON can escape half of a character, which no table can hold. */
    private static String text(JsonParser parser) throws IOException {
        String text = parser.getText();
        for (int i = 0; i < text.length(); i += Character.charCount(text.codePointAt(i))) {
            if (Character.getType(text.codePointAt(i)) == Character.SURROGATE) {
                throw new JsonParseException(parser, "a string holds half of a surrogate pair");
            }
        }
        return text;
    }

    static IOException explained(JsonProcessingException cause, long line) {
        if (cause instanceof StreamConstraintsException) {
            return new IOException(
                    "at line %s it is past a limit: %s levels of nesting, or %s in one record. If its records lie inside one object, say where with records"
                            .formatted(
                                    line, FileLimits.NESTING, Words.count(FileLimits.RECORD_CHARACTERS, "character")),
                    cause);
        }
        return new IOException(
                "line %s is not valid JSON: %s. The file may be cut off; deliver it again"
                        .formatted(line, brief(cause)),
                cause);
    }

    public static String brief(JsonProcessingException cause) {
        return cause.getOriginalMessage()
                .replaceFirst(
                        "(?s)\\s*(\\((for|start marker)|\\n|: enable|: (was expecting|expected a valid value) \\().*",
                        "");
    }
}
