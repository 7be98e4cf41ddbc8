package dev.varve.shared.sql;

import static java.util.stream.Collectors.joining;

import dev.varve.shared.schema.ColumnType;
import dev.varve.shared.schema.Scalar;
import dev.varve.shared.schema.Schema;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.text.Words;
import dev.varve.shared.time.Slice;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Collection;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** The one way to quote a name, write a literal and spell a type. */
public final class Sql {
    private static final String GIVEN = "/*given ";

    private Sql() {}

    public static String name(String identifier) {
        return '"' + identifier.replace("\"", "\"\"") + '"';
    }

    public static String name(TableName table) {
        return table.schema().equals(TableName.DEFAULT_SCHEMA)
                ? name(table.table())
                : name(table.schema()) + "." + name(table.table());
    }

    public static String names(Collection<String> identifiers) {
        return identifiers.stream().map(Sql::name).collect(joining(", "));
    }

    public static String text(String value) {
        String quoted = "'" + value.replace("'", "''") + "'";
        return value.indexOf('\0') < 0 ? quoted : "(" + quoted.replace("\0", "' || chr(0) || '") + ")";
    }

    public static String texts(Collection<String> values) {
        return values.stream().map(Sql::text).collect(joining(", "));
    }

    /** Quotes a path, so that a function which takes globs reads it literally. */
    public static String path(Path file) {
        return text(file.toString().replaceAll("[*?\\[]", "[$0]"));
    }

    public static String literal(@Nullable String value, ColumnType type) {
        return cast(value == null ? "NULL" : text(value), type);
    }

    public static String literal(Instant instant) {
        return literal(instant.toString(), Scalar.TIMESTAMP);
    }

    /** The value of {@code _slice}. */
    public static String literal(Slice slice) {
        return literal(
                slice.value().toString(), slice.grain().column().orElseThrow().type());
    }

    /** A list of values that need no quotes, such as numbers and times. It is one text, which is far quicker to parse than a literal for each. */
    public static String list(Collection<String> values, ColumnType type) {
        return literal("[" + String.join(", ", values) + "]", new ColumnType.Array(type));
    }

    public static String cast(String expression, ColumnType type) {
        return "CAST(" + expression + " AS " + type(type) + ")";
    }

    /** A cast that fails, with the message and the value, unless casting back gives the same value. */
    public static String exactCast(String expression, ColumnType from, ColumnType to, String message) {
        if (to.reads(from)) {
            return to.isNested() && !to.equals(from) ? byName(expression, to) : cast(expression, to);
        }
        if (from.isNested()
                && to.isNested()
                && !from.mapLeaves(leaf -> Scalar.STRING).equals(to.mapLeaves(leaf -> Scalar.STRING))) {
            return "CASE WHEN %s IS NOT DISTINCT FROM %s THEN %s ELSE error(%s || %s) END"
                    .formatted(
                            byName(byName(expression, to), from),
                            expression,
                            byName(expression, to),
                            text(message),
                            cast(expression, Scalar.STRING));
        }
        // A cast from double to decimal invents digits; the double's shortest text does not.
        String source = from == Scalar.DOUBLE && to instanceof ColumnType.Decimal
                ? cast(expression, Scalar.STRING)
                : expression;
        String attempt = "TRY_CAST(" + source + " AS " + type(to) + ")";
        String back =
                to instanceof ColumnType.Decimal && from == Scalar.DOUBLE ? cast(attempt, Scalar.STRING) : attempt;
        String same = "TRY_CAST(%s AS %s) IS NOT DISTINCT FROM %s".formatted(back, type(from), expression);
        return "CASE WHEN %s THEN %s ELSE error(%s || %s) END"
                .formatted(
                        from == Scalar.STRING ? same + " OR " + spells(expression, attempt, to) : same,
                        attempt,
                        text(message),
                        cast(expression, Scalar.STRING));
    }

    /** A cast in which the fields of structs go by name, in any engine. */
    private static String byName(String expression, ColumnType type) {
        return "cast_to_type(%s, %s)".formatted(expression, literal(null, type));
    }

