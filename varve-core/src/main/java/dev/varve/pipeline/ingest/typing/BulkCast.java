package dev.varve.pipeline.ingest.typing;

import static java.util.stream.Collectors.joining;

import dev.varve.pipeline.ingest.format.Cell;
import dev.varve.pipeline.ingest.typing.ScalarInference.TypeOrigin;
import dev.varve.shared.schema.Column;
import dev.varve.shared.schema.ColumnType;
import dev.varve.shared.schema.Scalar;
import dev.varve.shared.schema.SettledType.DateOrder;
import dev.varve.shared.schema.SettledType.DecimalMark;
import dev.varve.shared.sql.Sql;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The engine's side of {@link ValueConversion}: a cast that accepts the ordinary spellings of a column's type, and gives null or
 * an error for any other value. It must never accept what that refuses, or read a value differently.
 *
 * @param bare whether the texts are JSON's own numbers or booleans, which are spelled alike everywhere
 */
record BulkCast(ScalarInference scalar, ColumnType type, Set<String> nulls, BulkInstant instant, boolean bare) {
    private static final String UNUSUAL = "NULL";
    private static final String WHOLE = "(0|[1-9]\\d{0,17})";
    private static final String YEAR = "([1-9]\\d{3}|0001)";
    private static final String CLOCK = "([01]\\d|2[0-3]):[0-5]\\d";
    private static final Pattern PATTERN_PIECE = Pattern.compile("([a-zA-Z])\\1*|.");
    /** For a piece of a Java pattern, what it matches and what {@code strptime} calls it. */
    private static final Map<String, List<String>> PIECES = Map.of(
            "yyyy",
            List.of(YEAR, "%Y"),
            "MM",
            List.of("\\d\\d", "%m"),
            "M",
            List.of("\\d\\d?", "%m"),
            "dd",
            List.of("\\d\\d", "%d"),
            "d",
            List.of("\\d\\d?", "%d"),
            "HH",
            List.of("([01]\\d|2[0-3])", "%H"),
            "H",
            List.of("([01]?\\d|2[0-3])", "%H"),
            "mm",
            List.of("[0-5]\\d", "%M"),
            "ss",
            List.of("[0-5]\\d", "%S"));

    /** Returns a condition for a value that stands for none. */
    String absent(Column from) {
        String value = Sql.name(from.name());
        return nulls.isEmpty() || from.type() != Scalar.STRING
                ? value + " IS NULL"
                : "%s IS NULL OR %s IN (%s) OR %s IN (%3$s)".formatted(value, value, Sql.texts(nulls), Sql.trim(value));
    }

    Optional<String> of(Column from, Cell.Origin origin) {
        String value = Sql.name(from.name());
        if (from.type() != Scalar.STRING) {
            return typed(value, from.type());
        }
        if (bare && (nulls.contains("true") || nulls.contains("false"))) {
            return Optional.empty();
        }
        String absent = absent(from);
        if (type == Scalar.STRING) {
            return Optional.of(text(value, absent));
        }
        boolean admitted =
                bare || origin == Cell.Origin.FIELD || scalar.typeOrigin() == TypeOrigin.DECLARED || type.isTime();
        return Optional.of("CASE WHEN %s THEN %s %s ELSE %s END"
                .formatted(
                        absent,
                        Sql.literal(null, type),
                        String.join(" ", admitted ? cases(value) : List.of()),
                        UNUSUAL));
    }

    private String text(String value, String absent) {
        List<String> unusual = new ArrayList<>(nulls.isEmpty() ? List.of() : List.of(absent));
        if (scalar.holdsIds()) {
            unusual.add("contains(%s, 'E+')".formatted(value));
        }
        scalar.sorting()
                .map(OrderEvidence::spellings)
                .ifPresent(spellings -> unusual.add(
                        spellings.isEmpty()
                                ? "true"
                                : spellings.stream()
                                        .map(spelling -> "NOT " + Sql.matches(value, spelling))
                                        .collect(joining(" OR "))));
        return unusual.isEmpty()
                ? value
                : "CASE WHEN %s THEN NULL ELSE %s END".formatted(String.join(" OR ", unusual), value);
    }

