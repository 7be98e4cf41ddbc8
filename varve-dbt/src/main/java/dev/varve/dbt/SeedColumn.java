package dev.varve.dbt;

import static java.util.Objects.requireNonNullElse;

import dev.varve.shared.schema.ColumnType;
import dev.varve.shared.schema.Scalar;
import dev.varve.shared.sql.Sql;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Finds the type that dbt gives a seed's column: the first of number, date, time and boolean that all its values are, or else text. */
final class SeedColumn {
    private static final Pattern NUMBER =
            Pattern.compile("%*-?[$€£¥]*([+-]?(?:[\\d,]*\\d[\\d,]*\\.?\\d*|\\.\\d+)(?:[eE][+-]?\\d{1,3})?)[$€£¥]*%*");
    private static final String DAY = "\\d{4}-(0?[1-9]|1[0-2])-(0?[1-9]|[12]\\d|3[01])";
    private static final Pattern DATE = Pattern.compile(DAY);
    private static final Pattern TIME = Pattern.compile(DAY + " \\d\\d?:\\d\\d?:\\d\\d?");
    private static final Pattern ISO_TIME =
            Pattern.compile(DAY + "T\\d\\d(:\\d\\d(:\\d\\d([.,]\\d+)?)?)?(Z|[+-]\\d\\d(:?\\d\\d)?)?");
    private static final Pattern BOOLEAN = Pattern.compile("(?i)true|false");
    private static final Pattern ZONE = Pattern.compile(".*[T ]\\d\\d.*(Z|UTC|[+-]\\d\\d(:?\\d\\d)?)");
    private static final int DIGITS_OF_A_LONG = 18;

    private final List<Pattern> fitting = new ArrayList<>(List.of(NUMBER, DATE, TIME, ISO_TIME, BOOLEAN));
    final Set<String> nulls = new TreeSet<>();
    private int scale;
    private boolean isWide;
    private boolean hasZone;
    private boolean hasPercent;
    boolean hasComma;

    void add(String given) {
        String value = given.strip();
        if (value.isEmpty() || value.equalsIgnoreCase("null")) {
            nulls.add(given);
            return;
        }
        fitting.removeIf(pattern -> !pattern.matcher(value).matches());
        hasZone |= ZONE.matcher(value).matches();
        Matcher number = NUMBER.matcher(value);
        if (fitting.contains(NUMBER) && number.matches()) {
            BigDecimal exact = new BigDecimal(number.group(1).replace(",", "")).stripTrailingZeros();
            scale = Math.max(scale, exact.scale());
            isWide |= exact.precision() - exact.scale() > DIGITS_OF_A_LONG;
            hasPercent |= value.contains("%");
            hasComma |= value.contains(",");
        }
    }

    /** A column without values is one of whole numbers. */
    String type() {
        Pattern first = fitting.isEmpty() ? null : fitting.get(0);
        if (first == NUMBER) {
            return scale > 0 ? "double" : isWide ? "decimal(38,0)" : "long";
        }
        return first == null ? "string" : first == DATE ? "date" : first == BOOLEAN ? "boolean" : localTime();
    }

    /** Returns what the database did to make this type of a text, where a source would refuse the value, or read it otherwise. */
    Optional<String> conversion(String column, String type) {
        ColumnType target = ColumnType.parse(type);
        boolean isNumber = fitting.contains(NUMBER);
        if (isNumber && hasPercent && target != Scalar.STRING) {
            return Optional.of("replace(%s, '%%', '')::%s"
                    .formatted(column, Sql.type(target).toLowerCase(Locale.ROOT)));
        }
        boolean differs = target instanceof ColumnType.Decimal decimal
                ? isNumber && scale > decimal.scale()
                : (target == Scalar.LONG && isNumber && scale > 0)
                        || (target == Scalar.BOOLEAN && !fitting.contains(BOOLEAN))
                        || (target == Scalar.DATE
                                && !fitting.contains(DATE)
                                && (fitting.contains(TIME) || fitting.contains(ISO_TIME)));
        return Optional.of(column + "::" + Sql.type(target).toLowerCase(Locale.ROOT))
                .filter(any -> differs);
    }

    private String localTime() {
        return hasZone ? "timestamp" : "timestamp_ntz";
    }

    /** Returns Varve's name for a type under {@code column_types}, if it has one. */
    Optional<String> declared(String given, String adapter) {
        String type = given.strip().toLowerCase(Locale.ROOT).replaceAll("\\s*([(),])\\s*", "$1");
        Matcher exact = Pattern.compile("(?:(?:big)?numeric|decimal|number)(?:\\((\\d\\d?)(?:,(\\d\\d?))?\\))?")
                .matcher(type);
        if (exact.matches()) {
            String usual = switch (adapter) {
                case "duckdb" -> "18,3";
                case "snowflake" -> "38,0";
                case "redshift" -> "18,0";
                case "databricks", "spark" -> "10,0";
                default -> "38,9";
            };
            return Optional.of("decimal(%s)"
                    .formatted(
                            exact.group(1) == null
                                    ? usual
                                    : Math.min(38, Integer.parseInt(exact.group(1))) + ","
                                            + requireNonNullElse(exact.group(2), "0")));
        }
        String plain = type.replaceFirst("\\(\\w*\\)", " ").strip().replaceAll(" +", " ");
        return Stream.of(
                        Map.entry(
                                "n?(var)?char|character( varying)?|text|string|bpchar|uuid|jsonb?|time( without time zone)?",
                                "string"),
                        Map.entry("(tiny|small|big|byte)?int(eger|[248]|64)?|long", "long"),
                        Map.entry(
                                "real|float4" + (adapter.matches("duckdb|databricks|spark") ? "|float" : ""), "float"),
                        Map.entry("float(8|64)?|double( precision)?", "double"),
                        Map.entry("bool(ean)?", "boolean"),
                        Map.entry("date", "date"),
                        Map.entry(
                                "timestamp(tz|_tz|_ltz| with time zone)"
                                        + (adapter.matches("bigquery|databricks|spark") ? "?" : ""),
                                "timestamp"),
                        Map.entry("timestamp(_ntz| without time zone)?|datetime2?", localTime()))
                .filter(spelling -> plain.matches(spelling.getKey()))
                .map(Map.Entry::getValue)
                .findFirst();
    }
}
