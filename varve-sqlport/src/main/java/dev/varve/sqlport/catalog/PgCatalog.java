package dev.varve.sqlport.catalog;

import static java.util.stream.Collectors.joining;

import dev.varve.shared.error.SqlState;
import dev.varve.shared.error.UserError;
import dev.varve.shared.sql.Sql;
import dev.varve.shared.sql.SqlText;
import dev.varve.sqlport.dialect.function.Functions;
import dev.varve.sqlport.dialect.value.Expression;
import dev.varve.sqlport.types.Parameters;
import dev.varve.sqlport.types.PgType;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Rewrites a query so that it finds PostgreSQL's catalog, which {@code pg_catalog.sql} defines over the information schema. Views become CTEs and
 * macros are written out, so the result is a reader's query like any other, and can see no more than one.
 */
public final class PgCatalog {
    /** The functions that are called without brackets. */
    private static final Set<String> KEYWORDS =
            Set.of("current_user", "session_user", "current_role", "current_schema", "current_catalog");

    /** The views of the information schema that {@code pg_catalog.sql} defines. */
    private static final String STANDARD_VIEWS = "columns|character_sets";

    /** The types that DuckDB lacks. */
    private static final Pattern TEXT_TYPES =
            Pattern.compile("name|regclass|regtype|regproc|regprocedure|regnamespace|regrole");

    /** The functions that DuckDB lacks, or has with another meaning, and that the port has for any query. */
    private static final Set<String> OF_THE_DIALECT = Set.of("format", "quote_ident", "quote_literal");

    /** DuckDB's types of these names hold less than PostgreSQL's. */
    private static final Map<String, String> WIDER_TYPES =
            Map.of("numeric", "DECIMAL(38, 18)", "decimal", "DECIMAL(38, 18)", "float", "DOUBLE");

    private static final int DEEPEST = 32;

    private final Definitions definitions = new Definitions();
    private final boolean isCatalogQuery;

    private PgCatalog(boolean isCatalogQuery) {
        this.isCatalogQuery = isCatalogQuery;
    }

    /** What the catalog knows of a session. */
    public interface Session {
        /** Returns the literals that {@code pg_catalog.sql} names, but for {@code $pg_types}. */
        Map<String, String> literals();

        /** Returns the value of a function without arguments, such as {@code current_user}. */
        Optional<String> valueOf(String function);

        boolean followsPostgres();
    }

    /** Returns whether a query names one of the catalog's views. */
    public static boolean isReadBy(SqlText query) {
        List<SqlText.Token> tokens = query.tokens();
        return IntStream.range(0, tokens.size())
                .anyMatch(at -> query.isSchema(at, "information_schema")
                        || (Definitions.isView(tokens.get(at))
                                && Stream.of("from", "join", ".", ",", "(")
                                        .anyMatch(before -> query.has(at - 1, before))
                                && (!query.has(at - 1, ".") || (at > 1 && query.isSchema(at - 2, "pg_catalog")))));
    }

    /** Returns empty for a query that uses nothing of the catalog. */
    public static Optional<SqlText> translate(SqlText query, Session session) {
        boolean callsIt = query.calls().stream()
                .map(SqlText.Token::name)
                .anyMatch(name ->
                        Definitions.isMacro(name) && session.valueOf(name).isEmpty());
        boolean isCatalogQuery = isReadBy(query)
                || query.hasAny("regclass")
                || (callsIt && (session.followsPostgres() || query.hasAny("pg_catalog")));
        if (!isCatalogQuery && session.followsPostgres()) {
            return Optional.empty();
        }
        PgCatalog catalog = new PgCatalog(isCatalogQuery);
        String text = catalog.rewrite(query, 0, query.tokens().size());
        return !isCatalogQuery && catalog.definitions.isUnused()
                ? Optional.empty()
                : Optional.of(catalog.definitions.around(text, session.literals()));
    }

