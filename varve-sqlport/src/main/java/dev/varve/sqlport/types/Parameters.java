package dev.varve.sqlport.types;

import static java.util.stream.Collectors.joining;

import dev.varve.shared.error.SqlState;
import dev.varve.shared.error.UserError;
import dev.varve.shared.schema.ColumnType;
import dev.varve.shared.schema.Scalar;
import dev.varve.shared.sql.Sql;
import dev.varve.shared.sql.SqlText;
import dev.varve.shared.text.Words;
import java.math.BigDecimal;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Turns a statement's parameters into literals. A value is always quoted or parsed, so it never becomes SQL. */
public final class Parameters {
    /** The protocol counts them in 16 bits. */
    private static final int MOST = 65_535;

    /** A value is repeated wherever its parameter stands. */
    public static final int LONGEST_QUERY = 4 << 20;

    private static final int UNKNOWN = 705;
    private static final int LONGEST_NUMBER = 100;

    /** JDBC sends a date without a type, and with the offset of its midnight. DuckDB takes an offset only after a time. */
    private static final Pattern DATE_WITH_OFFSET =
            Pattern.compile("(\\d{4}-\\d\\d-\\d\\d) ([+-]\\d\\d(:\\d\\d){0,2})");

    private Parameters() {}

    /** Returns an object id for each parameter of a statement, with 0 where the client has left the type open. */
    public static List<Integer> types(SqlText statement, List<Integer> given) {
        int count = statement.parameters().stream()
                .mapToInt(Parameters::number)
                .max()
                .orElse(0);
        if (count > MOST) {
            throw new UserError(
                    SqlState.PROGRAM_LIMIT_EXCEEDED,
                    "A statement may have up to " + Words.count(MOST, "parameter") + ".");
        }
        return IntStream.range(0, Math.max(count, given.size()))
                .mapToObj(i -> i < given.size() && given.get(i) != UNKNOWN ? given.get(i) : 0)
                .toList();
    }

    private static int number(SqlText.Token parameter) {
        return parameter.name().matches("[1-9]\\d{0,8}") ? Integer.parseInt(parameter.name()) : 0;
    }

    public static SqlText bind(SqlText statement, List<Parameter> parameters) {
        Map<String, String> byName = new HashMap<>();
        IntStream.range(0, parameters.size())
                .forEach(i -> byName.put(String.valueOf(i + 1), literal(parameters.get(i))));
        return bind(statement, byName);
    }

    public static SqlText bind(SqlText statement, Map<String, String> byName) {
        if (statement.parameters().stream()
                        .mapToLong(used -> byName.getOrDefault(used.name(), "").length())
                        .sum()
                > LONGEST_QUERY) {
            throw tooLong();
        }
        return byName.isEmpty() ? statement : new SqlText(statement.bind(byName));
    }

    /** Refuses values that would make a statement too long, before any is written into it. */
    public static void requireRoom(SqlText statement, List<Parameter> values) {
        if (statement.parameters().stream()
                        .mapToInt(Parameters::number)
                        .filter(number -> number > 0 && number <= values.size())
                        .mapToLong(number -> values.get(number - 1)
                                .value()
                                .map(bytes -> bytes.length)
                                .orElse(0))
                        .sum()
                > LONGEST_QUERY) {
            throw tooLong();
        }
    }

    public static UserError tooLong() {
        return new UserError(
                SqlState.PROGRAM_LIMIT_EXCEEDED,
                "With all that is filled in, a query may have up to %s MB.".formatted(LONGEST_QUERY >> 20));
    }

    /** Returns the types to which a statement casts parameters outright, as in {@code $1::oid[]}, by their numbers. */
    public static Map<Integer, PgType> casts(SqlText statement) {
        List<SqlText.Token> tokens = statement.tokens();
        Map<Integer, PgType> casts = new HashMap<>();
        IntStream.range(0, tokens.size() - 3)
                .filter(at -> tokens.get(at).type() == SqlText.TokenType.PARAMETER
                        && statement.has(at + 1, ":", ":")
                        && !statement.has(at + 4, "with"))
                .forEach(at -> WireType.named(tokens.get(at + 3).name())
                        .map(PgType::of)
                        .ifPresent(type -> casts.putIfAbsent(
                                number(tokens.get(at)), statement.has(at + 4, "[") ? type.array() : type)));
        return casts;
    }

    /** Returns a parameter as a literal for a query in DuckDB's dialect. */
    public static String literal(Parameter parameter) {
        if (parameter.oid() == 0) {
            return literal(WireType.TEXT, parameter.text(WireType.TEXT).map(text -> {
                Matcher date = DATE_WITH_OFFSET.matcher(text);
                return date.matches() ? date.group(1) + " 00:00:00" + date.group(2) : text;
            }));
        }
        PgType type = parameter.type().orElseThrow();
        return !type.isArray()
                ? literal(type.wire(), parameter.text(type.wire()))
                : parameter
                        .items()
                        .map(items -> items.stream()
                                .map(item -> literal(type.wire(), item))
                                .collect(joining(", ", "([", "])")))
                        .orElse("(NULL)");
    }

    /** Returns whether a parameter of this type becomes a quoted text, whose type the query decides. */
    public static boolean isText(int oid) {
        return oid == 0
                || Stream.of(WireType.values())
                        .anyMatch(type -> type.oid() == oid && type.engineType().isEmpty());
    }

    private static String literal(WireType type, Optional<String> value) {
        if (value.isEmpty()) {
            return type.engineType().isEmpty() ? "(NULL)" : "CAST(NULL AS " + type.engineType() + ")";
        }
        String text = value.get();
        if (type == WireType.NUMERIC) {
            return decimal(text.strip());
        }
        if (type == WireType.BYTEA) {
            if (!text.matches("\\\\x\\p{XDigit}*") || text.length() % 2 != 0) {
                throw new UserError(
                        SqlState.INVALID_TEXT_REPRESENTATION,
                        "Send a bytea in binary, or as \\x and hexadecimal digits.");
            }
            return "unhex(" + Sql.text(text.substring(2)) + ")";
        }
        return type.engineType().isEmpty()
                ? "(" + Sql.text(text) + ")"
                : "CAST(%s AS %s)".formatted(Sql.text(text), type.engineType());
    }

    /** DuckDB's plain DECIMAL would round to three places, so the type gets the value's own digits. */
    private static String decimal(String text) {
        if (text.matches("(?i)nan|-?infinity")) {
            return Sql.literal(text, Scalar.DOUBLE);
        }
        if (!text.matches("[+-]?(\\d++\\.?\\d*+|\\.\\d++)([eE][+-]?\\d{1,6})?")) {
            throw new UserError(SqlState.INVALID_TEXT_REPRESENTATION, Words.quote(text) + " is not a number.");
        }
        UserError tooLong = new UserError(
                SqlState.NUMERIC_VALUE_OUT_OF_RANGE,
                "A numeric parameter may have up to 38 digits. Round it, or send a double.");
        if (text.length() > LONGEST_NUMBER) {
            throw tooLong;
        }
        BigDecimal number = new BigDecimal(text).stripTrailingZeros();
        int scale = Math.max(0, number.scale());
        int digits = Math.max(0, number.precision() - number.scale()) + scale;
        if (digits > ColumnType.Decimal.MAX_PRECISION) {
            throw tooLong;
        }
        return Sql.literal(number.toPlainString(), new ColumnType.Decimal(digits, scale));
    }
}
