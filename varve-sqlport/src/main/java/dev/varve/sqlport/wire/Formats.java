package dev.varve.sqlport.wire;

import dev.varve.shared.error.SqlState;
import dev.varve.shared.error.UserError;
import dev.varve.shared.text.Words;
import java.util.List;

/**
 * Which values of a row, or which parameters, are binary.
 *
 * @param binary none if all are text, one for all, or else one for each
 */
public record Formats(List<Boolean> binary) {
    public static final Formats TEXT = new Formats(List.of());

    /** Returns this, unless it is for another number of values. */
    public Formats require(int values) {
        if (binary.size() > 1 && binary.size() != values) {
            throw new UserError(
                    SqlState.PROTOCOL_VIOLATION,
                    "There are %s formats for %s.".formatted(binary.size(), Words.count(values, "value")));
        }
        return this;
    }

    public boolean isBinary(int position) {
        return !binary.isEmpty() && binary.get(binary.size() == 1 ? 0 : position);
    }
}
