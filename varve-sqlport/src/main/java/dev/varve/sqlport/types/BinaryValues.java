package dev.varve.sqlport.types;

import dev.varve.shared.error.SqlState;
import dev.varve.shared.error.UserError;
import dev.varve.sqlport.wire.MessageParser;
import dev.varve.sqlport.wire.Replies;
import io.netty.buffer.ByteBuf;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoField;
import java.time.temporal.ChronoUnit;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import java.util.function.BiConsumer;

/** Writes and reads values in the binary forms of PostgreSQL's send and receive functions. */
public final class BinaryValues {
    /** A numeric is written in digits of this many decimal ones. */
    private static final int GROUP = 4;

    private static final int LONGEST_NUMERIC = 20;
    private static final int BASE = 10_000;
    private static final int NEGATIVE = 0x4000;
    private static final long MICROS_PER_SECOND = 1_000_000;

    private BinaryValues() {}

    /** As {@link TextValues#encoder}. */
    public static BiConsumer<Object, ByteBuf> encoder(PgType type) {
        if (type.isArray()) {
            BiConsumer<Object, ByteBuf> item = encoder(type.element());
            return (value, out) -> array((List<?>) value, type.wire(), item, out);
        }
        return switch (type.wire()) {
            case BOOL -> (value, out) -> out.writeBoolean((Boolean) value);
            case BYTEA -> (value, out) -> out.writeBytes((byte[]) value);
            case INT2 -> (value, out) -> out.writeShort(((Long) value).intValue());
            case INT4, OID -> (value, out) -> out.writeInt(((Long) value).intValue());
            case INT8 -> (value, out) -> out.writeLong((Long) value);
            case FLOAT4 -> (value, out) -> out.writeFloat(Float.parseFloat(value.toString()));
            case FLOAT8 -> (value, out) -> out.writeDouble((Double) value);
            case NUMERIC -> (value, out) -> numeric(TextValues.numeric(value, type), out);
            case TIME ->
                (value, out) -> out.writeLong(LocalTime.parse((String) value).getLong(ChronoField.MICRO_OF_DAY));
            case INTERVAL ->
                (value, out) -> {
                    Interval span = Interval.of(value);
                    out.writeLong(span.micros()).writeInt(span.days()).writeInt(span.months());
                };
            case DATE -> (value, out) -> out.writeInt(days((LocalDate) value));
            case TIMESTAMP -> (value, out) -> out.writeLong(micros(((LocalDateTime) value).toInstant(ZoneOffset.UTC)));
            case TIMESTAMPTZ -> (value, out) -> out.writeLong(micros((Instant) value));
            default -> new TextValues(ZoneOffset.UTC).encoder(type);
        };
    }

    private static void array(List<?> items, WireType type, BiConsumer<Object, ByteBuf> encoder, ByteBuf out) {
        out.writeInt(items.isEmpty() ? 0 : 1)
                .writeInt(items.stream().anyMatch(Objects::isNull) ? 1 : 0)
                .writeInt(type.oid());
        if (!items.isEmpty()) {
            out.writeInt(items.size()).writeInt(1);
        }
        items.forEach(item -> Replies.value(item, encoder, out));
    }

    private static int days(LocalDate day) {
        return switch (Times.infinity(day)) {
            case 1 -> Integer.MAX_VALUE;
            case -1 -> Integer.MIN_VALUE;
            default -> Math.toIntExact(day.toEpochDay() - Times.EPOCH_DAY.toEpochDay());
        };
    }

    private static long micros(Instant instant) {
        return switch (Times.infinity(instant)) {
            case 1 -> Long.MAX_VALUE;
            case -1 -> Long.MIN_VALUE;
            default ->
                Math.multiplyExact(instant.getEpochSecond() - Times.EPOCH.getEpochSecond(), MICROS_PER_SECOND)
                        + instant.get(ChronoField.MICRO_OF_SECOND);
        };
    }

