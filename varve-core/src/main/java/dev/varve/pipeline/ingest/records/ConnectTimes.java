package dev.varve.pipeline.ingest.records;

import dev.varve.pipeline.ingest.format.Cell;
import dev.varve.pipeline.ingest.format.FileNotes;
import dev.varve.shared.schema.ColumnType;
import dev.varve.shared.schema.Scalar;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.Locale;
import java.util.Map;
import java.util.function.Supplier;
import java.util.function.ToIntFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Turns the many forms in which Debezium and Kafka Connect write dates and times into those that a table holds. */
final class ConnectTimes {
    private static final Map<String, ChronoUnit> UNITS =
            Map.of("", ChronoUnit.MILLIS, "Micro", ChronoUnit.MICROS, "Nano", ChronoUnit.NANOS);
    private static final Pattern NAME = Pattern.compile(
            "(?:io\\.debezium\\.time|org\\.apache\\.kafka\\.connect\\.data)\\.(|Micro|Nano|Iso|Structured)(Zoned|)(Timestamp|Time|Date)");
    private static final Pattern PAST_MICROS = Pattern.compile("(:\\d\\d\\.\\d{6})0*[1-9]\\d*");

    /** PostgreSQL's driver stands in for infinity with a count this near the end of a long, whatever Debezium then takes for its unit. */
    private static final long INFINITE_COUNT = 9_223_372_036_825_200_000L;

    /** No database has finite times this far out, and all forms of infinity lie beyond. */
    private static final int INFINITE_YEAR = 290_000;

    /** The day count of infinity overflows, so Debezium writes this day for it. The day after stands for minus infinity. */
    private static final LocalDate OVERFLOWN = LocalDate.of(-5_877_611, 6, 21);

    private final FileNotes notes;
    private final String column;
    private final ColumnType target;

    ConnectTimes(FileNotes notes, String column, ColumnType target) {
        this.notes = notes;
        this.column = column;
        this.target = target;
    }

    /**
     * Returns the value of a logical type, or null if the type is none of time.
     *
     * @param ofDatabase whether Connect's own timestamp stands for a database's, which names no zone
     */
    @Nullable
    Cell decode(Datum datum, boolean ofDatabase) {
        String name = datum.attribute("name");
        Matcher parts = NAME.matcher(name);
        if (!parts.matches()) {
            return null;
        }
        String form = parts.group(1);
        boolean zoned = !parts.group(2).isEmpty();
        String kind = parts.group(3);
        if (form.equals("Structured")) {
            return structured(datum, kind, zoned);
        }
        if (!(datum.value() instanceof Cell.Numeric)) {
            return form.equals("Iso")
                    ? iso(datum.text(), kind)
                    : kind.equals("Time") ? text(datum.text()) : spelled(datum.text());
        }
        long count = Long.parseLong(datum.text());
        ChronoUnit unit = UNITS.getOrDefault(form, ChronoUnit.MILLIS);
        return switch (kind) {
            case "Date" -> date(LocalDate.ofEpochDay(count));
            case "Time" -> time(Duration.of(count, unit));
            default ->
                isInfinite(count)
                        ? infinite(count > 0)
                        : timestamp(
                                LocalDateTime.ofInstant(Instant.EPOCH.plus(count, unit), ZoneOffset.UTC),
                                ofDatabase || name.startsWith("io.") || target == Scalar.TIMESTAMP_NTZ ? "" : "Z");
        };
    }

    /** Reads a value without a schema, for a column that holds dates or timestamps. */
    Cell decodeBare(Cell value, boolean hasFormat) {
        String text = Cell.textOf(value);
        if (!(value instanceof Cell.Numeric)) {
            if (text.matches("-?infinity")) {
                return target == Scalar.DATE ? infiniteDate(text.charAt(0) != '-') : infinite(text.charAt(0) != '-');
            }
            return hasFormat
                    ? value
                    : target == Scalar.DATE && text.matches("[-+\\d]{10,}Z") ? iso(text, "Date") : spelled(text);
        }
        if (text.matches("-?9223372036\\d{9}") && target != Scalar.DATE) {
            return infinite(text.charAt(0) != '-');
        }
        // Eight digits are too many for a count of days, and spell a date.
        return target == Scalar.DATE && !hasFormat && text.matches("-?(\\d{1,7}|\\d{10})")
                ? date(LocalDate.ofEpochDay(Long.parseLong(text)))
                : value;
    }

    private static boolean isInfinite(long count) {
        return count >= INFINITE_COUNT || count <= -INFINITE_COUNT;
    }

