package dev.varve.ingest.format;

import java.io.EOFException;
import java.io.IOException;
import java.io.Reader;
import java.io.Writer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Splits text into records and fields. It takes any line end, keeps each record's text, and goes on after a stray quote,
 * none of which the usual libraries do together. Where DuckDB's reader accepts a text, this one gives the same fields.
 */
final class CsvParser implements Cursor<GridRow> {
    static final int NO_QUOTE = -2;
    private static final int END = -1;

    private final Reader text;
    private final char delimiter;
    private final int quote;
    private final char[] buffer = new char[1 << 14];
    private final StringBuilder raw = new StringBuilder();
    private final StringBuilder field = new StringBuilder();
    private int position;
    private int filled;
    private long line = 1;
    private long firstLine = 1;
    private @Nullable String problem;

    CsvParser(Reader text, char delimiter, int quote) {
        this.text = text;
        this.delimiter = delimiter;
        this.quote = quote;
    }

    @Override
    public @Nullable GridRow next() throws IOException {
        if (peek() == END) {
            return null;
        }
        raw.setLength(0);
        firstLine = line;
        problem = null;
        List<@Nullable Cell> cells = new ArrayList<>();
        cells.add(field());
        while (peek() == delimiter) {
            take();
            cells.add(field());
            if (cells.size() > FileLimits.COLUMNS) {
                throw new IOException(FileLimits.tooManyColumns() + " at line " + firstLine);
            }
        }
        String source = raw.toString();
        if (take() == '\r' && peek() == '\n') {
            take();
        }
        return new GridRow(firstLine, cells, problem, () -> source);
    }

    private @Nullable Cell field() throws IOException {
        field.setLength(0);
        if (peek() == ' ' && delimiter != ' ') {
            field.append((char) take());
        }
        if (peek() == quote) {
            field.setLength(0);
            quoted();
        }
        while (!atFieldEnd()) {
            field.append((char) take());
        }
        return field.length() == 0 ? null : new Cell.Text(field.toString(), Cell.Origin.FIELD);
    }

    private void quoted() throws IOException {
        take();
        for (int c = take(); c != quote || peek() == quote; c = take()) {
            if (c == END) {
                throw new EOFException("the quote that opens in line " + firstLine
                        + " is never closed, so the file may be cut off. If its quotes are just text, set quote: none");
            }
            field.append((char) (c == quote ? take() : c));
        }
        while (peek() == ' ' && delimiter != ' ') {
            take();
        }
        if (!atFieldEnd()) {
            problem =
                    "text follows a closing quote. A quote within a field must be doubled; if the file's quotes are just text, set quote: none.";
        }
    }

    private boolean atFieldEnd() throws IOException {
        int c = peek();
        return c == delimiter || c == '\n' || c == '\r' || c == END;
    }

    private int peek() throws IOException {
        if (position == filled) {
            position = 0;
            filled = Math.max(0, text.read(buffer));
            if (raw.length() > FileLimits.RECORD_CHARACTERS) {
                throw FileLimits.recordTooLong(firstLine);
            }
        }
        return filled == 0 ? END : buffer[position];
    }

    private int take() throws IOException {
        int c = peek();
        if (c != END) {
            position++;
            raw.append((char) c);
            line += c == '\n' || (c == '\r' && peek() != '\n') ? 1 : 0;
        }
        return c;
    }

    /** Passes over lines, whatever quotes they hold. */
    void skipLines(int count) throws IOException {
        while (line <= count && take() != END) {
            raw.setLength(0);
        }
    }

    /** Copies what has not been parsed yet. */
    void transferRest(Writer target) throws IOException {
        target.write(buffer, position, filled - position);
        text.transferTo(target);
    }

    @Override
    public void close() throws IOException {
        text.close();
    }
}