    /** Whether a text is another spelling of the value that it was cast to, as {@code 1.5} is of {@code 1.50}. */
    private static String spells(String text, String value, ColumnType type) {
        if (type.isTime()) {
            return "%s = TRY_CAST(%s AS TIMESTAMP WITH TIME ZONE)".formatted(cast(value, Scalar.TIMESTAMP), text);
        }
        if (type.isNested() || type == Scalar.BINARY) {
            return "false";
        }
        return type == Scalar.BOOLEAN
                ? "lower(%s) IN ('true', 'false')".formatted(text)
                : "(%s AND TRY_CAST(CAST(%s AS VARCHAR) AS DECIMAL(38, 15)) = TRY_CAST(%s AS DECIMAL(38, 15)))"
                        .formatted(matches(text, "-?(0|[1-9]\\d*)(\\.\\d{1,15})?"), value, text);
    }

    /** The rows of all the queries, which have the same columns in the same order. */
    public static String union(Collection<String> selects) {
        return selects.stream().map(Sql::group).collect(joining(" UNION ALL "));
    }

    /** A user's expression or query in brackets, which a trailing comment in it cannot swallow. */
    public static String group(String fragment) {
        return "(" + fragment + "\n)";
    }

    /** Brackets a user's SQL as {@link #group} does, and marks its length. An engine that translates Varve's SQL leaves the marked text untouched. */
    public static String userSql(String fragment) {
        return group(GIVEN + fragment.length() + "*/" + fragment);
    }

    public static boolean hasUserSql(String sql) {
        return sql.contains(GIVEN);
    }

    /** Whether a text matches a pattern from end to end. */
    public static String matches(String expression, String regex) {
        return "regexp_matches(%s, %s)".formatted(expression, text("\\A(?:" + regex + ")\\z"));
    }

    /** A query that has these columns and no rows. */
    public static String noRows(Schema schema) {
        return schema.columns().stream()
                .map(column -> literal(null, column.type()) + " AS " + name(column.name()))
                .collect(joining(", ", "SELECT ", " WHERE false"));
    }

    /** As {@link Words#trim}. */
    public static String trim(String expression) {
        return "trim(" + expression + ", " + text(Words.SPACES) + ")";
    }

    /** An expression that shows a row's key in a message: {@code id = 7, region = north}. */
    public static String showKey(Collection<String> key) {
        return key.stream()
                .map(column -> text(column + " = ") + " || " + cast(name(column), Scalar.STRING))
                .collect(joining(" || ', ' || "));
    }

    public static String anyNull(Collection<String> columns) {
        return columns.stream().map(column -> name(column) + " IS NULL").collect(joining(" OR ", "(", ")"));
    }

    /** A join condition on the columns, in which null equals null. */
    public static String same(String left, String right, Collection<String> columns) {
        return columns.stream()
                .map(column -> left + "." + name(column) + " IS NOT DISTINCT FROM " + right + "." + name(column))
                .collect(joining(" AND "));
    }

    public static String type(ColumnType type) {
        if (type instanceof ColumnType.Array array) {
            return type(array.element()) + "[]";
        }
        if (type instanceof ColumnType.MapOf map) {
            return "MAP(" + type(map.key()) + ", " + type(map.value()) + ")";
        }
        if (type instanceof ColumnType.Struct struct) {
            return struct.fields().columns().stream()
                    .map(field -> name(field.name()) + " " + type(field.type()))
                    .collect(joining(", ", "STRUCT(", ")"));
        }
        if (type instanceof ColumnType.Decimal) {
            return type.toString().toUpperCase(Locale.ROOT);
        }
        Scalar scalar = (Scalar) type;
        return switch (scalar) {
            case STRING, UNKNOWN -> "VARCHAR";
            case BYTE -> "TINYINT";
            case SHORT -> "SMALLINT";
            case LONG -> "BIGINT";
            case TIMESTAMP -> "TIMESTAMP WITH TIME ZONE";
            case TIMESTAMP_NTZ -> "TIMESTAMP";
            case BINARY -> "BLOB";
            case BOOLEAN, INTEGER, FLOAT, DOUBLE, DATE -> scalar.name();
        };
    }
}