    private Optional<String> typed(String value, ColumnType from) {
        boolean whole = from == Scalar.BYTE || from == Scalar.SHORT || from == Scalar.INTEGER || from == Scalar.LONG;
        if (type == Scalar.UNKNOWN) {
            return Optional.of(
                    "CASE WHEN %s IS NULL THEN %s ELSE %s END".formatted(value, Sql.literal(null, type), UNUSUAL));
        }
        if (from == Scalar.FLOAT && type == Scalar.DOUBLE) {
            return Optional.of(Sql.cast(Sql.cast(value, Scalar.STRING), type));
        }
        if (from.isNested()) {
            boolean same = nulls.isEmpty()
                    && (instant.isPlain() && !type.has(Scalar.TIMESTAMP_NTZ) ? from.zoned() : from)
                            .mapLeaves(leafType -> leafType == Scalar.INTEGER ? Scalar.LONG : leafType)
                            .toString()
                            .equalsIgnoreCase(type.toString());
            return same ? Optional.of(Sql.cast(value, type)) : Optional.empty();
        }
        boolean exact = (whole && type == Scalar.LONG)
                || from.equals(type)
                || ((from == Scalar.DATE || from == Scalar.TIMESTAMP_NTZ) && type.isTime() && type != Scalar.DATE)
                || (from instanceof ColumnType.Decimal narrow
                        && type instanceof ColumnType.Decimal wide
                        && Digits.of(narrow).fitIn(Digits.of(wide)));
        if (exact && type.isTime()) {
            return Optional.of("CASE WHEN %s IS NULL OR %1$s BETWEEN %s AND %s THEN %s ELSE %s END"
                    .formatted(
                            value,
                            Sql.literal("0001-01-02", from),
                            Sql.literal("9999-12-31", from),
                            from == type ? value : toTime(value, from == Scalar.DATE),
                            farTime(value, from)));
        }
        return exact ? Optional.of(Sql.cast(value, type)) : Optional.empty();
    }

    /** The first and the last day stand for "never" in many tables, and are fine. Beyond them, Java decides. */
    private String farTime(String value, ColumnType from) {
        String year =
                from == Scalar.TIMESTAMP ? "year(timezone('UTC', %s))".formatted(value) : "year(%s)".formatted(value);
        return "CASE WHEN %s BETWEEN 1 AND 9999 THEN %s ELSE %s END"
                .formatted(year, from == type ? value : toTime(value, from == Scalar.DATE), UNUSUAL);
    }

    /** Casts a date or a time that names no zone. */
    private String toTime(String local, boolean isDate) {
        return type == Scalar.TIMESTAMP && (!isDate || instant.takesDates())
                ? instant.of(local)
                : Sql.cast(local, type);
    }

    private List<String> cases(String value) {
        if (type == Scalar.BOOLEAN) {
            return List.of(
                    "WHEN %s = 'true' THEN true WHEN %1$s = 'false' THEN false".formatted(value),
                    when(value, "(?i)true|false", Sql.cast("trim(" + value + ")", type)));
        }
        if (type.isTime()) {
            return times(value);
        }
        if (scalar.hasPercents()) {
            return List.of();
        }
        // The commonest places of a currency are before the digits, and at the very end.
        return !ScalarInference.isNumber(type)
                ? List.of()
                : numbers(scalar.currency()
                        .map(unit -> "regexp_replace(%s, %s, '\\1')"
                                .formatted(value, Sql.text("^(-?)%s ?| ?%1$s$".formatted(Pattern.quote(unit)))))
                        .orElse(value));
    }

    /** The commonest spelling is the one that the engine prints, which is quicker to test than a pattern. */
    private String asPrinted(String value, String condition) {
        String cast = "TRY_CAST(%s AS %s)".formatted(value, Sql.type(type));
        return "WHEN %s AND CAST(%s AS VARCHAR) = %s THEN %2$s".formatted(condition, cast, value);
    }

    private static String when(String value, String regex, String result) {
        return "WHEN " + matches(value, regex) + " THEN " + result;
    }

    private static String matches(String value, String regex) {
        return "regexp_full_match(%s, %s)".formatted(value, Sql.text(" *(" + regex + ") *"));
    }

    private List<String> numbers(String value) {
        Optional<DecimalMark> mark =
                bare ? Optional.of(DecimalMark.POINT) : scalar.mark().chosen();
        List<String> cases = new ArrayList<>(type == Scalar.LONG ? List.of(asPrinted(value, "true")) : List.of());
        boolean commas = mark.equals(Optional.of(DecimalMark.COMMA));

        cases.add(number(value, "-?" + WHOLE + (mark.isEmpty() || commas ? "" : fraction("\\.")), value));
        if (mark.isPresent() && !bare) {
            String group = commas ? "." : ",";
            String plain = "replace(replace(%s, %s, ''), ',', '.')".formatted(value, Sql.text(group));
            // At most two groups, so that an IP address is never taken for a number here.
            cases.add(number(
                    value,
                    "-?(%s|[1-9]\\d{0,2}([%s]\\d{3}){1,2})%s".formatted(WHOLE, group, fraction(commas ? "," : "\\.")),
                    plain));
            String amount =
                    "(%s|[1-9]\\d{0,2}([%s]\\d{3}){1,2})%s".formatted(WHOLE, group, fraction(commas ? "," : "\\."));
            cases.add(number(
                    value,
                    "%s-|\\(%1$s\\)".formatted(amount),
                    "CASE WHEN regexp_matches(%s, '[1-9]') THEN '-' ELSE '' END || trim(%s, ' ()-')"
                            .formatted(value, plain)));
            if (type == Scalar.DOUBLE || type instanceof ColumnType.Decimal) {
                // With more digits in a row, it could be a phone number.
                cases.add(number(
                        value,
                        "[+](0|[1-9]\\d{0,5}|[1-9]\\d{0,2}[%s]\\d{3})%s"
                                .formatted(group, fraction(commas ? "," : "\\.")),
                        "CASE WHEN regexp_matches(%s, '\\d{7}') THEN %s ELSE %s END".formatted(value, UNUSUAL, plain)));
            }
        }
        return cases;
    }

