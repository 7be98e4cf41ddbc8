package dev.varve.pipeline.ingest.typing;

import dev.varve.shared.schema.ColumnType;
import java.util.Optional;

/** How many digits numbers need, before the point and after it. */
public record Digits(int whole, int scale) {
    static final Digits NONE = new Digits(0, 0);
    private static final int FAST_PRECISION = 18;

    static Digits of(ColumnType.Decimal type) {
        return new Digits(type.precision() - type.scale(), type.scale());
    }

    Digits max(Digits other) {
        return fitIn(other)
                ? other
                : other.fitIn(this) ? this : new Digits(Math.max(whole, other.whole), Math.max(scale, other.scale));
    }

    boolean fitIn(Digits room) {
        return whole <= room.whole && scale <= room.scale;
    }

    /** A decimal with room to spare, so that the next delivery seldom widens it, or empty if there is none that large. */
    Optional<ColumnType> decimal() {
        int precision = whole + scale <= FAST_PRECISION ? FAST_PRECISION : ColumnType.Decimal.MAX_PRECISION;
        return whole + scale > precision ? Optional.empty() : Optional.of(new ColumnType.Decimal(precision, scale));
    }
}