    /** Returns the tokens from one position up to another, with the white space before each. */
    private String rewrite(SqlText query, int from, int to) {
        StringBuilder out = new StringBuilder();
        List<SqlText.Token> tokens = query.tokens();
        int at = from;
        while (at < to) {
            out.append(
                    query.text(),
                    at == from ? tokens.get(at).start() : tokens.get(at - 1).end(),
                    tokens.get(at).start());
            at = step(query, at, out);
            if (out.length() > Parameters.LONGEST_QUERY) {
                throw Parameters.tooLong();
            }
        }
        return out.toString();
    }

    /** Writes what begins at a position, and returns the position after it. */
    private int step(SqlText query, int start, StringBuilder out) {
        List<SqlText.Token> tokens = query.tokens();
        int at = unqualified(query, start);
        SqlText.Token token = tokens.get(at);
        boolean isField = at == start && query.has(at - 1, ".");
        boolean isCallable = token.type() == SqlText.TokenType.WORD && !isField;
        boolean isMacro = isCallable
                && (Definitions.isMacro(token.name()) || (isCatalogQuery && OF_THE_DIALECT.contains(token.name())));
        if (query.has(at + 1, "(")
                && (isMacro
                        || (isCallable
                                && isCatalogQuery
                                && token.name().matches("generate_series|string_to_array|unnest")))) {
            List<String> arguments = new ArrayList<>();
            int end = at + 1;
            while (end < tokens.size() && !query.has(end, ")")) {
                int first = end + 1;
                end = endOfArgument(query, first);
                arguments.add(rewrite(query, first, end));
            }
            if (end == tokens.size()) {
                throw new UserError(SqlState.SYNTAX_ERROR, "The bracket after " + token.name() + " is not closed.");
            }
            return isMacro
                    ? call(token.name(), arguments, query, start, end + 1, out)
                    : FromFunctions.write(
                            token.name() + "(" + String.join(", ", arguments) + ")", query, start, end + 1, out);
        }
        if (isMacro && KEYWORDS.contains(token.name()) && !query.has(at - 1, "as")) {
            return call(token.name(), List.of(), query, start, at + 1, out);
        }
        if (isCatalogQuery && query.has(at, "cast", "(")) {
            int end = endOfArgument(query, at + 2);
            if (query.has(end - 2, "as", "regclass", ")")) {
                out.append(definitions.call("to_regclass", List.of(rewrite(query, at + 2, end - 2))));
                return end + 1;
            }
        }
        if (isCatalogQuery && !isField) {
            return postgresSyntax(query, start, at, out);
        }
        out.append(token.text());
        return at + 1;
    }

    /** Passes over a schema that DuckDB would take for its own. */
    private static int unqualified(SqlText query, int at) {
        boolean ours = query.isSchema(at, "pg_catalog")
                || (query.isSchema(at, "information_schema")
                        && at + 2 < query.tokens().size()
                        && query.tokens().get(at + 2).name().matches("_pg_.*|" + STANDARD_VIEWS));
        return ours && at + 2 < query.tokens().size() ? at + 2 : at;
    }

    private static int endOfArgument(SqlText query, int from) {
        int depth = 0;
        int at = from;
        for (;
                at < query.tokens().size()
                        && depth <= DEEPEST
                        && (depth > 0 || !(query.has(at, ",") || query.has(at, ")")));
                at++) {
            String text = query.tokens().get(at).text();
            depth += "([{".contains(text) ? 1 : ")]}".contains(text) ? -1 : 0;
        }
        if (depth > DEEPEST) {
            throw new UserError(
                    SqlState.PROGRAM_LIMIT_EXCEEDED, "The brackets of a call to the catalog are nested too deeply.");
        }
        return at;
    }

    /** Writes a macro out. Where it is a whole item of the outermost select list, the column gets its name, as in PostgreSQL. */
    private int call(String name, List<String> given, SqlText query, int start, int end, StringBuilder out) {
        out.append(OF_THE_DIALECT.contains(name) ? ofTheDialect(name, given) : definitions.call(name, given));
        boolean first = query.has(start - 1, "select")
                || (query.has(start - 1, ",") && query.has(0, "select") && isPlainList(query, start));
        if (first && (end == query.tokens().size() || query.has(end, ",") || query.has(end, "from"))) {
            out.append(" AS ").append(Sql.name(name));
        }
        return end;
    }

