package dev.varve.lake.engine.duckdb;

import dev.varve.shared.schema.Column;
import dev.varve.shared.schema.ColumnType;
import dev.varve.shared.schema.Scalar;
import dev.varve.shared.schema.Schema;
import dev.varve.shared.sql.Sql;
import dev.varve.shared.sql.SqlText;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.StringJoiner;

/** Maps DuckDB's types to those that a Delta table can hold. What has no counterpart is stored as its text. */
public final class DuckDbTypes {
    private final List<SqlText.Token> tokens;
    private int at;

    private DuckDbTypes(String type) {
        this.tokens = new SqlText(type).tokens();
    }

    public static ColumnType storable(String type) {
        return exact(type).zoned();
    }

    /** As {@link #storable}, but a time without a zone stays one. */
    public static ColumnType exact(String type) {
        return new DuckDbTypes(type).type();
    }

    /** Returns an expression that converts a value of a DuckDB type to the column's type. */
    static String convert(String value, String type, Column column) {
        String cast = type.equals(Sql.type(column.type())) ? value : Sql.cast(value, column.type());
        if (!column.type().isTime() || !type.contains("_NS")) {
            return cast;
        }
        return "CASE WHEN nanosecond(%s) %% 1000 <> 0 THEN error(%s) ELSE %s END"
                .formatted(
                        value,
                        Sql.text(
                                column.name()
                                        + " has nanoseconds, and a timestamp holds microseconds. Cast it to timestamp or to text."),
                        cast);
    }

    private ColumnType type() {
        StringJoiner words = new StringJoiner(" ");
        while (at < tokens.size() && tokens.get(at).type() != SqlText.TokenType.SYMBOL) {
            words.add(tokens.get(at++).name());
        }
        ColumnType type = take("(") ? withArguments(words.toString()) : scalar(words.toString());
        while (take("[")) {
            while (!take("]")) {
                at++;
            }
            type = new ColumnType.Array(type);
        }
        return type;
    }

    private ColumnType withArguments(String name) {
        if (name.equals("decimal")) {
            ColumnType decimal = new ColumnType.Decimal(
                    Integer.parseInt(tokens.get(at).text()),
                    Integer.parseInt(tokens.get(at + 2).text()));
            at += 4;
            return decimal;
        }
        if (!Set.of("struct", "tuple", "map").contains(name)) {
            for (int depth = 1; depth > 0; at++) {
                depth += tokens.get(at).is("(") ? 1 : tokens.get(at).is(")") ? -1 : 0;
            }
            return scalar(name);
        }
        List<Column> fields = new ArrayList<>();
        do {
            fields.add(new Column(name.equals("struct") ? fieldName() : "_" + (fields.size() + 1), type()));
        } while (take(","));
        take(")");
        return name.equals("map")
                ? new ColumnType.MapOf(fields.get(0).type(), fields.get(1).type())
                : new ColumnType.Struct(new Schema(fields));
    }

    private String fieldName() {
        SqlText.Token token = tokens.get(at++);
        return token.type() == SqlText.TokenType.QUOTED_NAME
                ? token.text().substring(1, token.text().length() - 1).replace("\"\"", "\"")
                : token.text();
    }

    private static ColumnType scalar(String name) {
        return switch (name) {
            case "boolean" -> Scalar.BOOLEAN;
            case "tinyint" -> Scalar.BYTE;
            case "smallint", "utinyint" -> Scalar.SHORT;
            case "integer", "usmallint" -> Scalar.INTEGER;
            case "bigint", "uinteger" -> Scalar.LONG;
            case "ubigint" -> new ColumnType.Decimal(20, 0);
            case "hugeint", "uhugeint" -> new ColumnType.Decimal(ColumnType.Decimal.MAX_PRECISION, 0);
            case "float" -> Scalar.FLOAT;
            case "double" -> Scalar.DOUBLE;
            case "date" -> Scalar.DATE;
            case "blob" -> Scalar.BINARY;
            case "timestamp", "timestamp_s", "timestamp_ms", "timestamp_ns" -> Scalar.TIMESTAMP_NTZ;
            default -> name.startsWith("timestamp") ? Scalar.TIMESTAMP : Scalar.STRING;
        };
    }

    private boolean take(String symbol) {
        boolean there = at < tokens.size() && tokens.get(at).is(symbol);
        at += there ? 1 : 0;
        return there;
    }
}
