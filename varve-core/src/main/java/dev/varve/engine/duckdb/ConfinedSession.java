package dev.varve.engine.duckdb;

import dev.varve.engine.EmbeddedSession;
import dev.varve.error.UserError;
import dev.varve.sql.QueryOutline;
import dev.varve.sql.Relation;
import dev.varve.sql.SqlText;
import java.time.Duration;
import java.time.ZoneId;
import java.util.Optional;

/** A session in a database of its own, for a query from someone who may read the lake and nothing else. Whatever it does to that database ends with it. */
public final class ConfinedSession {
    private final DuckDbEngine engine;
    private final DuckDbSession session;
    private final Duration time;

    public ConfinedSession(String memoryLimit, ZoneId zone, Duration time) {
        this.engine = new DuckDbEngine(Optional.of(memoryLimit));
        this.session = new DuckDbSession(engine, "varve", zone, engine::close);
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
}
