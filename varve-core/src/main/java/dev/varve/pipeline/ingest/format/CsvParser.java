package dev.varve.pipeline.ingest.format;

import dev.varve.shared.text.Words;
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
    /** In place of a character that the dialect does not have. */
    static final int NONE = -2;

    private static final int END = -1;

    private final Reader text;
    private final char delimiter;
    private final int quote;
    private final int escape;
    private final int comment;
    private final boolean trims;
    private final char[] buffer = new char[1 << 14];
    private final StringBuilder raw = new StringBuilder();
    private final StringBuilder field = new StringBuilder();
    private int position;
    private int filled;
    private long line = 1;
    private long firstLine = 1;
    private @Nullable String problem;

    CsvParser(Reader text, CsvDialect dialect) {
        this.text = text;
        this.delimiter = dialect.delimiter();
        this.quote = dialect.quote();
        this.escape = dialect.escape();
        this.comment = dialect.comment();
        this.trims = dialect.trims();
    }

    @Override
    public @Nullable GridRow next() throws IOException {
        while (peek() == comment) {
            skipLines(line);
        }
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
        if (trims) {
            skipSpaces();
        } else if (peek() == ' ' && delimiter != ' ') {
            field.append((char) take());
        }
        boolean quoted = peek() == quote;
        if (quoted) {
            field.setLength(0);
            quoted();
        }
        while (!atFieldEnd()) {
            append(take());
        }
        String value = trims && !quoted ? Words.trim(field.toString()) : field.toString();
        return value.isEmpty() ? null : new Cell.Text(value, Cell.Origin.FIELD);
    }

    private void quoted() throws IOException {
        take();
        for (int c = take(); c != quote || peek() == quote; c = take()) {
            if (c == END) {
                throw new EOFException("the quote that opens in line " + firstLine
                        + " is never closed, so the file may be cut off. " + quoteAdvice());
            }
            append(c == quote ? take() : c);
        }
        skipSpaces();
        if (!atFieldEnd()) {
            problem = "text follows a closing quote. A quote within a field must be doubled. " + quoteAdvice() + ".";
        }
    }

    private String quoteAdvice() {
        return escape == NONE && raw.indexOf("\\" + (char) quote) >= 0
                ? "If the file puts a backslash before it instead, set escape: \"\\\\\""
                : "If the file's quotes are just text, set quote: none";
    }

    /** An escape takes away the meaning of the next character. Before one that has no meaning, as in {@code \N}, it is text. */
    private void append(int c) throws IOException {
        boolean escapes = c == escape && peek() != END && (peek() == quote || peek() == escape || atFieldEnd());
        int literal = escapes ? take() : c;
        field.append((char) literal);
        if (escapes && literal == '\r' && peek() == '\n') {
            field.append((char) take());
        }
    }

    private void skipSpaces() throws IOException {
        while (peek() != delimiter && (peek() == ' ' || (trims && Words.SPACES.indexOf(peek()) >= 0))) {
            take();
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

    /** Passes over the lines up to this one, whatever quotes they hold. */
    void skipLines(long last) throws IOException {
        while (line <= last && take() != END) {
            raw.setLength(0);
        }
    }

    /** Passes over so many records, and the empty lines before and after them. Only one with a quote is parsed. */
    void skipRecords(long count) throws IOException {
        for (long left = count; peek() != END; raw.setLength(0)) {
            int end = position;
            while (end < filled && buffer[end] != '\n' && buffer[end] != '\r' && buffer[end] != quote) {
                end++;
            }
            if (end == position && buffer[end] != quote) {
                take();
            } else if (left-- == 0) {
                return;
            } else if (end < filled && buffer[end] != quote) {
                position = end;
            } else {
                next();
            }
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
