package dev.varve.schema;

import java.util.List;
import java.util.Set;

/** A column's type, with the ways in which earlier deliveries wrote its numbers and dates. */
public sealed interface SettledType {
    /** That of a column which has had no value yet. */
    Single NONE = new Single(Scalar.UNKNOWN, Set.of(), Set.of());

    /** The mark before a fraction. */
    enum DecimalMark {
        POINT,
        COMMA
    }

    /** What comes first in {@code 03/04/2020}. */
    enum DateOrder {
        DAY_FIRST,
        MONTH_FIRST
    }

    record Single(ColumnType type, Set<DecimalMark> marks, Set<DateOrder> orders) implements SettledType {}

    record Struct(List<SettledColumn> fields) implements SettledType {}

    record Array(SettledType items) implements SettledType {}

    record MapOf(SettledType keys, SettledType items) implements SettledType {}
}
