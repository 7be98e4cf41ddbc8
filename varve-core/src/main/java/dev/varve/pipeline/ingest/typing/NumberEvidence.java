package dev.varve.pipeline.ingest.typing;

import static java.util.Objects.requireNonNullElse;

import dev.varve.pipeline.ingest.format.Cell;
import dev.varve.shared.schema.ColumnType;
import dev.varve.shared.schema.Scalar;
import java.io.Serializable;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What the numbers of one column have in common, under one decimal mark. */
final class NumberEvidence implements Serializable {
    /** Whole numbers up to this many digits are exact as doubles. */
    private static final int EXACT_DIGITS = 15;

    private long count;
    private long onlyAmongOthers;
    private boolean fractional;
    private boolean beyondLong;
    private boolean doubtful;
    private boolean inexact;
    private boolean finite = true;
    private Digits digits = Digits.NONE;
    private @Nullable Digits stated;

    void observe(ParsedNumber number) {
        if (number.spelling() == ParsedNumber.Spelling.CODE) {
            return;
        }
        count++;
        onlyAmongOthers += number.spelling() == ParsedNumber.Spelling.AMONG_OTHERS ? 1 : 0;
        fractional |= number.fractional();
        doubtful |= number.needsFractions();
        beyondLong |= number.fractional() && !number.fitsLong();
        inexact = inexact || !number.fitsDouble();
        digits = digits.max(number.digits());
    }

    /** A number whose file states its type. */
    void observe(Cell.Typed cell) {
        ParsedNumber number = ParsedNumber.ofNumber(cell.text());
        if (cell.type() instanceof ColumnType.Decimal decimal) {
            stated = Digits.of(decimal).max(requireNonNullElse(stated, Digits.NONE));
        }
        fractional |= cell.type() == Scalar.DOUBLE;
        if (number != null) {
            observe(new ParsedNumber(
                    number.plain(), number.value(), cell.type() != Scalar.LONG, ParsedNumber.Spelling.PLAIN));
        } else {
            count++;
            beyondLong = true;
            finite = false;
        }
    }

    void absorb(NumberEvidence other) {
        count += other.count;
        onlyAmongOthers += other.onlyAmongOthers;
        fractional |= other.fractional;
        beyondLong |= other.beyondLong;
        doubtful |= other.doubtful;
        inexact |= other.inexact;
        finite &= other.finite;
        digits = digits.max(other.digits);
        if (other.stated != null) {
            stated = other.stated.max(requireNonNullElse(stated, Digits.NONE));
        }
    }

    long count() {

        return count;
    }

    /** The type of a new column that holds just these, or empty if they are better kept as text. */
    Optional<ColumnType> type() {
        if (stated != null && finite) {
            return digits.fitIn(stated) && stated.whole() + stated.scale() <= ColumnType.Decimal.MAX_PRECISION
                    ? Optional.of(new ColumnType.Decimal(stated.whole() + stated.scale(), stated.scale()))
                    : digits.decimal();
        }
        if (!fractional) {
            return doubtful || onlyAmongOthers == count ? Optional.empty() : Optional.of(Scalar.LONG);
        }
        return !inexact ? Optional.of(Scalar.DOUBLE) : finite ? digits.decimal() : Optional.empty();
    }

    /** Returns a type that holds both these numbers and the stored ones. That is the settled type if it is wide enough, or if no type is. */
    ColumnType widen(ColumnType settled, Supplier<Optional<Digits>> stored) {
        if (settled instanceof ColumnType.Decimal decimal) {
            return digits.fitIn(Digits.of(decimal))
                    ? settled
                    : digits.max(Digits.of(decimal))
                            .decimal()
                            .or(() -> decimalWith(stored.get()))
                            .orElse(settled);
        }
        if (settled == Scalar.DOUBLE ? !inexact : !beyondLong) {
            return settled;
        }
        Optional<Digits> before = stored.get();
        boolean asDouble = settled == Scalar.LONG
                && !inexact
                && stated == null
                && before.filter(known -> known.whole() <= EXACT_DIGITS).isPresent();
        return asDouble ? Scalar.DOUBLE : decimalWith(before).orElse(settled);
    }

    private Optional<ColumnType> decimalWith(Optional<Digits> stored) {
        return stored.filter(known -> finite).flatMap(known -> known.max(digits).decimal());
    }
}
