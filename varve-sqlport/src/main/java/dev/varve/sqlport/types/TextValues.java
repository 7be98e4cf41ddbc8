package dev.varve.sqlport.types;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.varve.shared.text.ValueText;
import dev.varve.shared.text.Words;
import io.netty.buffer.ByteBuf;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.ChronoField;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.regex.Pattern;

/** Spells values as PostgreSQL does with {@code DateStyle} ISO. Only one thread may use it. */
public final class TextValues {
    private static final int MICRO_DIGITS = 6;
    private static final int FLOAT_DIGITS = 6;
    private static final int DOUBLE_DIGITS = 15;
    private static final Pattern NEEDS_QUOTES = Pattern.compile("(?i)^(null)?$|[\"\\\\{},\\s]");

    private final ZoneId zone;
    private final StringBuilder text = new StringBuilder();
    private LocalDate lastDay = LocalDate.MIN;
    private int lengthOfDay;

    public TextValues(ZoneId zone) {
        this.zone = zone;
    }

    /** Returns what writes a value of this type, which is as {@code QueryResult} gives it and not null. */
    public BiConsumer<Object, ByteBuf> encoder(PgType type) {
        Function<Object, CharSequence> spell = spelling(type);
        return (value, out) -> out.writeCharSequence(spell.apply(value), UTF_8);
    }

    /** What it gives is good until its next call. */
    private Function<Object, CharSequence> spelling(PgType type) {
        if (type.isArray()) {
            Function<Object, CharSequence> item = spelling(type.element());
            return value -> ((List<?>) value)
                    .stream()
                            .map(each -> each == null
                                    ? "NULL"
                                    : quoted(item.apply(each).toString()))
                            .collect(joining(",", "{", "}"));
        }
        return switch (type.wire()) {
            case BOOL -> value -> (Boolean) value ? "t" : "f";
            case BYTEA -> value -> "\\x" + HexFormat.of().formatHex((byte[]) value);
            case FLOAT4 -> value -> number((Double) value, FLOAT_DIGITS);
            case FLOAT8 -> value -> number((Double) value, DOUBLE_DIGITS);
            case NUMERIC -> value -> numeric(value, type).toPlainString();
            case INTERVAL -> value -> Interval.of(value).toString();
            case DATE -> value -> date((LocalDate) value);
            case TIMESTAMP -> value -> time(((LocalDateTime) value).toInstant(ZoneOffset.UTC), false);
            case TIMESTAMPTZ -> value -> time((Instant) value, true);
            case JSON -> value -> value instanceof String json ? json : ValueText.json(value);
            default -> Object::toString;
        };
    }

    private static String quoted(String item) {
        return NEEDS_QUOTES.matcher(item).find()
                ? '"' + item.replace("\\", "\\\\").replace("\"", "\\\"") + '"'
                : item;
    }

    /** A value has no more places than it needs, unless its type gives all values the same. */
    static BigDecimal numeric(Object value, PgType type) {
        BigDecimal number = value instanceof Double near ? new BigDecimal(Words.shortest(near)) : (BigDecimal) value;
        return type.isHeldAsDouble() || (type.form() == PgType.Form.VARYING && type.scale() >= PgType.WIDE_SCALE)
                ? number.stripTrailingZeros()
                : number;
    }

    /** @param digits from which on it has an exponent */
    private static String number(double value, int digits) {
        String shortest = Words.shortest(value);
        int mark = shortest.indexOf('E');
        if (mark < 0 && (digits > FLOAT_DIGITS || !(Math.abs(value) >= 1e6) || Double.isInfinite(value))) {
            return shortest.endsWith(".0") ? shortest.substring(0, shortest.length() - 2) : shortest;
        }
        BigDecimal exact = new BigDecimal(shortest).stripTrailingZeros();
        int exponent = exact.precision() - exact.scale() - 1;
        return exponent >= -4 && exponent < digits
                ? exact.toPlainString()
                : String.format(
                        Locale.ROOT,
                        "%se%+03d",
                        exact.movePointLeft(exponent).stripTrailingZeros().toPlainString(),
                        exponent);
    }

    private CharSequence date(LocalDate day) {
        int infinite = Times.infinity(day);
        if (infinite != 0) {
            return infinite < 0 ? "-infinity" : "infinity";
        }
        begin(day);
        return end(day);
    }

    private CharSequence time(Instant instant, boolean zoned) {
        int infinite = Times.infinity(instant);
        if (infinite != 0) {
            return infinite < 0 ? "-infinity" : "infinity";
        }
        ZoneOffset offset = zoned ? zone.getRules().getOffset(instant) : ZoneOffset.UTC;
        LocalDateTime time = LocalDateTime.ofEpochSecond(instant.getEpochSecond(), 0, offset);
        begin(time.toLocalDate());
        two(' ', time.getHour());
        two(':', time.getMinute());
        two(':', time.getSecond());
        int micros = instant.get(ChronoField.MICRO_OF_SECOND);
        if (micros != 0) {
            padded(text.append('.'), micros, MICRO_DIGITS);
            while (text.charAt(text.length() - 1) == '0') {
                text.setLength(text.length() - 1);
            }
        }
        if (zoned) {
            String id = offset.getTotalSeconds() == 0 ? "+00" : offset.getId();
            text.append(id, 0, id.endsWith(":00") ? id.length() - ":00".length() : id.length());
        }
        return end(time.toLocalDate());
    }

    /** Rows come mostly in the order of their times, so the last day is often there already. */
    private void begin(LocalDate day) {
        if (!day.equals(lastDay)) {
            text.setLength(0);
            padded(text, day.getYear() > 0 ? day.getYear() : 1 - day.getYear(), 4);
            two('-', day.getMonthValue());
            two('-', day.getDayOfMonth());
            lastDay = day;
            lengthOfDay = text.length();
        }
        text.setLength(lengthOfDay);
    }

    private CharSequence end(LocalDate day) {
        return day.getYear() > 0 ? text : text.append(" BC");
    }

    private void two(char before, int number) {
        text.append(before).append((char) ('0' + number / 10)).append((char) ('0' + number % 10));
    }

    private static void padded(StringBuilder text, int number, int digits) {
        int start = text.length();
        text.append(number);
        while (text.length() - start < digits) {
            text.insert(start, '0');
        }
    }
}