    private String fraction(String mark) {

        if (type instanceof ColumnType.Decimal decimal) {
            return decimal.scale() == 0 ? "" : "(%s\\d{1,%s}0*)?".formatted(mark, decimal.scale());
        }
        if (type == Scalar.DOUBLE || type == Scalar.FLOAT) {
            return "(%s%s)?([eE][-+]?\\d\\d?)?"
                    .formatted(
                            mark,
                            scalar.trailingZeros()
                                    .flatMap(TrailingZeros::safeDigits)
                                    .orElse("\\d+"));
        }
        return scalar.typeOrigin() == TypeOrigin.FRESH ? "" : "(%s0+)?".formatted(mark);
    }

    private String number(String value, String regex, String plain) {
        String cast = Sql.cast(plain, type);
        if (type != Scalar.DOUBLE || scalar.typeOrigin() == TypeOrigin.DECLARED) {
            return when(value, regex, cast);
        }
        // Up to 15 digits, a double is exact. Beyond that, it must print as it came.
        return when(
                value,
                regex,
                "CASE WHEN strlen(%s) <= 15 OR CAST(%s AS VARCHAR) = %1$s THEN %2$s ELSE %s END"
                        .formatted(plain, cast, UNUSUAL));
    }

    private List<String> times(String value) {
        if (scalar.format().isPresent()) {
            return patterned(value, scalar.format().get()).stream().toList();
        }
        // The engine's cast cuts the finer digits too, but only Java warns of them.
        String fraction = scalar.spelling().hasCut() ? "(\\.\\d{1,9})?" : "(\\.\\d{1,6}0{0,3})?";
        String offset = "(Z|[+-](0\\d|1[0-4])(:[0-5]\\d)?)";
        String zone = type == Scalar.TIMESTAMP && instant.isPlain() ? offset + "?" : "";
        String time = type == Scalar.DATE
                ? ""
                : "([T ]%s(:[0-5]\\d%s%s)?)%s"
                        .formatted(CLOCK, fraction, zone, type != Scalar.TIMESTAMP || instant.takesDates() ? "?" : "");
        List<String> cases = new ArrayList<>(
                type == Scalar.DATE
                        ? List.of(asPrinted(value, "strlen(%s) = 10 AND %1$s >= '1000'".formatted(value)))
                        : List.of());
        cases.add(when(value, YEAR + "-\\d\\d-\\d\\d" + time, toTime("trim(" + value + ")", false)));
        if (type == Scalar.TIMESTAMP && !instant.isPlain()) {
            cases.add(when(
                    value,
                    YEAR + "-\\d\\d-\\d\\d[T ]%s:[0-5]\\d%s%s".formatted(CLOCK, fraction, offset),
                    Sql.cast("trim(" + value + ")", type)));
        }
        List<String> dates = Stream.concat(
                        Stream.of("yyyy/M/d"),
                        scalar.order().chosen().stream()
                                .flatMap(order -> Stream.of("/", ".", "-")
                                        .map(mark -> (order == DateOrder.DAY_FIRST ? "d/M/yyyy" : "M/d/yyyy")
                                                .replace("/", mark))))
                .toList();
        for (String clock : type == Scalar.DATE ? List.of("") : List.of("", " H:mm", " H:mm:ss")) {
            dates.forEach(date -> patterned(value, date + clock).ifPresent(cases::add));
        }
        return cases;
    }

    private Optional<String> patterned(String value, String pattern) {
        StringBuilder regex = new StringBuilder();
        StringBuilder format = new StringBuilder();
        for (String piece :
                PATTERN_PIECE.matcher(pattern).results().map(MatchResult::group).toList()) {
            List<String> known = piece.matches("[-/.: ]") ? List.of("[" + piece + "]", piece) : PIECES.get(piece);
            if (known == null) {
                return Optional.empty();
            }
            regex.append(known.get(0));
            format.append(known.get(1));
        }
        if (type == Scalar.DATE && pattern.contains("H")) {
            return Optional.empty();
        }
        return Optional.of(when(
                value,
                regex.toString(),
                toTime(
                        "strptime(trim(%s), %s)".formatted(value, Sql.text(format.toString())),
                        !format.toString().matches(".*%-?[HI].*"))));
    }
}
