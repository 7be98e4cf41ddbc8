package dev.varve.sqlport.catalog;

import dev.varve.shared.sql.SqlText;
import java.util.Set;

/** In PostgreSQL, any function may stand in a FROM clause, and its alias names its only column too. */
final class FromFunctions {
    private static final Set<String> CLAUSES = Set.of(
            "select", "from", "join", "where", "on", "by", "having", "and", "or", "limit", "union", "left", "right",
            "inner", "cross", "full", "with");

    /** How many tokens back its clause is sought, so that a long query costs no more than its length. */
    private static final int FARTHEST = 500;

    private FromFunctions() {}

    /** Writes a call that lies between two positions, and returns the position after what it has written. */
    static int write(String call, SqlText query, int start, int end, StringBuilder out) {
        int alias = query.has(end, "as") ? end + 1 : end;
        boolean isNamed = alias < query.tokens().size()
                && query.tokens().get(alias).type() == SqlText.TokenType.WORD
                && !CLAUSES.contains(query.tokens().get(alias).name())
                && !query.has(alias + 1, "(")
                && !query.has(alias + 1, "by");
        boolean isInFrom = isInFrom(query, start);
        if (!isNamed || !isInFrom) {
            // Among the selected columns, DuckDB's series is one list, and PostgreSQL's a row for each number.
            out.append(!isInFrom && call.startsWith("generate_series") ? "unnest(" + call + ")" : call);
            return end;
        }
        out.append((call.startsWith("string_to_array") ? "(SELECT %s) AS %s(%2$s)" : "%s AS %s(%2$s)")
                .formatted(call, query.tokens().get(alias).text()));
        return alias + 1;
    }

    private static boolean isInFrom(SqlText query, int position) {
        int depth = 0;
        for (int at = position - 1; at >= Math.max(0, position - FARTHEST) && depth >= 0; at--) {
            depth += query.has(at, ")") ? 1 : query.has(at, "(") ? -1 : 0;
            if (depth == 0
                    && query.tokens().get(at).type() == SqlText.TokenType.WORD
                    && CLAUSES.contains(query.tokens().get(at).name())) {
                return query.has(at, "from") || query.has(at, "join");
            }
        }
        return false;
    }
}
