package dev.varve.sqlport.catalog;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.varve.shared.schema.Scalar;
import dev.varve.shared.sql.Sql;
import dev.varve.shared.sql.SqlText;
import dev.varve.shared.text.Words;
import dev.varve.sqlport.types.Parameters;
import dev.varve.sqlport.types.WireType;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The views and macros of {@code pg_catalog.sql}, and which of them one query uses. */
final class Definitions {
    private static final Map<String, SqlText> VIEWS = new LinkedHashMap<>();
    private static final Map<String, Macro> MACROS = new HashMap<>();

    private record Macro(List<String> parameters, SqlText body) {}

    static {
        try (InputStream script = requireNonNull(Definitions.class.getResourceAsStream("pg_catalog.sql"))) {
            SqlText.statements(new String(script.readAllBytes(), UTF_8)).forEach(Definitions::define);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private final Set<String> used = new HashSet<>();

    private static void define(SqlText statement) {
        List<SqlText.Token> tokens = statement.tokens();
        int as = IntStream.range(0, tokens.size())
                .filter(at -> statement.has(at, "as"))
                .findFirst()
                .orElseThrow();
        if (statement.has(1, "view")) {
            VIEWS.put(tokens.get(2).name(), statement.from(as + 1));
        } else {
            List<String> parameters = tokens.subList(3, as).stream()
                    .filter(token -> token.type() == SqlText.TokenType.WORD)
                    .map(SqlText.Token::name)
                    .toList();
            MACROS.put(tokens.get(2).name(), new Macro(parameters, statement.from(as + 1)));
        }
    }

    static boolean isMacro(String name) {
        return MACROS.containsKey(name);
    }

    boolean isUnused() {
        return used.isEmpty();
    }

    /** Returns the name by which the query reads a view. */
    String view(String name) {
        used.add(name);
        return cte(name);
    }

    /** Returns a macro's SQL for these arguments. One that is missing is null, and a surplus one is left out. */
    String call(String name, List<String> given) {
        Macro macro = requireNonNull(MACROS.get(name));
        used.add(name);
        Map<String, String> arguments = new HashMap<>();
        for (int i = 0; i < macro.parameters.size(); i++) {
            arguments.put(
                    macro.parameters.get(i),
                    Sql.group(i < given.size() && !given.get(i).isEmpty() ? given.get(i) : "NULL"));
        }
        return Sql.group(inDefinition(macro.body, arguments));
    }

    /** Returns the query after the views that it uses, with these literals. */
    SqlText around(String query, Map<String, String> session) {
        // Each view reads only those before it.
        List<String> names = new ArrayList<>(VIEWS.keySet());
        Collections.reverse(names);
        Deque<String> views = new ArrayDeque<>();
        for (String name : names) {
            if (used.contains(name)) {
                views.addFirst(cte(name) + " AS " + Sql.group(inDefinition(requireNonNull(VIEWS.get(name)), Map.of())));
            }
        }
        Map<String, String> literals = new HashMap<>(session);
        literals.put("pg_types", types());
        return Parameters.bind(
                new SqlText(views.isEmpty() ? query : "WITH " + String.join(", ", views) + " FROM " + Sql.group(query)),
                literals);
    }

    private static String types() {
        return Stream.of(WireType.values())
                .map(type -> "(%s, %s, %s, %s, '%s', %s, %s::VARCHAR[])"
                        .formatted(
                                type.oid(),
                                Sql.text(Words.of(type)),
                                type.arrayOid(),
                                type.size(),
                                type.category(),
                                Sql.text(type.sqlName()),
                                Stream.of(Scalar.values())
                                        .filter(scalar -> WireType.of(scalar) == type)
                                        .map(scalar -> Sql.text(Sql.type(scalar)))
                                        .toList()))
                .collect(joining(", ", "(VALUES ", ")"));
    }

    static boolean isView(SqlText.Token token) {
        return token.type() != SqlText.TokenType.STRING
                && token.name().startsWith("pg_")
                && VIEWS.containsKey(token.name());
    }

    /** A reader may not name anything that begins with {@code pg_}, since DuckDB has such views of its own. */
    private static String cte(String view) {
        return Sql.name(view.replace("pg_", "pg$"));
    }

    /** Returns the SQL of a view or a macro, which may name views but calls no macro. */
    private String inDefinition(SqlText definition, Map<String, String> arguments) {
        return definition
                .replacing(at -> {
                    SqlText.Token token = definition.tokens().get(at);
                    if (token.type() == SqlText.TokenType.WORD && isView(token)) {
                        return Optional.of(view(token.name()));
                    }
                    return token.type() == SqlText.TokenType.WORD
                            ? Optional.ofNullable(arguments.get(token.name()))
                            : Optional.empty();
                })
                .text();
    }
}