    /** The ISO types end in Z, though the database's value names no zone. */
    private Cell iso(String text, String kind) {
        return switch (kind) {
            case "Date" -> date(LocalDate.parse(text, DateTimeFormatter.ISO_DATE));
            case "Time" ->
                time(Duration.ofNanos(
                        LocalTime.parse(text, DateTimeFormatter.ISO_TIME).toNanoOfDay()));
            default -> timestamp(LocalDateTime.parse(text, DateTimeFormatter.ISO_DATE_TIME), "");
        };
    }

    private Cell structured(Datum datum, String kind, boolean zoned) {
        String special = datum.field("specialValue").text();
        if (!special.isEmpty()) {
            boolean late = special.startsWith("POSITIVE");
            return kind.equals("Date") ? infiniteDate(late) : infinite(late);
        }
        ToIntFunction<String> part = name -> Integer.parseInt(datum.field(name).text());
        Supplier<LocalDate> day =
                () -> LocalDate.of(part.applyAsInt("year"), part.applyAsInt("month"), part.applyAsInt("day"));
        if (kind.equals("Date")) {
            return date(day.get());
        }
        Duration time = Duration.ofHours(part.applyAsInt("hour"))
                .plusMinutes(part.applyAsInt("minute"))
                .plusSeconds(part.applyAsInt("second"))
                .plusNanos(part.applyAsInt("nanos"));
        String offset = zoned
                ? ZoneOffset.ofTotalSeconds(part.applyAsInt("offsetSeconds")).toString()
                : "";
        return kind.equals("Time")
                ? text(Cell.textOf(time(time)) + offset)
                : timestamp(day.get().atStartOfDay().plus(time), offset);
    }

    private Cell date(LocalDate date) {
        if (Math.abs(date.getYear()) > INFINITE_YEAR) {
            return infiniteDate(date.getYear() > 0 || date.equals(OVERFLOWN));
        }
        requireYear(date);
        return new Cell.Typed(Scalar.DATE, date.toString());
    }

    private Cell timestamp(LocalDateTime time, String offset) {
        if (Math.abs(time.getYear()) > INFINITE_YEAR) {
            return infinite(time.getYear() > 0);
        }
        requireYear(time.toLocalDate());
        return spelled(time + offset);
    }

    private void requireYear(LocalDate date) {
        if ((date.getYear() < 1 || date.getYear() > 9999) && target != Scalar.STRING) {
            throw new BadRecord(
                    "%s in %s is outside the years 1 to 9999. To keep it, declare the column with type: string."
                            .formatted(date, column));
        }
    }

    /** A timestamp as text. It keeps its spelling where a table can hold it. */
    private Cell spelled(String text) {
        if (text.matches("-?infinity")) {
            return infinite(text.charAt(0) != '-');
        }
        Matcher fine = PAST_MICROS.matcher(text);
        if (target == Scalar.STRING || !fine.find()) {
            return new Cell.Text(text, Cell.Origin.JSON);
        }
        notes.warn(
                "cut " + column,
                "has times in %s that are finer than the microseconds that a timestamp holds, so they are cut. To keep them, declare the column with type: string."
                        .formatted(column));
        return new Cell.Text(fine.replaceFirst("$1"), Cell.Origin.JSON);
    }

    private Cell infiniteDate(boolean late) {
        return new Cell.Typed(Scalar.DATE, standIn(late ? "9999-12-31" : "0001-01-01"));
    }

    private Cell infinite(boolean late) {
        String time = standIn(late ? "9999-12-31T23:59:59.999999" : "0001-01-01T00:00:00");
        return new Cell.Typed(Scalar.TIMESTAMP, target == Scalar.TIMESTAMP_NTZ ? time : time + "Z");
    }

    private String standIn(String text) {
        notes.warn(
                "infinite " + column + text, "has an infinite time in %s, which becomes %s.".formatted(column, text));
        return text;
    }

    /** MySQL's TIME is a signed length of up to 838 hours. */
    private static Cell time(Duration signed) {
        Duration time = signed.abs();
        String fraction = BigDecimal.valueOf(time.toNanosPart(), 9)
                .stripTrailingZeros()
                .toPlainString()
                .substring(1);
        return text(String.format(
                Locale.ROOT,
                "%s%02d:%02d:%02d%s",
                signed.isNegative() ? "-" : "",
                time.toHours(),
                time.toMinutesPart(),
                time.toSecondsPart(),
                fraction));
    }

    private static Cell text(String text) {
        return new Cell.Text(text, Cell.Origin.TYPED);
    }
}
