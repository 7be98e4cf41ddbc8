package dev.varve.project.model;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.varve.shared.receipt.Recipe;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.sql.SqlDialect;
import dev.varve.shared.sql.SqlText;
import dev.varve.shared.text.Json;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Gives a stored recipe the new name of a table. Where it then says what today's recipe says, it takes today's very words, and so gets today's hash. */
public record RenamedRecipe(TableName from, TableName to) {
    private static final List<String> OF_A_TABLE = List.of("input ", "read ", "view ");

    public static boolean reads(Recipe recipe, TableName table) {
        return OF_A_TABLE.stream().anyMatch(label -> recipe.parts().containsKey(label + table));
    }

    /** @param own whether it is the renamed table's own recipe, whose checks and query may name it too */
    public Recipe of(Recipe stored, boolean own, Optional<Recipe> today) {
        if (!own && !reads(stored, from)) {
            return stored;
        }
        SqlDialect dialect = stored.dialect();
        Map<String, String> parts = new HashMap<>();
        stored.parts().forEach((label, text) -> {
            String now = OF_A_TABLE.stream()
                    .filter(kind -> label.equals(kind + from))
                    .map(kind -> kind + to)
                    .findFirst()
                    .orElse(label);
            String renamed = label.equals("follows")
                    ? name(text)
                    : label.matches("query|expect|history|(view|macro) .*") ? sql(text, dialect) : text;
            parts.put(
                    now,
                    today.map(recipe -> recipe.parts().get(now))
                            .filter(current ->
                                    canonical(sql(current, dialect), dialect).equals(canonical(renamed, dialect)))
                            .orElse(renamed));
        });
        Recipe renamed = Recipe.of(parts, details(stored.details().deepCopy(), dialect));
        return renamed.hash().equals(stored.hash())
                ? stored
                : today.filter(recipe -> recipe.hash().equals(renamed.hash())).orElse(renamed);
    }

    private String name(String table) {
        return table.equals(from.toString()) ? to.toString() : table;
    }

    private ObjectNode details(ObjectNode details, SqlDialect dialect) {
        details.path("inputs")
                .forEach(input -> ((ObjectNode) input)
                        .put("table", name(input.path("table").asText())));
        details.path("expect")
                .forEach(check -> ((ObjectNode) check)
                        .put("check", sql(check.path("check").asText(), dialect)));
        for (String field : List.of("views", "onlyChecked")) {
            if (details.has(field)) {
                Json.list(details.path(field), table -> name(table.asText())).forEach(details.putArray(field)::add);
            }
        }
        if (details.path(Recipe.USES) instanceof ObjectNode uses && uses.has(from.toString())) {
            uses.set(to.toString(), uses.remove(from.toString()));
        }
        return details;
    }

    /** A check without a name is called by its text, which the recipe has in quotes before the condition. Only quarantined rows depend on that. */
    private String canonical(String text, SqlDialect dialect) {
        boolean ofChecks = text.startsWith("\"") && !text.contains(") else quarantine");
        return new SqlText(text, dialect)
                .tokens().stream()
                        .map(SqlText.Token::text)
                        .map(token -> ofChecks && token.startsWith("\"") && text.contains(token + " (")
                                ? token.replaceAll("\\b" + Pattern.quote(from.toString()) + "\\b", to.toString())
                                : token)
                        .collect(joining(" "));
    }

    /** Spells each mention of either name as the new one, in the same way. */
    private String sql(String text, SqlDialect dialect) {
        List<SqlText.Token> tokens = new SqlText(text, dialect).tokens();
        NavigableMap<Integer, Integer> mentions = new TreeMap<>();
        Set<Integer> within = new HashSet<>();
        for (int i = 0; i < tokens.size(); i++) {
            int length = Math.max(mention(tokens, i, from), mention(tokens, i, to));
            if (length > 0 && !within.contains(i)) {
                mentions.put(i, i + length);
                IntStream.range(i, i + length).forEach(within::add);
            }
        }
        // The old name may go on as an alias, and before its columns. It can be replaced there only if neither name has
        // any other meaning.
        Map<Integer, Integer> aliased = new HashMap<>();
        mentions.forEach((start, end) -> {
            int alias = is(tokens, end, "as") ? end + 1 : end;
            if (is(tokens, alias, from.table())) {
                aliased.put(start, alias + 1);
                within.add(alias);
            }
        });
        List<Integer> others = IntStream.range(0, tokens.size())
                .filter(i -> !within.contains(i)
                        && !is(tokens, i - 1, ".")
                        && (is(tokens, i, from.table()) || is(tokens, i, to.table())))
                .boxed()
                .toList();
        NavigableMap<Integer, Integer> replaced = new TreeMap<>(mentions);
        if (others.stream().allMatch(i -> is(tokens, i + 1, ".") && !is(tokens, i, to.schema()))
                && others.stream().map(i -> tokens.get(i).name()).distinct().count() <= 1) {
            replaced.putAll(aliased);
            others.forEach(i -> replaced.put(i, i + 1));
        }
        StringBuilder sql = new StringBuilder(text);
        replaced.descendingMap()
                .forEach((start, end) -> sql.replace(
                        tokens.get(start).start(),
                        tokens.get(end - 1).end(),
                        mentions.containsKey(start) ? to.toString() : to.table()));
        return sql.toString();
    }

    /** Returns how many tokens from this position on name the table, or 0. */
    private static int mention(List<SqlText.Token> tokens, int at, TableName table) {
        if (is(tokens, at - 1, ".")) {
            return 0;
        }
        if (table.schema().equals(TableName.DEFAULT_SCHEMA)) {
            return is(tokens, at, table.table())
                            && !is(tokens, at + 1, ".")
                            && (is(tokens, at - 1, "from") || is(tokens, at - 1, "join"))
                    ? 1
                    : 0;
        }
        return is(tokens, at, table.schema()) && is(tokens, at + 1, ".") && is(tokens, at + 2, table.table()) ? 3 : 0;
    }

    private static boolean is(List<SqlText.Token> tokens, int at, String name) {
        return at >= 0
                && at < tokens.size()
                && tokens.get(at).type() != SqlText.TokenType.STRING
                && tokens.get(at).type() != SqlText.TokenType.PARAMETER
                && tokens.get(at).name().equals(name);
    }
}
