package dev.varve.sqlport.dialect.value;

import static java.util.stream.Collectors.joining;

import dev.varve.shared.error.SqlState;
import dev.varve.shared.error.UserError;
import dev.varve.shared.text.Words;
import dev.varve.sqlport.types.PgType;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The errors of a query that PostgreSQL would refuse, or whose answer there the port cannot vouch for. */
public final class Refusals {
    private static final String OTHER_DIALECT = " For DuckDB's SQL, set varve.dialect = 'duckdb'.";

    private Refusals() {}

    /** @param what such as "a cast from date to integer" */
    public static UserError unsupported(String what) {
        return new UserError(SqlState.FEATURE_NOT_SUPPORTED, "The port does not answer " + what + "." + OTHER_DIALECT);
    }

    public static UserError noFunction(String name, List<Expression> arguments) {
        String types = arguments.stream()
                .map(argument -> argument.type().toString())
                .collect(joining(Character.isLetter(name.charAt(0)) ? ", " : " " + name + " "));
        return new UserError(
                SqlState.UNDEFINED_FUNCTION,
                (Character.isLetter(name.charAt(0))
                                ? "The port has no function %s(%s).".formatted(name, types)
                                : "The port has no operator " + (arguments.size() == 1 ? name + " " : "") + types + ".")
                        + " A cast may help." + OTHER_DIALECT);
    }

    /** Returns what a translated query had to say of a row, if that is why the engine has failed. */
    public static Optional<UserError> within(String engineMessage) {
        Matcher own = Pattern.compile(
                        "^Conversion Error: Could not convert string '" + Expression.FAILURE + "(.*?)' to BOOL")
                .matcher(engineMessage);
        return own.results()
                .findFirst()
                .map(found -> new UserError(
                        found.group(1).startsWith("Division by zero")
                                ? SqlState.DIVISION_BY_ZERO
                                : found.group(1).startsWith("A text is no")
                                        ? SqlState.INVALID_TEXT_REPRESENTATION
                                        : SqlState.DATA_EXCEPTION,
                        found.group(1)));
    }

    static UserError invalid(String text, PgType type) {
        boolean isTime = type.wire().category() == 'D';
        return new UserError(
                isTime ? SqlState.INVALID_DATETIME_FORMAT : SqlState.INVALID_TEXT_REPRESENTATION,
                "%s is no value of the type %s.%s"
                        .formatted(Words.quote(text), type, isTime ? " Write it as in 2020-06-25 10:00:00+02." : ""));
    }
}
