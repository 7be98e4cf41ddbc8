package dev.varve.shared.time;

import dev.varve.shared.schema.Column;
import dev.varve.shared.schema.Scalar;
import dev.varve.shared.schema.SystemColumns;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.Optional;

/** How finely a table is sliced. Days and months are those of the project's time zone; hours are UTC. */
public enum Grain {
    HOUR(ChronoUnit.HOURS),
    DAY(ChronoUnit.DAYS),
    MONTH(ChronoUnit.MONTHS),
    /** Not sliced: the table is its one slice, {@link Slice#WHOLE}. */
    WHOLE(ChronoUnit.FOREVER);

    private final ChronoUnit unit;

    Grain(ChronoUnit unit) {
        this.unit = unit;
    }

    ChronoUnit unit() {
        return unit;
    }

    /** The slice that holds an instant. */
    public Slice at(Instant instant, ZoneId zone) {
        return at(LocalDateTime.ofInstant(instant, clock(zone)));
    }

    /** The slice that holds a time, read on this grain's own clock. */
    public Slice at(LocalDateTime time) {
        return new Slice(this, floor(time));
    }

    /** The slice in which a span of time ends. */
    public Slice before(Instant end, ZoneId zone) {
        return at(end.minusNanos(1), zone);
    }

    /** Returns the column {@code _slice}, or empty for a table without slices. */
    public Optional<Column> column() {
        return this == WHOLE
                ? Optional.empty()
                : Optional.of(new Column(SystemColumns.SLICE, this == HOUR ? Scalar.TIMESTAMP : Scalar.DATE));
    }

    ZoneId clock(ZoneId zone) {
        return this == HOUR ? ZoneOffset.UTC : zone;
    }

    LocalDateTime floor(LocalDateTime time) {
        return switch (this) {
            case HOUR, DAY -> time.truncatedTo(unit);
            case MONTH -> time.toLocalDate().withDayOfMonth(1).atStartOfDay();
            case WHOLE -> LocalDateTime.MIN;
        };
    }
}
