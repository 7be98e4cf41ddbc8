package dev.varve.pipeline.ingest.format;

import dev.varve.shared.text.Words;
import java.io.IOException;

/** Bounds on a file, far above real ones, which keep a broken or hostile file from taking all memory or time. */
public final class FileLimits {
    public static final int COLUMNS = 5_000;
    static final int RECORD_CHARACTERS = 16 << 20;
    static final int NESTING = 100;
    private static final long UNPACKED_BYTES = 256L << 20;
    private static final int UNPACKED_RATIO = 500;

    private FileLimits() {}

    static IOException recordTooLong(long line) {
        return new IOException(
                "the record at line %s is longer than the limit of %s. A quote may have been left open there"
                        .formatted(line, Words.count(RECORD_CHARACTERS, "character")));
    }

    public static String tooManyColumns() {
        return "it has more than the limit of " + Words.count(COLUMNS, "column");
    }

    static void checkUnpacked(long packed, long unpacked) throws IOException {
        if (unpacked > UNPACKED_BYTES && unpacked / UNPACKED_RATIO > packed) {
            throw new IOException(
                    "it unpacks to more than 256 MB and 500 times its size, which is past the limit. If it is sound, deliver it unpacked");
        }
    }
}
