package dev.varve.lake.engine.duckdb;

import static java.util.stream.Collectors.joining;

import dev.varve.lake.engine.QueryFailure;
import dev.varve.shared.error.Failure;
import dev.varve.shared.error.SqlState;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Turns the driver's exceptions into Varve's. */
final class DuckDbErrors {
    private static final Pattern POINTER = Pattern.compile("\\s*\\nLINE (\\d+):.*", Pattern.DOTALL);
    /** The list of a function's overloads may run to pages. */
    private static final Pattern CANDIDATES = Pattern.compile("(?s)\\s*Candidate functions:.{400,}");

    private static final Pattern WRAPPING =
            Pattern.compile("^(?:.*pending query result\\s+Error: )?(?:Invalid Input Error: )?");

    private static final Pattern MISSING_TABLE =
            Pattern.compile("^Catalog Error: Table with name \"?([^\" ]+)\"? does not exist");

    /** An unknown name, and the same without its underscores among those that the engine offers. */
    private static final Pattern UNDERSCORED =
            Pattern.compile("(?is)^Binder Error: .*?column (?:named )?\"(_+)(\\w+)\".*Candidate bindings.*[\".]\\2\"");

    /** By how the message begins. The first that fits counts. */
    private static final List<Map.Entry<String, SqlState>> STATES = List.of(
            Map.entry("Parser Error", SqlState.SYNTAX_ERROR),
            Map.entry("Catalog Error: Table with", SqlState.UNDEFINED_TABLE),
            Map.entry("Catalog Error: \\w+ Function|Binder Error: No function", SqlState.UNDEFINED_FUNCTION),
            Map.entry("Catalog Error", SqlState.UNDEFINED_OBJECT),
            Map.entry("Binder Error: (Referenced column|.* does not have a column)", SqlState.UNDEFINED_COLUMN),
            Map.entry("Binder Error", SqlState.SYNTAX_ERROR_OR_ACCESS_RULE_VIOLATION),
            Map.entry("Conversion Error", SqlState.INVALID_TEXT_REPRESENTATION),
            Map.entry("Out of Range Error", SqlState.NUMERIC_VALUE_OUT_OF_RANGE),
            Map.entry("Division by zero|Divide by Zero", SqlState.DIVISION_BY_ZERO),
            Map.entry("Not implemented Error", SqlState.FEATURE_NOT_SUPPORTED),
            Map.entry("Permission Error", SqlState.INSUFFICIENT_PRIVILEGE),
            Map.entry("INTERRUPT Error", SqlState.QUERY_CANCELED),
            Map.entry("IO Error", SqlState.IO_ERROR),
            Map.entry("INTERNAL Error|FATAL Error", SqlState.INTERNAL_ERROR));

    private DuckDbErrors() {}

    static QueryFailure failure(SQLException cause) {
        String message = WRAPPING.matcher(Failure.messageOf(cause)).replaceFirst("");
        if (message.startsWith("Out of Memory")) {
            return new QueryFailure(
                    SqlState.OUT_OF_MEMORY,
                    "The engine ran out of memory. Raise VARVE_ENGINE_MEMORY, or run with fewer --jobs.",
                    cause);
        }
        if (message.matches("(?is)INTERRUPT Error.*execution time.*")) {
            return new QueryFailure(SqlState.QUERY_CANCELED, "The query was stopped at its time limit.", cause);
        }
        if (message.matches("(?s)IO Error.*(No space left|File too large|quota exceeded).*")) {
            return new QueryFailure(
                    SqlState.IO_ERROR,
                    "There is no room to write " + message.replaceFirst("(?s).*\"(/[^\"]*)/[^/\"]*\".*", "in $1")
                            + ". Nothing is lost; free some space, and run again.",
                    cause);
        }
        Matcher pointer = POINTER.matcher(message);
        int line = pointer.find() ? Integer.parseInt(pointer.group(1)) : 0;
        Matcher missing = MISSING_TABLE.matcher(message);
        return new QueryFailure(
                Optional.of(stateOf(message)),
                CANDIDATES
                                .matcher(pointer.replaceFirst(""))
                                .replaceFirst("")
                                .strip()
                                .replaceAll("\\s*\\n\\s*", " ")
                        + droppedUnderscore(message),
                line,
                missing.find() ? missing.group(1) : null,
                cause);
    }

    private static String droppedUnderscore(String message) {
        return UNDERSCORED
                .matcher(message)
                .results()
                .limit(1)
                .map(name ->
                        " A header loses its leading underscore, so write %s, or declare %s%1$s under the source's columns."
                                .formatted(name.group(2), name.group(1)))
                .collect(joining());
    }

    private static SqlState stateOf(String message) {
        return STATES.stream()
                .filter(kind -> Pattern.compile(kind.getKey()).matcher(message).lookingAt())
                .map(Map.Entry::getValue)
                .findFirst()
                .orElse(SqlState.DATA_EXCEPTION);
    }
}
