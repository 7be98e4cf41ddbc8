package dev.varve.shared.sql;

import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

/** Tells whether what some SQL gives may depend on the order of its input's rows. It errs toward yes, and goes by tokens, so that it serves both dialects, macros and recorded queries. */
public final class OrderDependence {
    private static final Set<String> ORDERED_FUNCTIONS = Set.of(
            "first",
            "last",
            "arbitrary",
            "any_value",
            "list",
            "array_agg",
            "collect_list",
            "collect_set",
            "string_agg",
            "group_concat",
            "listagg",
            "json_group_array",
            "json_group_object",
            "row_number",
            "ntile",
            "lag",
            "lead",
            "first_value",
            "last_value",
            "nth_value");

    private final SqlText sql;
    private final List<SqlText.Token> tokens;

    private OrderDependence(SqlText sql) {
        this.sql = sql;
        this.tokens = sql.tokens();
    }

    public static boolean in(SqlText sql) {
        OrderDependence search = new OrderDependence(sql);
        return IntStream.range(0, sql.tokens().size()).anyMatch(search::startsAt);
    }

    private boolean startsAt(int at) {
        if (sql.has(at + 1, "(")
                && (ORDERED_FUNCTIONS.contains(tokens.get(at).name()) || sql.has(at, "array", "(", "select"))) {
            return !holds(at + 1, "order") && !isOrderedAfter(closing(at + 1) + 1);
        }
        if (sql.has(at, "over", "(")) {
            return holds(at + 1, "rows") && !holds(at + 1, "order");
        }
        boolean picksRows =
                sql.has(at, "limit") || sql.has(at, "offset") || sql.has(at, "fetch") || sql.has(at, "distinct", "on");
        return sql.has(at, "positional", "join") || (picksRows && !holds(opening(at), "order"));
    }

    /** Returns whether the clauses that follow a call give it an order. */
    private boolean isOrderedAfter(int at) {
        if (sql.has(at, "filter", "(")) {
            return isOrderedAfter(closing(at + 1) + 1);
        }
        if (sql.has(at + 1, "nulls")) {
            return isOrderedAfter(at + 2);
        }
        if (sql.has(at, "over", "(")) {
            return holds(at + 1, "order");
        }
        if (sql.has(at, "over") && at + 1 < tokens.size()) {
            return IntStream.range(at, tokens.size())
                    .anyMatch(
                            named -> sql.has(named, tokens.get(at + 1).text(), "as", "(") && holds(named + 2, "order"));
        }
        return sql.has(at, "within", "group");
    }

    /** Returns whether a keyword stands directly within a bracket. The position -1 stands for the whole text. */
    private boolean holds(int bracket, String keyword) {
        for (int at = bracket + 1; at < tokens.size() && !sql.has(at, ")"); at++) {
            if (sql.has(at, keyword)) {
                return true;
            }
            at = sql.has(at, "(") ? closing(at) : at;
        }
        return false;
    }

    private int closing(int bracket) {
        int at = bracket;
        for (int depth = 1; depth > 0 && ++at < tokens.size(); ) {
            depth += sql.has(at, "(") ? 1 : sql.has(at, ")") ? -1 : 0;
        }
        return at;
    }

    private int opening(int within) {
        int at = within;
        for (int depth = 1; depth > 0 && --at >= 0; ) {
            depth += sql.has(at, ")") ? 1 : sql.has(at, "(") ? -1 : 0;
        }
        return at;
    }
}
