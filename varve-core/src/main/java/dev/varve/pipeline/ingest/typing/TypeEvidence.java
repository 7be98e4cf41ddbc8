package dev.varve.pipeline.ingest.typing;

import static java.util.Objects.requireNonNull;

import dev.varve.pipeline.ingest.format.Cell;
import dev.varve.shared.schema.ColumnType;
import dev.varve.shared.schema.Scalar;
import dev.varve.shared.schema.SettledType.DateOrder;
import dev.varve.shared.schema.SettledType.DecimalMark;
import dev.varve.shared.text.Words;
import java.io.Serializable;
import java.time.LocalDateTime;
import java.util.EnumMap;
import java.util.Map;
import org.apache.commons.lang3.ObjectUtils;
import org.jspecify.annotations.Nullable;

/** What a delivery's single values in one column could be. It takes the same memory for any number of them. */
final class TypeEvidence implements Serializable {
    private final FormatChoice<DecimalMark> mark;
    private final FormatChoice<DateOrder> order;
    private final Map<DecimalMark, NumberEvidence> numbers =
            new EnumMap<>(Map.of(DecimalMark.POINT, new NumberEvidence(), DecimalMark.COMMA, new NumberEvidence()));
    private final ShortYears shortYears = new ShortYears();
    private final TrailingZeros zeros;
    private final TimeSpelling spelling;
    private LocalDateTime latest = LocalDateTime.MIN;
    private boolean zoned;
    private long values;
    private long booleans;
    private long binaries;
    private long numerals;
    private long moments;
    private boolean timed;
    private boolean blanks;

    TypeEvidence(
            FormatChoice<DecimalMark> mark, FormatChoice<DateOrder> order, TrailingZeros zeros, TimeSpelling spelling) {
        this.spelling = spelling;
        this.zeros = zeros;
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
        } else if (!(spells && (open || ScalarInference.isNumber(wanted)) && observeNumber(trimmed))
                && (open ? text.origin() != Cell.Origin.TYPED : wanted.isTime())) {
            observeMoment(trimmed);
        }
    }

    private void observeStated(Cell cell) {
        ParsedNumber parsed = cell instanceof Cell.Numeric number ? ParsedNumber.ofNumber(number.text()) : null;
        if (parsed != null) {
            numerals += parsed.spelling() == ParsedNumber.Spelling.CODE ? 0 : 1;
            numbers.values().forEach(facts -> facts.observe(parsed));
        } else if (cell instanceof Cell.Typed typed) {
            booleans += typed.type() == Scalar.BOOLEAN ? 1 : 0;
            binaries += typed.type() == Scalar.BINARY ? 1 : 0;
            if (typed.type().isTime()) {
                observeMoment(typed.text());
            }
            if (ScalarInference.isNumber(typed.type())) {
                numerals++;
                numbers.values().forEach(facts -> facts.observe(typed));
            }
        }
    }

    private boolean observeNumber(String text) {
        ParsedNumber point = ParsedNumber.parse(text, DecimalMark.POINT);
        ParsedNumber comma = ParsedNumber.isSmallWhole(text) ? point : ParsedNumber.parse(text, DecimalMark.COMMA);
        mark.observe(text, point, comma);
        if (point != null || comma != null) {
            zeros.observe(text);
        }
        if (point != null) {
            numbers(DecimalMark.POINT).observe(point);
        }
        if (comma != null) {
            numbers(DecimalMark.COMMA).observe(comma);
        }
        boolean plausible = (point != null && point.spelling() != ParsedNumber.Spelling.CODE)
                || (comma != null && comma.spelling() != ParsedNumber.Spelling.CODE);
        numerals += plausible ? 1 : 0;
        return plausible;
    }

    private void observeMoment(String given) {
        String text = spelling.of(given);
        ParsedTime dayFirst = ParsedTime.parse(text, DateOrder.DAY_FIRST);
        ParsedTime monthFirst = dayFirst;
        if (ParsedTime.hasOrder(text)) {
            monthFirst = ParsedTime.parse(text, DateOrder.MONTH_FIRST);
            shortYears.observe(text, dayFirst, monthFirst);
        }
        order.observe(text, dayFirst, monthFirst);
        observe(dayFirst == null ? monthFirst : dayFirst);
    }

    /** Counts a value that has been parsed as a date or a time. Null stands for one that could not be. */
    void observe(@Nullable ParsedTime parsed) {
        moments += parsed == null ? 0 : 1;
        timed |= parsed != null && parsed.time() != null;
        zoned |= parsed != null && parsed.offset() != null;
        latest = parsed == null ? latest : ObjectUtils.max(latest, parsed.local());
    }

    void absorb(TypeEvidence other) {
        mark.absorb(other.mark);
        order.absorb(other.order);
        numbers.forEach((decimalMark, facts) -> facts.absorb(other.numbers(decimalMark)));
        shortYears.absorb(other.shortYears);
        zeros.absorb(other.zeros);
        values += other.values;
        booleans += other.booleans;
        binaries += other.binaries;
        numerals += other.numerals;
        moments += other.moments;
        timed |= other.timed;
        zoned |= other.zoned;
        latest = ObjectUtils.max(latest, other.latest);
        spelling.absorb(other.spelling);
        blanks |= other.blanks;
    }

    /** Returns whether no further value could make the column anything but text. */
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

    boolean areNumbers(DecimalMark decimalMark) {
        return numbers(decimalMark).count() == values;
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

    /** Returns whether there are times of day, and none names its zone. */
    boolean hasOnlyLocalTimes() {
        return timed && !zoned;
    }

    LocalDateTime latest() {
        return latest;
    }

    ShortYears shortYears() {
        return shortYears;
    }

    NumberEvidence numbers(DecimalMark decimalMark) {
        return requireNonNull(numbers.get(decimalMark));
    }
}
