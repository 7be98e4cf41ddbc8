package dev.varve.command.query;

import static java.util.stream.Collectors.joining;

import dev.varve.lake.engine.EngineSession;
import dev.varve.shared.error.SqlState;
import dev.varve.shared.error.UserError;
import dev.varve.shared.schema.Column;
import dev.varve.shared.schema.Scalar;
import dev.varve.shared.schema.Schema;
import dev.varve.shared.sql.Relation;
import dev.varve.shared.sql.Sql;
import dev.varve.shared.sql.SqlText;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * An {@code EXPLAIN} before a query.
 *
 * @param analyze whether the query runs, so that the plan has its real rows and times
 */
public record Explain(SqlText query, boolean analyze) {
    public static Optional<Explain> of(SqlText statement) {
        if (!statement.has(0, "explain")) {
            return Optional.empty();
        }
        boolean analyze = statement.has(1, "analyze") || statement.has(1, "analyse");
        SqlText query = statement.from(analyze ? 2 : 1);
        if (query.tokens().isEmpty()
                || Stream.of("analyze", "format", "verbose", "costs").anyMatch(option -> query.has(0, "(", option))) {
            throw new UserError(
                    SqlState.FEATURE_NOT_SUPPORTED,
                    "Write EXPLAIN or EXPLAIN ANALYZE, and then a query. It takes no options.");
        }
        return Optional.of(new Explain(query, analyze));
    }

    /** Returns the plan of the prepared query, with a row for each line. */
    public Relation plan(Relation prepared, EngineSession session) {
        String plan = session.query((analyze ? "EXPLAIN ANALYZE " : "EXPLAIN ") + prepared.select()).stream()
                .map(row -> row.text(1).stripTrailing())
                .collect(joining("\n"));
        return new Relation(
                "SELECT unnest(string_split(%s, chr(10))) AS plan".formatted(Sql.text(plan)),
                Schema.of(new Column("plan", Scalar.STRING)));
    }
}
