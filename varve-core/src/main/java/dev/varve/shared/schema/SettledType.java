package dev.varve.shared.schema;

import java.util.List;
import java.util.Optional;
import java.util.Set;

/** A column's type, and for a feed or a free table, which have no receipt for each delivery, the notations in which its numbers and dates were written. */
public sealed interface SettledType {
    /** That of a column which has had no value yet. */
    Single NONE = new Single(Scalar.UNKNOWN, Set.of(), Set.of(), List.of(), Optional.empty());

    /** One of the two ways in which numbers, or dates, can be read. */
    sealed interface Notation {
        Notation other();
    }

    /** The mark before a fraction. */
    enum DecimalMark implements Notation {
        POINT,
        COMMA;

        @Override
        public DecimalMark other() {
            return this == POINT ? COMMA : POINT;
        }
    }

    /** What comes first in {@code 03/04/2020}. */
    enum DateOrder implements Notation {
        DAY_FIRST,
        MONTH_FIRST;

        @Override
        public DateOrder other() {
            return this == DAY_FIRST ? MONTH_FIRST : DAY_FIRST;
        }
    }

    /**
     * @param sortsAs for text in {@code order_by}, the regular expressions that all its values have matched
     * @param currency the one that its amounts have named
     */
    record Single(
            ColumnType type,
            Set<DecimalMark> marks,
            Set<DateOrder> orders,
            List<String> sortsAs,
            Optional<String> currency)
            implements SettledType {}

    record Struct(List<SettledColumn> fields) implements SettledType {}

    record Array(SettledType items) implements SettledType {}

    record MapOf(SettledType keys, SettledType items) implements SettledType {}
}
