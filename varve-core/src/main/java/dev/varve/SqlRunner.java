package dev.varve;

import dev.varve.catalog.Lakehouse;
import dev.varve.catalog.Workspace;
import dev.varve.dml.Statement;
import dev.varve.engine.EmbeddedSession;
import dev.varve.engine.duckdb.ConfinedSession;
import dev.varve.error.UserError;
import dev.varve.inspect.QueryTables;
import dev.varve.sql.Relation;
import dev.varve.sql.Sql;
import dev.varve.sql.SqlText;
import dev.varve.table.TableSnapshot;
import dev.varve.table.Tags;
import dev.varve.text.Words;
import java.util.List;
import java.util.Optional;

/** One call of {@link Varve#sql}. */
record SqlRunner(Lakehouse lakehouse, SqlRequest request, Progress progress) {
    QueryResult run() {
        SqlText text = request.text();
        if (text.tokens().isEmpty()) {
            throw new UserError("There is no query.");
        }
        if (request.confinement().isPresent()) {
            ConfinedSession confined = lakehouse
                    .services()
                    .confine(lakehouse.project().zone(), request.confinement().get());
            return QueryResult.owning(
                    confined.session(),
                    session -> new QueryResult(
                            session, tables(lakehouse.query(), session).with(text, confined::prepare)));
        }
        Optional<Statement> statement = Statement.parse(text);
        return QueryResult.owning(
                lakehouse.services().embedded().open(lakehouse.project().zone()),
                session -> new QueryResult(
                        session,
                        statement.isPresent()
                                ? change(statement.get(), session)
                                : tables(lakehouse.query(), session).with(text, session::prepareForDisplay)));
    }

    private QueryTables tables(Workspace lake, EmbeddedSession session) {
        Workspace workspace = lake.at(request.moments());
        return new QueryTables(
                workspace, session, request.slice(), workspace.timeTravel(request.moments())::of, progress::warning);
    }

    private void warnOfTags(TableSnapshot dropped) {
        List<String> tags = new Tags(lakehouse.lake())
                .all().stream()
                        .filter(tag -> tag.versionOf(dropped).isPresent())
                        .map(Tags.Tag::name)
                        .toList();
        if (!tags.isEmpty() && lakehouse.environment().isEmpty()) {
            progress.warning("%s is kept aside for these tags, and goes when they are deleted: %s."
                    .formatted(dropped.name(), Words.list(tags)));
        }
    }

    private Relation change(Statement statement, EmbeddedSession session) {
        return lakehouse.write(progress::waiting, writer -> {
            Workspace workspace = writer.workspace();
            TableSnapshot table = workspace.catalog().snapshot(statement.table());
            statement.check(workspace, table);
            if (statement.needsTable()) {
                workspace.stored(statement.table());
            }
            Statement.Effect effect = tables(workspace, session)
                    .with(
                            request.text(),
                            bound -> Statement.parse(new SqlText(bound))
                                    .orElseThrow()
                                    .run(writer, workspace.context(session, writer.scratch()), table));
            if (!workspace.catalog().snapshot(table.name()).exists()) {
                warnOfTags(table);
            }
            return session.prepare(
                    "SELECT %s AS operation, %s AS \"table\", %s::BIGINT AS version, %s::BIGINT AS \"rows\""
                            .formatted(
                                    Sql.text(effect.operation()),
                                    Sql.text(effect.table().toString()),
                                    effect.version(),
                                    effect.rows()));
        });
    }
}
