package dev.varve.sqlport.dialect.value;

import static java.util.stream.Collectors.joining;

import dev.varve.shared.sql.Sql;
import dev.varve.sqlport.types.Parameter;
import dev.varve.sqlport.types.Parameters;
import dev.varve.sqlport.types.PgType;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * An expression in DuckDB's SQL, which gives what one in PostgreSQL's would.
 *
 * @param sql needs no brackets around it
 * @param constant its value, if that is known before the query runs
 */
public record Expression(String sql, PgType type, Optional<Constant> constant) {
    /** A longer operand is not repeated, since the text would double with each level of an expression. */
    private static final int REPEATABLE = 150;

    private static final Pattern OPERAND = Pattern.compile("#(\\d)");

    /**
     * DuckDB takes its function error for one whose result may change, so it would neither sort a window by it nor work it out ahead. A template's branch that
     * calls it is written as a cast that fails.
     */
    private static final Pattern FAILING_BRANCH =
            Pattern.compile("WHEN ((?:(?!WHEN ).)+?) THEN error\\('((?:[^']|'')*')\\)");

    /** Begins the text whose cast fails. */
    static final String FAILURE = "refused: ";

    /** @param onUse is told the type that a parameter without one is given */
    public record Constant(Parameter value, Consumer<PgType> onUse) {}

    public Expression {
        if (sql.length() > Parameters.LONGEST_QUERY) {
            throw Parameters.tooLong();
        }
    }

    /** Returns one that is written as a template, in which {@code #1} is the first operand. */
    public static Expression of(PgType type, String template, Expression... operands) {
        return new Expression(
                filled(template, Stream.of(operands).map(Expression::sql).toList()), type, Optional.empty());
    }

    /** Returns one from SQL that may hold a user's text, and so is no template. */
    public static Expression raw(PgType type, String sql) {
        return new Expression(sql, type, Optional.empty());
    }

    /** Returns a function of all these arguments. */
    public static Expression call(PgType type, String function, List<Expression> arguments) {
        return raw(type, function + "(" + list(arguments) + ")");
    }

    public static String list(List<Expression> expressions) {
        return expressions.stream().map(Expression::sql).collect(joining(", "));
    }

    public static Expression nullOf(PgType type) {
        return new Expression(
                "CAST(NULL AS " + type.engineType() + ")",
                type,
                Optional.of(new Constant(new Parameter(0, Optional.empty(), false), any -> {})));
    }

    /** Returns a quoted literal, whose type its use decides. */
    public static Expression untyped(String text) {
        return new Expression(
                Sql.text(text), PgType.UNKNOWN, Optional.of(new Constant(Parameter.untyped(text), any -> {})));
    }

    public static Expression text(String text) {
        return Literals.of(Optional.of(text), PgType.TEXT);
    }

    private static String filled(String given, List<String> operands) {
        String template = FAILING_BRANCH
                .matcher(given)
                .replaceAll("WHEN CAST(CASE WHEN $1 THEN '" + FAILURE + "$2 END AS BOOLEAN) THEN NULL");
        boolean repeatsALongOne = IntStream.range(0, operands.size())
                .anyMatch(i -> operands.get(i).length() > REPEATABLE
                        && template.indexOf("#" + (i + 1)) < template.lastIndexOf("#" + (i + 1)));
        if (!repeatsALongOne) {
            return "("
                    + OPERAND.matcher(template)
                            .replaceAll(place ->
                                    Matcher.quoteReplacement(operands.get(Integer.parseInt(place.group(1)) - 1)))
                    + ")";
        }
        return "list_transform([struct_pack(%s)], lambda v$: %s)[1]"
                .formatted(
                        IntStream.range(0, operands.size())
                                .mapToObj(i -> "o" + (i + 1) + " := " + operands.get(i))
                                .collect(joining(", ")),
                        OPERAND.matcher(template).replaceAll("struct_extract(v\\$, 'o$1')"));
    }

    /** Returns it as another type that the engine holds in the same way. */
    public Expression as(PgType other) {
        return new Expression(sql, other, constant);
    }

    /** Returns it, but for an error in each row that meets a condition on {@code #1}. */
    public Expression unless(String condition, String error) {
        return of(type, "CASE WHEN " + condition + " THEN error(" + Sql.text(error) + ") ELSE #1 END", this);
    }

    /**
     * Returns the text of an operand that must be a constant, or empty if that is null.
     *
     * @param role such as "the format of to_char"
     */
    public Optional<String> requireConstant(String role) {
        return constant.orElseThrow(() -> Refusals.unsupported(role + ", unless that is a constant"))
                .value
                .text(type.wire());
    }
}
