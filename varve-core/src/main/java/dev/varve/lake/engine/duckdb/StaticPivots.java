package dev.varve.lake.engine.duckdb;

import dev.varve.shared.sql.SqlText;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;

/**
 * DuckDB gives no parse tree for a PIVOT whose columns depend on the data. This lists one made-up value for each such
 * pivot, which changes neither the tables that the query reads nor its lines.
 */
final class StaticPivots {
    private static final Set<String> ENDS = Set.of("using", "group", "order", "limit", ")");

    private StaticPivots() {}

    static String of(SqlText query) {
        List<SqlText.Token> tokens = query.tokens();
        NavigableSet<Integer> insertions = new TreeSet<>();
        for (int i = 0; i < tokens.size(); i++) {
            if (tokens.get(i).is("pivot") || tokens.get(i).is("pivot_wider")) {
                insertions.addAll(openLists(tokens.subList(i + 1, tokens.size())));
            }
        }
        StringBuilder text = new StringBuilder(query.text());
        insertions.descendingSet().forEach(position -> text.insert((int) position, " IN (NULL)"));
        return text.toString();
    }

    /** Returns where each expression after ON ends, if it has no list of values. */
    private static List<Integer> openLists(List<SqlText.Token> tokens) {
        List<Integer> ends = new ArrayList<>();
        int depth = 0;
        boolean on = false;
        boolean listed = false;
        for (int i = 0; i <= tokens.size() && depth >= 0; i++) {
            String word = i == tokens.size() ? ")" : tokens.get(i).text().toLowerCase(Locale.ROOT);
            if (depth == 0 && on && (word.equals(",") || ENDS.contains(word))) {
                if (!listed) {
                    ends.add(tokens.get(i - 1).end());
                }
                if (ENDS.contains(word)) {
                    break;
                }
                listed = false;
            }
            listed |= depth == 0 && on && word.equals("in");
            on |= depth == 0 && word.equals("on");
            depth += word.equals("(") ? 1 : word.equals(")") ? -1 : 0;
        }
        return ends;
    }
}
