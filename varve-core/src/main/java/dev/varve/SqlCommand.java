package dev.varve;

import dev.varve.engine.EmbeddedSession;
import dev.varve.engine.duckdb.Confinement;
import dev.varve.inspect.Catalog;
import dev.varve.maintain.Statement;
import dev.varve.maintain.Workbench;
import dev.varve.run.Workspace;
import dev.varve.table.TableSnapshot;
import dev.varve.table.Tags;
import dev.varve.value.Mistake;
import dev.varve.value.Relation;
import dev.varve.value.Sql;
import dev.varve.value.SqlText;
import dev.varve.value.Words;
import java.util.List;
import java.util.Optional;

/** One call of {@link Varve#sql}. */
record SqlCommand(Workspace workspace, SqlRequest request, Progress progress) {
    QueryResult run() {
        SqlText text = request.text();
        if (text.tokens().isEmpty()) {
            throw new Mistake("There is no query.");
        }
        if (request.confinement().isPresent()) {
            Confinement confinement = workspace
                    .services()
                    .confine(workspace.zone(), request.confinement().get());
            return QueryResult.owning(
                    confinement.session(),
                    session -> new QueryResult(session, catalog(session).with(text, confinement::prepare)));
        }
        Optional<Statement> statement = Statement.parse(text);
        return QueryResult.owning(
                workspace.session(),
                session -> new QueryResult(
                        session,
                        statement.isPresent()
                                ? change(statement.get(), session)
                                : catalog(session).with(text, session::prepareForDisplay)));
    }

    private Catalog catalog(EmbeddedSession session) {
        return new Catalog(
                workspace, session, request.slice(), workspace.moments(request.moments())::of, progress::warning);
    }

    private void warnOfTags(TableSnapshot dropped) {
        List<String> tags = new Tags(workspace.storage())
                .all().stream()
                        .filter(tag -> tag.versionOf(dropped).isPresent())
                        .map(Tags.Tag::name)
                        .toList();
        if (!tags.isEmpty()) {
            progress.warning("%s is gone from these tags too: %s.".formatted(dropped.name(), Words.list(tags)));
        }
    }

    private Relation change(Statement statement, EmbeddedSession session) {
        return workspace.writing(progress::waiting, progress::warning, scratch -> {
            TableSnapshot table = workspace.lake().snapshot(statement.table());
            statement.check(workspace.project(), table);
            if (statement.needsTable()) {
                workspace.stored(statement.table());
            }
            Statement.Effect effect = catalog(session)
                    .with(
                            request.text(),
                            bound -> Statement.parse(new SqlText(bound))
                                    .orElseThrow()
                                    .run(new Workbench(workspace.lake(), session, scratch), table));
            if (!workspace.lake().snapshot(table.name()).exists()) {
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
