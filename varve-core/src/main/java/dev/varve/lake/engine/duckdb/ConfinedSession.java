package dev.varve.lake.engine.duckdb;

import com.fasterxml.jackson.databind.JsonNode;
import dev.varve.lake.engine.EmbeddedSession;
import dev.varve.shared.error.SqlState;
import dev.varve.shared.error.UserError;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.sql.QueryOutline;
import dev.varve.shared.sql.Relation;
import dev.varve.shared.sql.SqlText;
import java.time.Duration;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** A session in a database of its own, for a query from someone who may read the lake and nothing else. Whatever it does to that database ends with it. */
public final class ConfinedSession {
    /** The name of the catalog in which the query runs. */
    public static final String CATALOG = "varve";

    private final DuckDbEngine engine;
    private final DuckDbSession session;
    private final String catalog;
    private final Duration time;

    /**
     * @param engine one that has not been used, and that the session closes
     * @param hidesTables whether the query can name only what {@link #expose} has shown it
     */
    public ConfinedSession(DuckDbEngine engine, ZoneId zone, Duration time, boolean hidesTables) {
        this.engine = engine;
        this.catalog = hidesTables ? CATALOG + "$" + UUID.randomUUID() : CATALOG;
        this.session = new DuckDbSession(engine, catalog, zone, engine::close);
        this.time = time;
    }

    /** Closing it closes the database. */
    public EmbeddedSession session() {
        return session;
    }

    /** Prepares the query, after restricting the database to the files of the tables defined so far. The parser's check of the query is a second guard. */
    public Relation prepare(String query) {
        QueryOutline outline = engine.outline(new SqlText(query));
        if (outline instanceof QueryOutline.Invalid invalid) {
            throw new UserError(
                    "Line %s: %s. Only one SELECT can run here.".formatted(invalid.line(), invalid.message()));
        }
        ((QueryOutline.Select) outline).outsideReads().stream().findFirst().ifPresent(read -> {
            throw new UserError(
                    read.name() + " reads something besides the project's tables, which cannot be done here.");
        });
        session.confine(time);
        return session.prepareForDisplay(query);
    }

    /** Returns what a query could reach, and refuses all but one SELECT. */
    public QueryReach reach(SqlText query) {
        try (JdbcConnection connection = engine.connect()) {
            return QueryReach.of(oneSelect(new QueryParser(query).staticTree(connection)));
        }
    }

    /** Returns the parse tree of one SELECT, with its empty lists and texts, and refuses anything else. */
    public JsonNode parse(SqlText query) {
        try (JdbcConnection connection = engine.connect()) {
            return oneSelect(new QueryParser(query).parse(connection, false)).at("/statements/0/node");
        }
    }

    private static JsonNode oneSelect(JsonNode tree) {
        String error = tree.path("error_message").asText();
        if (error.startsWith("Only SELECT")) {
            throw new UserError(SqlState.READ_ONLY_SQL_TRANSACTION, "A reader can only read. Give one SELECT.");
        }
        if (tree.path("statements").size() != 1) {
            throw new UserError(SqlState.SYNTAX_ERROR, error.isEmpty() ? "Give one SELECT." : error);
        }
        return tree;
    }

    public void set(String setting, String value) {
        session.set(setting, value);
    }

    /** Returns the name by which a query that is given to {@link #expose} reads a table that has been defined. */
    public String hidden(TableName table) {
        return session.fullName(table);
    }

    /**
     * Prepares a query whose {@link #reach} the caller has checked. Of all that has been defined, it sees only these.
     *
     * @param views a SELECT for each name, which has one or two parts
     */
    public Relation expose(Map<List<String>, String> views, String query) {
        session.enter(CATALOG);
        views.forEach(session::defineView);
        session.confine(time);
        return session.prepareForDisplay(query);
    }

    /** Returns whether a message names the hidden catalog, or a file. */
    public boolean revealsSomething(String message) {
        return message.contains(catalog) || session.isFileIn(message);
    }
}