    /** The count of digits, the weight of the first, the sign, the scale, and the digits. */
    private static void numeric(BigDecimal value, ByteBuf out) {
        int scale = Math.max(0, value.scale());
        int fraction = (scale + GROUP - 1) / GROUP;
        String digits =
                value.abs().movePointRight(fraction * GROUP).toBigIntegerExact().toString();
        digits = "0".repeat(Math.floorMod(-digits.length(), GROUP)) + digits;
        int count = digits.length() / GROUP;
        int weight = value.signum() == 0 ? 0 : count - fraction - 1;
        while (count > 0 && digits.startsWith("0000", (count - 1) * GROUP)) {
            count--;
        }
        out.writeShort(count)
                .writeShort(weight)
                .writeShort(value.signum() < 0 ? NEGATIVE : 0)
                .writeShort(scale);
        for (int i = 0; i < count; i++) {
            out.writeShort(Integer.parseInt(digits, i * GROUP, (i + 1) * GROUP, 10));
        }
    }

    /** Returns a parameter in the text form of its type. */
    static String text(WireType type, byte[] bytes) {
        ByteBuffer in = ByteBuffer.wrap(bytes);
        if (type.size() > 0 && type != WireType.NAME && bytes.length != type.size()) {
            throw malformed(type);
        }
        return switch (type) {
            case BOOL -> String.valueOf(in.get() != 0);
            case BYTEA -> "\\x" + HexFormat.of().formatHex(bytes);
            case INT2 -> String.valueOf(in.getShort());
            case INT4 -> String.valueOf(in.getInt());
            case OID -> Integer.toUnsignedString(in.getInt());
            case INT8 -> String.valueOf(in.getLong());
            case FLOAT4 -> String.valueOf(in.getFloat());
            case FLOAT8 -> String.valueOf(in.getDouble());
            case NUMERIC -> numeric(in);
            case DATE -> {
                int days = in.getInt();
                yield days == Integer.MAX_VALUE
                        ? "infinity"
                        : days == Integer.MIN_VALUE ? "-infinity" : iso(Times.EPOCH_DAY.plusDays(days));
            }
            case TIMESTAMP, TIMESTAMPTZ -> {
                long micros = in.getLong();
                yield micros == Long.MAX_VALUE
                        ? "infinity"
                        : micros == Long.MIN_VALUE ? "-infinity" : iso(Times.EPOCH.plus(micros, ChronoUnit.MICROS));
            }
            case TIME ->
                LocalTime.MIDNIGHT.plus(in.getLong(), ChronoUnit.MICROS).format(DateTimeFormatter.ISO_LOCAL_TIME);
            case INTERVAL -> "%s microseconds %s days %s months".formatted(in.getLong(), in.getInt(), in.getInt());
            case UUID -> new java.util.UUID(in.getLong(), in.getLong()).toString();
            case NAME, TEXT, JSON, BPCHAR, VARCHAR -> MessageParser.utf8(in);
        };
    }

    /** Java marks a year past 9999 with a plus, which DuckDB does not take. */
    private static String iso(Object time) {
        return time.toString().replaceFirst("^\\+", "");
    }

    private static String numeric(ByteBuffer in) {
        if (in.remaining() < 4 * Short.BYTES || in.remaining() != (4 + in.getShort(0)) * Short.BYTES) {
            throw malformed(WireType.NUMERIC);
        }
        int count = in.getShort();
        int weight = in.getShort();
        int sign = Short.toUnsignedInt(in.getShort());
        int scale = in.getShort();
        if (sign != 0 && sign != NEGATIVE) {
            return sign == 0xC000 ? "NaN" : sign == 0xD000 ? "Infinity" : "-Infinity";
        }
        StringBuilder digits = new StringBuilder(sign == 0 ? "0" : "-0");
        while (in.hasRemaining()) {
            int digit = in.getShort();
            if (digit < 0 || digit >= BASE) {
                throw malformed(WireType.NUMERIC);
            }
            digits.append(String.valueOf(BASE + digit), 1, 1 + GROUP);
        }
        String number = digits + "E" + (weight + 1 - count) * GROUP;
        // The scale is part of the value, as in 1.50. A number that no query could take is not worked out.
        return Math.abs(weight) + count < LONGEST_NUMERIC && scale >= 0 && scale < LONGEST_NUMERIC * GROUP
                ? new BigDecimal(number).setScale(scale, RoundingMode.DOWN).toPlainString()
                : number;
    }

    static UserError malformed(WireType type) {
        return new UserError(
                SqlState.INVALID_BINARY_REPRESENTATION,
                "A parameter is not in the binary form of " + type.sqlName() + ".");
    }
}
