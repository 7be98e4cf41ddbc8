package dev.varve.pipeline.ingest.workbook;

import static java.util.Objects.requireNonNullElse;

import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.apache.poi.ss.usermodel.BuiltinFormats;
import org.jspecify.annotations.Nullable;

/** A workbook's sheets. It holds nothing open, and each call of {@link #rows} starts again. */
public interface Workbook {
    record Sheet(String name, boolean hidden) {}

    /** What a cell's text stands for. */
    enum Type {
        NUMBER,
        TEXT,
        BOOLEAN,
        ISO_TIME,
        /** A formula whose result is not stored. */
        UNCOMPUTED
    }

    /** @param pattern empty for a built-in format that depends on the locale */
    record NumberFormat(int id, String pattern) {
        static final NumberFormat GENERAL = new NumberFormat(0, "");

        /** @param own the patterns that the workbook defines, by their ids */
        static NumberFormat of(int id, Map<Integer, String> own) {
            return new NumberFormat(
                    id,
                    own.getOrDefault(
                            id,
                            requireNonNullElse(BuiltinFormats.getBuiltinFormat(id), "")
                                    .replaceFirst("^reserved-.*", "")));
        }
    }

    /** @param column from 0 */
    record StoredCell(int column, Type type, String text, NumberFormat format) {}

    /** @param line from 1 */
    record StoredRow(long line, List<StoredCell> cells) {}

    interface Rows extends Closeable {
        /** Returns null after the last. */
        @Nullable
        StoredRow next() throws IOException;
    }

    List<Sheet> sheets();

    boolean countsFrom1904();

    /** @param sheet its position among {@link #sheets} */
    Rows rows(int sheet) throws IOException;
}
