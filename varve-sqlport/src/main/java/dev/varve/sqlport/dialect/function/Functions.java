package dev.varve.sqlport.dialect.function;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.varve.sqlport.dialect.value.Casts;
import dev.varve.sqlport.dialect.value.Expression;
import dev.varve.sqlport.dialect.value.Refusals;
import dev.varve.sqlport.dialect.value.Texts;
import dev.varve.sqlport.types.PgType;
import dev.varve.sqlport.types.WireType;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The functions and operators that the port answers as PostgreSQL does. Any other is refused, even if DuckDB has one of its name. */
public final class Functions {
    /** A name needs quotes unless it is plain, and no keyword of PostgreSQL's that is reserved in some place. */
    public static final String QUOTED_NAME =
            "CASE WHEN regexp_full_match(#1, '[a-z_][a-z0-9_]*') AND NOT contains(' " + """
        all analyse analyze and any array as asc asymmetric authorization between bigint binary bit boolean both case cast char character check coalesce collate collation column concurrently constraint create cross \
        current_catalog current_date current_role current_schema current_time current_timestamp current_user dec decimal default deferrable desc distinct do else end except exists extract false fetch float for foreign freeze \
        from full grant greatest group grouping having ilike in initially inner inout int integer intersect interval into is isnull join lateral leading least left like limit localtime localtimestamp national natural nchar none \
        normalize not notnull null nullif numeric offset on only or order out outer overlaps overlay placing position precision primary real references returning right row select session_user setof similar smallint some \
        substring symmetric table tablesample then time timestamp to trailing treat trim true union unique user using values varchar variadic verbose when where window with xmlattributes xmlconcat xmlelement xmlexists \
        xmlforest xmlnamespaces xmlparse xmlpi xmlroot xmlserialize xmltable ', ' ' || #1 || ' ') THEN #1 ELSE '"' || replace(#1, '"', '""') || '"' END""";

    /** A function of fixed types, written as a template. */
    private record Signature(String name, List<PgType> parameters, PgType result, String template) {
        boolean takes(List<Expression> arguments) {
            return arguments.size() == parameters.size()
                    && IntStream.range(0, arguments.size())
                            .allMatch(i -> Casts.isImplicit(arguments.get(i).type(), parameters.get(i)));
        }

        Expression call(List<Expression> arguments) {
            return Expression.of(
                    result,
                    template,
                    IntStream.range(0, arguments.size())
                            .mapToObj(i -> Casts.implicit(arguments.get(i), parameters.get(i)))
                            .toArray(Expression[]::new));
        }
    }

    private static final Pattern DEFINITION = Pattern.compile("([\\w|]+)\\((.*?)\\) (\\S+) = (.*)");
    private static final List<Signature> SIGNATURES = signatures();

    private Functions() {}