    private static String ofTheDialect(String name, List<String> given) {
        return Functions.call(
                        name,
                        given.stream()
                                .map(String::strip)
                                .map(argument -> argument.matches("'[^']*'")
                                        ? Expression.text(argument.substring(1, argument.length() - 1))
                                        : Expression.raw(PgType.TEXT, "CAST(" + argument + " AS VARCHAR)"))
                                .toList())
                .sql();
    }

    /** Returns whether nothing but calls without arguments stand between the first SELECT and a position. */
    private static boolean isPlainList(SqlText query, int end) {
        return end < 4 * DEEPEST
                && IntStream.range(1, end)
                        .allMatch(
                                at -> Definitions.isMacro(query.tokens().get(at).name())
                                        || query.has(at, ",")
                                        || query.has(at, "(", ")")
                                        || query.has(at - 1, "(", ")"));
    }

    /** Writes what only PostgreSQL parses, or reads otherwise, in DuckDB's terms. A query of the lake's own tables is never changed so. */
    private int postgresSyntax(SqlText query, int start, int at, StringBuilder out) {
        List<SqlText.Token> tokens = query.tokens();
        SqlText.Token token = tokens.get(at);
        boolean isValue = token.type() == SqlText.TokenType.STRING || token.type() == SqlText.TokenType.PARAMETER;
        int operandEnd = query.has(at + 1, ".") ? at + 3 : at + 1;
        if (query.has(at, "operator", "(", "pg_catalog", ".")) {
            int end = Math.min(endOfArgument(query, at + 2), tokens.size() - 1);
            String operator = IntStream.range(at + 4, end)
                    .mapToObj(part -> tokens.get(part).text())
                    .collect(joining());
            out.append(operator.replace("!~~", "NOT ~~").replace("~~*", "ILIKE").replace("~~", "LIKE"));
            return end + 1;
        }
        if (query.has(at + 1, ":", ":", "text", "[") && token.text().matches("'\\{[\\w,\"-]+}'")) {
            out.append('[')
                    .append(Sql.texts(
                            List.of(token.text().replaceAll("['\"{}]", "").split(",", -1))))
                    .append(']');
            return at + 1;
        }
        if (query.has(at, "collate") && at + 1 < tokens.size()) {
            return unqualified(query, at + 1) + 1;
        }
        if (query.has(operandEnd, ":", ":")
                && operandEnd + 2 < tokens.size()
                && token.type() != SqlText.TokenType.SYMBOL
                && query.has(unqualified(query, operandEnd + 2), "regclass")) {
            String operand = query.text()
                    .substring(token.start(), tokens.get(operandEnd - 1).end());
            out.append(definitions.call(
                    isValue ? "to_regclass" : "regclass_name",
                    List.of(Definitions.isView(token) ? operand.replace("pg_", "pg$") : operand)));
            return unqualified(query, operandEnd + 2) + 1;
        }
        boolean isType = query.has(start - 2, ":", ":") || (query.has(start - 1, "as") && query.has(at + 1, ")"));
        if (Definitions.isView(token) || (at > start && token.name().matches(STANDARD_VIEWS))) {
            out.append(definitions.view(token.name()));
        } else if (isType && !isValue && TEXT_TYPES.matcher(token.name()).matches()) {
            out.append("VARCHAR");
        } else {
            out.append(
                    isType && !query.has(at + 1, "(")
                            ? WIDER_TYPES.getOrDefault(token.text().toLowerCase(Locale.ROOT), token.text())
                            : token.text());
        }
        // In PostgreSQL, a backslash escapes in a pattern unless something else is named.
        boolean isPattern = isValue
                && (query.has(at - 1, "like") || query.has(at - 1, "ilike") || query.has(at - 3, "~", "~", ")"));
        if (isPattern && Stream.of("escape", "|", ":").noneMatch(next -> query.has(at + 1, next))) {
            out.append(" ESCAPE '\\'");
        }
        return at + 1;
    }
}
