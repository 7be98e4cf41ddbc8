package dev.varve.lake.engine;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** One row of a result. Positions count from 0. */
public record Row(List<@Nullable Object> values) {
    public boolean isNull(int position) {
        return values.get(position) == null;
    }

    public String text(int position) {
        return String.valueOf(values.get(position));
    }

    /** Returns a whole number, or 0 for null. */
    public long number(int position) {
        return values.get(position) instanceof Number number ? number.longValue() : 0;
    }
}