    private static List<Signature> signatures() {
        try (InputStream lines = requireNonNull(Functions.class.getResourceAsStream("functions.txt"))) {
            return DEFINITION
                    .matcher(new String(lines.readAllBytes(), UTF_8))
                    .results()
                    .map(line -> new Signature(
                            line.group(1),
                            Stream.of(line.group(2).split(", ", -1))
                                    .filter(name -> !name.isEmpty())
                                    .map(Functions::type)
                                    .toList(),
                            type(line.group(3)),
                            line.group(4).replace("QUOTED_NAME", QUOTED_NAME)))
                    .toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static PgType type(String name) {
        return name.endsWith("[]")
                ? type(name.replace("[]", "")).array()
                : PgType.of(WireType.named(name).orElseThrow());
    }

    /** @param name as DuckDB's parser has it */
    public static Expression call(String name, List<Expression> arguments) {
        Optional<Expression> special = switch (arguments.size()) {
            case 0 -> Optional.empty();
            case 1 -> ofOne(name, arguments.get(0)).or(() -> ofMany(name, arguments));
            case 2 -> ofTwo(name, arguments.get(0), arguments.get(1)).or(() -> ofMany(name, arguments));
            default -> ofMany(name, arguments);
        };
        return special.or(() -> SIGNATURES.stream()
                        .filter(signature ->
                                List.of(signature.name.split("\\|", -1)).contains(name) && signature.takes(arguments))
                        .findFirst()
                        .map(signature -> signature.call(arguments)))
                .orElseThrow(() -> Refusals.noFunction(name, arguments));
    }

    private static Optional<Expression> ofOne(String name, Expression value) {
        return Optional.ofNullable(
                switch (name) {
                    case "-" -> Arithmetic.negated(value);
                    case "+" -> value.type().isNumber() ? value : null;
                    case "abs", "@" -> NumberFunctions.abs(value);
                    case "round", "trunc", "floor", "ceil", "ceiling", "sign" -> NumberFunctions.whole(name, value);
                    case "sqrt" -> NumberFunctions.inexact("sqrt(#1)", "#1 < 0", List.of(value));
                    case "exp" -> NumberFunctions.inexact("exp(#1)", "isfinite(#1) AND abs(#1) > 700", List.of(value));
                    case "ln", "log", "log10" -> NumberFunctions.inexact(name + "(#1)", "#1 <= 0", List.of(value));
                    case "date", "text", "int4", "int8", "float8" -> Casts.explicit(value, type(name));
                    case "quote_literal" -> TextFunctions.literal(Texts.of(value));
                    case "cardinality" ->
                        value.type().isArray() ? Expression.of(PgType.INT4, "CAST(len(#1) AS INTEGER)", value) : null;
                    case "unnest" ->
                        value.type().isArray() ? Expression.call(value.type().element(), name, List.of(value)) : null;
                    default -> null;
                });
    }

    private static Optional<Expression> ofTwo(String name, Expression left, Expression right) {
        return Optional.ofNullable(
                switch (name) {
                    case "+", "-", "*", "/", "%" ->
                        TimeArithmetic.isTime(left) || TimeArithmetic.isTime(right)
                                ? TimeArithmetic.of(name, left, right)
                                : Arithmetic.of(name, left, right);
                    case "log" ->
                        NumberFunctions.inexact(
                                "ln(#2) / ln(#1)",
                                "#1 <= 0 OR #2 <= 0 OR #1 = 1",
                                Stream.of(left, right)
                                        .map(value -> Casts.implicit(value, PgType.of(WireType.NUMERIC)))
                                        .toList());
                    case "mod" -> Arithmetic.of("%", left, right);
                    case "^", "power", "pow" -> NumberFunctions.power(List.of(left, right));
                    case "round", "trunc" -> NumberFunctions.toPlaces(name, left, right);
                    case "||" -> TextFunctions.concatenated(left, right);
                    case "->", "->>" -> TextFunctions.field(name, left, right);
                    case "nullif" -> nullIf(left, right);
                    case "extract" -> DateFields.extract(left, right);
                    case "date_part" -> DateFields.datePart(left, right);
                    case "date_trunc" -> DateFields.truncated(left, right);
                    case "timezone" -> TimeZones.at(left, right);
                    case "to_char", "to_date", "to_timestamp" -> formatted(name, left, right);
                    case "substring" -> right.type().isWhole() ? null : Patterns.substring(left, right);
                    case "array_length" ->
                        left.type().isArray()
                                ? Expression.of(
                                        PgType.INT4,
                                        "CASE WHEN #2 = 1 THEN nullif(CAST(len(#1) AS INTEGER), 0) END",
                                        left,
                                        Casts.implicit(right, PgType.INT4))
                                : null;
                    case "array_to_string" ->
                        left.type().isArray() && !left.type().element().is(WireType.BOOL)
                                ? Expression.of(
                                        PgType.TEXT,
                                        "CASE WHEN #1 IS NOT NULL AND #2 IS NOT NULL THEN concat_ws(#2, #1) END",
                                        Casts.explicit(left, PgType.TEXT.array()),
                                        Casts.implicit(right, PgType.TEXT))
                                : null;
                    default -> null;
                });
    }

    private static Optional<Expression> ofMany(String name, List<Expression> arguments) {
        return Optional.ofNullable(
                switch (name) {
                    case "coalesce", "greatest", "least" -> {
                        List<Expression> alike = Casts.common(arguments);
                        yield Expression.call(alike.get(0).type(), name, alike);
                    }
                    case "generate_series" ->
                        arguments.size() == 3
                                        && arguments.stream()
                                                .limit(2)
                                                .anyMatch(end -> end.type().hasDate())
                                ? timeSeries(arguments)
                                : null;
                    case "width_bucket" -> arguments.size() == 4 ? NumberFunctions.bucket(arguments) : null;
                    case "concat" -> TextFunctions.concat(name, arguments);
                    case "concat_ws" ->
                        arguments.size() > 1
                                        && Casts.isImplicit(arguments.get(0).type(), PgType.TEXT)
                                ? TextFunctions.concat(name, arguments)
                                : null;
                    case "format" -> TextFunctions.format(arguments);
                    case "~~", "like_escape" -> arguments.size() > 1 ? Patterns.like("LIKE", arguments) : null;
                    case "~~*", "ilike_escape" -> arguments.size() > 1 ? Patterns.like("ILIKE", arguments) : null;
                    case "!~~", "!~~*" -> Expression.of(PgType.BOOL, "NOT #1", call(name.substring(1), arguments));
                    case "regexp_full_match" -> Patterns.similar(arguments);
                    case "regexp_matches" -> Patterns.matches(arguments);
                    case "regexp_replace" ->
                        arguments.size() == 3 || arguments.size() == 4 ? Patterns.replace(arguments) : null;
                    default -> null;
                });
    }

    /** Dates are taken as instants, as PostgreSQL prefers. */
    private static Expression timeSeries(List<Expression> arguments) {
        List<Expression> ends = Casts.common(arguments.subList(0, 2)).stream()
                .map(end -> end.type().is(WireType.DATE) ? Casts.explicit(end, PgType.TIMESTAMPTZ) : end)
                .toList();
        return Expression.of(
                ends.get(0).type(),
                "unnest(generate_series(#1, #2, #3))",
                ends.get(0),
                ends.get(1),
                Casts.implicit(arguments.get(2), PgType.INTERVAL)
                        .unless("#1 = INTERVAL 0 DAY", "A step cannot be zero."));
    }

    /** The result has the type in which PostgreSQL compares the first. */
    private static Expression nullIf(Expression given, Expression other) {
        PgType type = other.type();
        boolean widens = given.type().isUnknown()
                || (!given.type().isFloat() && type.isFloat())
                || (given.type().isWhole() && type.is(WireType.NUMERIC));
        Expression value = !widens
                ? given
                : Casts.implicit(
                        given,
                        type.isUnknown()
                                ? PgType.TEXT
                                : type.isFloat() && !given.type().isUnknown() ? PgType.FLOAT8 : type);
        return Expression.of(
                value.type().unbounded(),
                "CASE WHEN #2 THEN NULL ELSE #1 END",
                value,
                Comparisons.compare("=", value, other));
    }

    private static Expression formatted(String name, Expression value, Expression given) {
        PgType type = name.equals("to_char") ? PgType.TEXT : name.equals("to_date") ? PgType.DATE : PgType.TIMESTAMPTZ;
        if (type.isText() && !value.type().hasDate() && !value.type().isNumber()) {
            throw Refusals.noFunction(name, List.of(value, given));
        }
        Expression known = type.isText() ? value : Casts.implicit(value, PgType.TEXT);
        return Casts.implicit(given, PgType.TEXT)
                .requireConstant("the format of " + name)
                .map(format -> !type.isText()
                        ? DateFormats.parse(known, format, type)
                        : known.type().hasDate()
                                ? DateFormats.format(known, format)
                                : NumberFormats.format(known, format))
                .orElseGet(() -> Expression.nullOf(type));
    }
}
