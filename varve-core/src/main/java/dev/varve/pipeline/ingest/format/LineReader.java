package dev.varve.pipeline.ingest.format;

import java.io.IOException;
import java.io.Reader;
import org.jspecify.annotations.Nullable;

/** The lines of a text that are not blank, none of which may be longer than a record. */
final class LineReader implements Cursor<String> {
    private final Reader text;
    private final char[] buffer = new char[1 << 14];
    private int position;
    private int filled;
    private long number;
    private char previous;
    private boolean endedWithinLine;

    LineReader(Reader text) {
        this.text = text;
    }

    @Override
    public @Nullable String next() throws IOException {
        String line = nextStart();
        if (line.length() > FileLimits.RECORD_CHARACTERS) {
            throw FileLimits.recordTooLong(number);
        }
        return line.isEmpty() ? null : line;
    }

    /** The next line, or as much of it as shows that it is too long; empty at the end. */
    String nextStart() throws IOException {
        String line;
        do {
            line = physical();
        } while (line.isBlank() && !endedWithinLine);
        return line.isBlank() ? "" : line;
    }

    private String physical() throws IOException {
        StringBuilder line = new StringBuilder();
        while (line.length() <= FileLimits.RECORD_CHARACTERS) {
            if (position == filled) {
                position = 0;
                filled = Math.max(0, text.read(buffer));
            }
            endedWithinLine = filled == 0;
            int start = position;
            while (position < filled && buffer[position] != '\n' && buffer[position] != '\r') {
                position++;
            }
            line.append(buffer, start, position - start);
            if (endedWithinLine || position < filled) {
                char end = endedWithinLine ? 0 : buffer[position++];
                number += end == '\n' && previous == '\r' && line.length() == 0 ? 0 : 1;
                previous = end;
                break;
            }
        }
        return line.toString();
    }

    /** Returns the number of the line that was read last, from 1. */
    long number() {
        return number;
    }

    /** Returns whether the text ended before the last line did. */
    boolean endedWithinLine() {
        return endedWithinLine;
    }

    @Override
    public void close() throws IOException {
        text.close();
    }
}
