package dev.varve.sqlport.dialect.function;

import dev.varve.shared.error.SqlState;
import dev.varve.shared.error.UserError;
import dev.varve.sqlport.dialect.value.Casts;
import dev.varve.sqlport.dialect.value.Expression;
import dev.varve.sqlport.dialect.value.Refusals;
import dev.varve.sqlport.dialect.value.Texts;
import dev.varve.sqlport.types.PgType;
import dev.varve.sqlport.types.WireType;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/** The functions that take values of any type as text. */
final class TextFunctions {
    private static final Pattern PIECE = Pattern.compile("(?s)%(?:([1-9]\\d?)\\$)?(.?)|[^%]+");

    private TextFunctions() {}

    static Expression concatenated(Expression left, Expression right) {
        List<Expression> both = List.of(left, right);
        if (both.stream()
                        .noneMatch(
                                value -> value.type().isText() || value.type().isUnknown())
                || both.stream().anyMatch(value -> value.type().isArray())
                || (both.stream().anyMatch(value -> value.type().is(WireType.BYTEA))
                        && both.stream().noneMatch(value -> value.type().isText()))) {
            throw Refusals.noFunction("||", both);
        }
        return Expression.of(PgType.TEXT, "#1 || #2", Texts.of(left), Texts.of(right));
    }

    static Expression concat(String function, List<Expression> arguments) {
        return Expression.call(
                PgType.TEXT, function, arguments.stream().map(Texts::shown).toList());
    }

    static Expression format(List<Expression> arguments) {
        return Casts.implicit(arguments.get(0), PgType.TEXT)
                .requireConstant("the format of format")
                .map(format -> {
                    List<Expression> pieces = new ArrayList<>(List.of(Expression.text("")));
                    int position = 0;
                    for (MatchResult piece : PIECE.matcher(format).results().toList()) {
                        if (piece.group(2) == null || piece.group().equals("%%")) {
                            pieces.add(Expression.text(piece.group().replace("%%", "%")));
                            continue;
                        }
                        position = piece.group(1) == null ? position + 1 : Integer.parseInt(piece.group(1));
                        if (position >= arguments.size()) {
                            throw new UserError(SqlState.INVALID_PARAMETER_VALUE, "format has too few arguments.");
                        }
                        pieces.add(formatted(piece.group(2), Texts.shown(arguments.get(position))));
                    }
                    return Expression.call(PgType.TEXT, "concat", pieces);
                })
                .orElseGet(() -> Expression.nullOf(PgType.TEXT));
    }

    private static Expression formatted(String kind, Expression text) {
        return switch (kind) {
            case "s" -> text;
            case "L" -> Expression.of(PgType.TEXT, "coalesce(#1, 'NULL')", literal(text));
            case "I" ->
                Expression.of(
                        PgType.TEXT,
                        Functions.QUOTED_NAME,
                        text.unless("#1 IS NULL", "A null cannot be formatted as a name."));
            default -> throw Refusals.unsupported("format with anything but %s, %I and %L");
        };
    }

    static Expression literal(Expression text) {
        return Expression.of(
                PgType.TEXT,
                "if(contains(#1, '\\'), 'E', '') || '''' || replace(replace(#1, '''', ''''''), '\\', '\\\\') || ''''",
                text);
    }

    /** Returns {@code ->} or {@code ->>}, by a constant key or position. */
    static Expression field(String operator, Expression json, Expression given) {
        Expression key = Casts.known(given);
        if (!json.type().is(WireType.JSON)
                || !(key.type().isText() || key.type().is(WireType.INT4))) {
            throw Refusals.noFunction(operator, List.of(json, key));
        }
        PgType type = operator.equals("->") ? PgType.JSON : PgType.TEXT;
        return key.requireConstant("the key of " + operator)
                .map(name -> key.type().isText()
                        ? "/" + name.replace("~", "~0").replace("/", "~1")
                        : "$[" + name.strip().replace("-", "#-") + "]")
                .map(path -> Expression.of(
                        type,
                        "CASE WHEN json_type(to_json(#1)) = '%s' THEN to_json(#1) %s #2 END"
                                .formatted(key.type().isText() ? "OBJECT" : "ARRAY", operator),
                        json,
                        Expression.text(path)))
                .orElseGet(() -> Expression.nullOf(type));
    }
}
