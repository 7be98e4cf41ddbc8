package dev.varve.project;

import dev.varve.shared.schema.TableName;
import dev.varve.shared.sql.QueryOutline;
import dev.varve.shared.sql.SqlDialect;
import dev.varve.shared.sql.SqlParser;
import dev.varve.shared.sql.SqlText;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/** Reads the files of {@code macros/}. */
final class MacroReader {
    private static final List<String> OPENING = List.of("create", "or", "replace", "temp", "temporary");

    /** With any of these, a macro may give more than one value, or read a whole relation. */
    private static final String[] BEYOND_A_VALUE = {
        "select", "from", "table", "columns", "unnest", "unlist", "generate_subscripts", "regexp_split_to_table"
    };

    private final SqlParser parser;
    private final Map<String, Macro> macros = new TreeMap<>();

    private MacroReader(SqlParser parser) {
        this.parser = parser;
    }

    /** @param files their texts, by path */
    static Map<String, Macro> read(Map<String, String> files, SqlParser parser) {
        MacroReader reader = new MacroReader(parser);
        files.forEach((file, text) -> reader.split(file, SqlText.query(text, SqlDialect.DUCKDB)));
        reader.macros.replaceAll((name, macro) -> reader.analysed(macro));
        return reader.macros;
    }

    private void split(String file, SqlText text) {
        List<SqlText.Token> statement = new ArrayList<>();
        for (SqlText.Token token : text.tokens()) {
            if (token.is(";")) {
                add(file, text, statement);
                statement = new ArrayList<>();
            } else {
                statement.add(token);
            }
        }
        add(file, text, statement);
    }

    private void add(String file, SqlText text, List<SqlText.Token> statement) {
        if (statement.isEmpty()) {
            return;
        }
        FileLine place = new FileLine(file, text.line(statement.get(0).start()));
        List<SqlText.Token> rest = statement.stream()
                .dropWhile(token -> OPENING.stream().anyMatch(token::is))
                .toList();
        if (!statement.get(0).is("create")
                || rest.size() < 3
                || !(rest.get(0).is("macro") || rest.get(0).is("function"))
                || !rest.get(2).is("(")) {
            throw place.error(
                    "a file of macros holds only statements such as: create macro cents(x) as x / 100; A macro's name has no schema, and there are no templates.");
        }
        String name = rest.get(1).name();
        if (parser.builtInFunctions().contains(name)) {
            throw place.error("DuckDB has a function " + name + " of its own. Give the macro another name.");
        }
        SqlText definition = new SqlText(
                text.inPlace(rest.get(1).start(), rest.get(rest.size() - 1).end()));
        Macro other = macros.put(name, new Macro(name, place, definition, Set.of(), true));
        if (other != null) {
            throw place.error("the macro %s is also defined in %s. Rename one.".formatted(name, other.place()));
        }
    }

    private Macro analysed(Macro macro) {
        QueryReader queries = new QueryReader(parser, new Globals(Map.of(), macros));
        Set<TableName> tables = new TreeSet<>();
        for (SqlText body : bodies(macro)) {
            QueryOutline.Select outline =
                    queries.parse(body, macro.place()::atLine, "End each macro with a semicolon.");
            tables.addAll(QueryReader.references(outline, macro.place()::atLine).keySet());
        }
        return new Macro(
                macro.name(),
                macro.place(),
                macro.definition(),
                tables,
                !macro.definition().hasAny(BEYOND_A_VALUE));
    }

    /** Returns each of a macro's bodies as a query. It has several if it takes different numbers of arguments. */
    private static List<SqlText> bodies(Macro macro) {
        SqlText text = macro.definition();
        List<SqlText.Token> tokens = text.tokens();
        List<SqlText> bodies = new ArrayList<>();
        for (int open = 1; open < tokens.size(); ) {
            int as = after(tokens, open);
            if (as + 1 >= tokens.size() || !tokens.get(as).is("as")) {
                throw macro.place()
                        .error("write a macro as NAME(PARAMETERS) as EXPRESSION, or NAME(PARAMETERS) as table SELECT.");
            }
            boolean isTable = tokens.get(as + 1).is("table");
            int end = as + 1;
            while (end < tokens.size() && !beginsAnother(tokens, end, isTable)) {
                end = after(tokens, end);
            }
            String body = text.inPlace(
                    tokens.get(isTable ? as + 1 : as).end(), tokens.get(end - 1).end());
            bodies.add(new SqlText(isTable ? body : "SELECT (" + body + ")"));
            open = end + 1;
        }
        return bodies;
    }

    private static boolean beginsAnother(List<SqlText.Token> tokens, int at, boolean isTable) {
        if (!tokens.get(at).is(",")
                || at + 1 == tokens.size()
                || !tokens.get(at + 1).is("(")) {
            return false;
        }
        int as = after(tokens, at + 1);
        return as + 1 < tokens.size()
                && tokens.get(as).is("as")
                && (!isTable || tokens.get(as + 1).is("table"));
    }

    /** Returns the position after a token, or after the bracket that closes it. */
    private static int after(List<SqlText.Token> tokens, int at) {
        int depth = 0;
        int next = at;
        do {
            SqlText.Token token = tokens.get(next++);
            depth += token.is("(") ? 1 : token.is(")") ? -1 : 0;
        } while (depth > 0 && next < tokens.size());
        return next;
    }
}
