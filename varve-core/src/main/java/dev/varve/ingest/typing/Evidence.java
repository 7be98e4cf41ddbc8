package dev.varve.ingest.typing;

import static java.util.Objects.requireNonNull;

import dev.varve.ingest.format.Cell;
import dev.varve.ingest.typing.Moment.Order;
import dev.varve.ingest.typing.Numeral.Mark;
import dev.varve.value.ColumnType;
import dev.varve.value.Scalar;
import dev.varve.value.Words;
import java.util.EnumMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What a delivery's single values in one column could be. It takes the same memory for any number of them. */
final class Evidence {
    private final Choice<Mark> mark;
    private final Choice<Order> order;
    private final Map<Mark, Numbers> numbers =
            new EnumMap<>(Map.of(Mark.POINT, new Numbers(), Mark.COMMA, new Numbers()));
    private long values;
    private long booleans;
    private long binaries;
    private long numerals;
    private long moments;
    private boolean timed;
    private boolean blanks;

    Evidence(Choice<Mark> mark, Choice<Order> order) {
        this.mark = mark;
        this.order = order;
    }

    /** @param wanted the column's type, if it has one; only values of its family count then */
    void observe(Cell cell, ColumnType wanted) {
        boolean open = wanted == Scalar.UNKNOWN;
        if (open && isSurelyText()) {
            return;
        }
        if (!(cell instanceof Cell.Text text)) {
            values++;
            observeStated(cell);
            return;
        }
        String trimmed = Words.trim(text.text());
        if (trimmed.isEmpty()) {
            blanks = true;
            return;
        }
        values++;
        boolean spells = text.origin() == Cell.Origin.FIELD || !open;
        if (spells
                && (open || wanted == Scalar.BOOLEAN)
                && (trimmed.equalsIgnoreCase("true") || trimmed.equalsIgnoreCase("false"))) {
            booleans++;
        } else if (!(spells && (open || Leaf.isNumber(wanted)) && observeNumber(trimmed))
                && (open ? text.origin() != Cell.Origin.TYPED : wanted.isTime())) {
            observeMoment(trimmed);
        }
    }

    private void observeStated(Cell cell) {
        Numeral numeral = cell instanceof Cell.Numeric number ? Numeral.ofNumber(number.text()) : null;
        if (numeral != null) {
            numerals += numeral.looks() == Numeral.Looks.CODE ? 0 : 1;
            numbers.values().forEach(facts -> facts.observe(numeral));
        } else if (cell instanceof Cell.Typed typed) {
            booleans += typed.type() == Scalar.BOOLEAN ? 1 : 0;
            binaries += typed.type() == Scalar.BINARY ? 1 : 0;
            if (typed.type().isTime()) {
                observeMoment(typed.text());
            }
            if (Leaf.isNumber(typed.type())) {
                numerals++;
                numbers.values().forEach(facts -> facts.observe(typed));
            }
        }
    }

    private boolean observeNumber(String text) {
        Numeral point = Numeral.parse(text, Mark.POINT);
        Numeral comma = Numeral.isSmallWhole(text) ? point : Numeral.parse(text, Mark.COMMA);
        mark.observe(text, point, comma);
        if (point != null) {
            numbers(Mark.POINT).observe(point);
        }
        if (comma != null) {
            numbers(Mark.COMMA).observe(comma);
        }
        boolean plausible = (point != null && point.looks() != Numeral.Looks.CODE)
                || (comma != null && comma.looks() != Numeral.Looks.CODE);
        numerals += plausible ? 1 : 0;
        return plausible;
    }

    private void observeMoment(String text) {
        Moment dayFirst = Moment.parse(text, Order.DAY_FIRST);
        Moment monthFirst = Moment.hasOrder(text) ? Moment.parse(text, Order.MONTH_FIRST) : dayFirst;
        order.observe(text, dayFirst, monthFirst);
        observe(dayFirst == null ? monthFirst : dayFirst);
    }

    /** Takes a value that is known to be this moment, or none. */
    void observe(@Nullable Moment moment) {
        moments += moment == null ? 0 : 1;
        timed |= moment != null && moment.time() != null;
    }

    /** Whether no further value could make the column anything but text. */
    boolean isSurelyText() {
        return booleans < values && binaries < values && numerals < values && moments < values;
    }

    boolean isEmpty() {
        return values == 0;
    }

    boolean hasBlanks() {
        return blanks;
    }

    boolean areBooleans() {
        return booleans == values;
    }

    boolean areBinary() {
        return binaries == values;
    }

    boolean areNumerals() {
        return numerals == values && !mark.isContradictory();
    }

    boolean areNumbers(Mark way) {
        return numbers(way).count() == values;
    }

    boolean areMoments() {
        return moments == values && !order.isContradictory();
    }

    boolean hasMoments() {
        return moments > 0;
    }

    boolean hasTimes() {
        return timed;
    }

    Numbers numbers(Mark way) {
        return requireNonNull(numbers.get(way));
    }
}
