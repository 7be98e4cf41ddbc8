package dev.varve.ingest.format;

import static java.util.Objects.requireNonNull;

import dev.varve.schema.ColumnType;
import dev.varve.schema.Scalar;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Turns a value of a Kafka Connect schema into what it stands for: day counts into dates, base64 into decimals. */
final class ConnectTypes {
    private static final Map<String, ChronoUnit> UNITS =
            Map.of("", ChronoUnit.MILLIS, "Micro", ChronoUnit.MICROS, "Nano", ChronoUnit.NANOS);
    private static final Pattern COUNTED = Pattern.compile(
            "(?:io\\.debezium\\.time|org\\.apache\\.kafka\\.connect\\.data)\\.(|Micro|Nano)(Timestamp|Time|Date)");

    private ConnectTypes() {}

    static @Nullable Cell field(@Nullable Cell object, String name) {
        return object instanceof Cell.Fields fields ? fields.get(name) : null;
    }

    private static String text(@Nullable Cell object, String name) {
        return Cell.textOf(field(object, name));
    }

    static @Nullable Cell fieldSchema(@Nullable Cell struct, String name) {
        return field(struct, "fields") instanceof Cell.Items fields
                ? fields.values().stream()
                        .filter(field -> text(field, "field").equals(name))
                        .findFirst()
                        .orElse(null)
                : null;
    }

    static @Nullable Cell decode(@Nullable Cell value, @Nullable Cell schema) {
        if (value == null || schema == null) {
            return value;
        }
        String name = text(schema, "name");
        String given = value instanceof Cell.Fields || value instanceof Cell.Items ? "" : Cell.textOf(value);
        Matcher counted = COUNTED.matcher(name);
        if (counted.matches() && value instanceof Cell.Numeric) {
            return time(counted.group(2), Long.parseLong(given), requireNonNull(UNITS.get(counted.group(1))));
        }
        if (name.equals("org.apache.kafka.connect.data.Decimal")) {
            return decimal(value, field(schema, "parameters"));
        }
        if (name.equals("io.debezium.data.VariableScaleDecimal")) {
            return new Cell.Numeric(
                    unscaled(text(value, "value"), text(value, "scale")).toPlainString());
        }
        return switch (text(schema, "type")) {
            case "struct" ->
                value instanceof Cell.Fields row
                        ? new Cell.Fields(
                                row.names(),
                                each(
                                        row.values(),
                                        i -> fieldSchema(schema, row.names().get(i))))
                        : value;
            case "array" ->
                value instanceof Cell.Items items
                        ? new Cell.Items(each(items.values(), i -> field(schema, "items")))
                        : value;
            case "bytes" ->
                new Cell.Typed(
                        Scalar.BINARY,
                        HexFormat.of().formatHex(Base64.getDecoder().decode(given)));
            case "float", "double", "float32", "float64" ->
                new Cell.Typed(Scalar.DOUBLE, Double.toString(Double.parseDouble(given)));
            case "string" -> name.startsWith("io.debezium.time.") ? value : new Cell.Text(given, Cell.Origin.TYPED);
            default -> value;
        };
    }

    private static List<@Nullable Cell> each(List<@Nullable Cell> values, Function<Integer, @Nullable Cell> schemas) {
        List<@Nullable Cell> decoded = new ArrayList<>();
        for (int i = 0; i < values.size(); i++) {
            decoded.add(decode(values.get(i), schemas.apply(i)));
        }
        return decoded;
    }

    /** A timestamp of these types names no zone; it is only counted as if it were UTC. */
    private static Cell time(String kind, long count, ChronoUnit unit) {
        if (kind.equals("Date")) {
            return new Cell.Typed(Scalar.DATE, LocalDate.ofEpochDay(count).toString());
        }
        if (kind.equals("Timestamp")) {
            return new Cell.Text(
                    LocalDateTime.ofInstant(Instant.EPOCH.plus(count, unit), ZoneOffset.UTC)
                            .toString(),
                    Cell.Origin.JSON);
        }
        // MySQL's TIME is a signed length of up to 838 hours.
        Duration time = Duration.of(count, unit).abs();
        String fraction = BigDecimal.valueOf(time.toNanosPart(), 9)
                .stripTrailingZeros()
                .toPlainString()
                .substring(1);
        return new Cell.Text(
                String.format(
                        Locale.ROOT,
                        "%s%02d:%02d:%02d%s",
                        count < 0 ? "-" : "",
                        time.toHours(),
                        time.toMinutesPart(),
                        time.toSecondsPart(),
                        fraction),
                Cell.Origin.TYPED);
    }

    private static Cell decimal(Cell value, @Nullable Cell parameters) {
        BigDecimal number = value instanceof Cell.Numeric numeric
                ? new BigDecimal(numeric.text())
                : unscaled(Cell.textOf(value), text(parameters, "scale"));
        String stated = text(parameters, "connect.decimal.precision");
        int precision = Math.min(
                stated.isEmpty() ? Integer.MAX_VALUE : Integer.parseInt(stated), ColumnType.Decimal.MAX_PRECISION);
        int scale = Math.max(0, Integer.parseInt(text(parameters, "scale")));
        return scale <= precision && precision > 0
                ? new Cell.Typed(new ColumnType.Decimal(precision, scale), number.toString())
                : new Cell.Numeric(number.toString());
    }

    private static BigDecimal unscaled(String base64, String scale) {
        return new BigDecimal(new BigInteger(Base64.getDecoder().decode(base64)), Short.parseShort(scale));
    }
}
