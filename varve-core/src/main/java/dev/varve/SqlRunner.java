package dev.varve;

import dev.varve.command.dml.Statement;
import dev.varve.command.query.Explain;
import dev.varve.command.query.Listings;
import dev.varve.command.query.QueriedLake;
import dev.varve.command.query.QueryTables;
import dev.varve.command.query.QueryWatch;
import dev.varve.command.query.ReaderQuery;
import dev.varve.lake.engine.EmbeddedSession;
import dev.varve.lake.engine.duckdb.ConfinedSession;
import dev.varve.lake.table.TableSnapshot;
import dev.varve.lake.table.Tags;
import dev.varve.lake.workspace.Lakehouse;
import dev.varve.lake.workspace.Workspace;
import dev.varve.project.Grants;
import dev.varve.shared.error.Failure;
import dev.varve.shared.error.SqlState;
import dev.varve.shared.error.UserError;
import dev.varve.shared.sql.Relation;
import dev.varve.shared.sql.Sql;
import dev.varve.shared.sql.SqlText;
import dev.varve.shared.text.Words;
import java.time.ZoneId;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;

/** One call of {@link Varve#sql}. */
record SqlRunner(Lakehouse lakehouse, SqlRequest request, Progress progress) {
    QueryResult run() {
        SqlText text = Listings.asQuery(request.text());
        if (text.tokens().isEmpty()) {
            throw new UserError("There is no query.");
        }
        Optional<Explain> explain = Explain.of(text);
        SqlText query = explain.map(Explain::query).orElse(text);
        Optional<Statement> statement = request.confinement().isPresent() ? Optional.empty() : Statement.parse(query);
        if (statement.isEmpty()) {
            return request.grants()
                    .map(grants -> forReader(query, explain, grants))
                    .orElseGet(() -> forOwner(query, explain));
        }
        if (explain.isPresent()) {
            throw new UserError("Only a query can be explained. Nothing was changed.");
        }
        return QueryResult.owning(
                lakehouse.services().embedded().open(lakehouse.project().zone()),
                session -> new QueryResult(session, change(statement.get(), session)));
    }

    private QueryResult forOwner(SqlText query, Optional<Explain> explain) {
        QueriedLake lake = ownersLake(lakehouse.query());
        ZoneId zone = lake.workspace().zone();
        Optional<ConfinedSession> confined =
                request.confinement().map(time -> lakehouse.services().confine(zone, time, false));
        EmbeddedSession session = confined.map(ConfinedSession::session)
                .orElseGet(() -> lakehouse.services().embedded().open(zone));
        session.keepZonelessTimes();
        return answer(
                session,
                explain,
                problem -> problem,
                () -> tables(lake, session)
                        .with(
                                query,
                                select -> confined.map(guarded -> guarded.prepare(select))
                                        .orElseGet(() -> session.prepareForDisplay(select))));
    }

    /** A reader's days are always those of today's time zone, which its client has been told. */
    private QueryResult forReader(SqlText query, Optional<Explain> explain, Grants grants) {
        ConfinedSession confined = lakehouse
                .services()
                .confine(lakehouse.project().zone(), request.confinement().orElseThrow(), true);
        return answer(
                confined.session(),
                explain,
                problem -> ReaderQuery.reword(problem, confined),
                () -> reader(confined, grants).prepare(query, explain, request.dialect()));
    }

    private QueryResult answer(
            EmbeddedSession session,
            Optional<Explain> explain,
            UnaryOperator<RuntimeException> reword,
            Supplier<Relation> prepare) {
        QueryWatch watch = new QueryWatch(session, request.cancel(), reword);
        try {
            Relation rows = watch.over(prepare);
            return new QueryResult(
                    session,
                    explain.isEmpty() ? rows : watch.over(() -> explain.get().plan(rows, session)),
                    watch,
                    () -> {});
        } catch (RuntimeException | Error e) {
            watch.close();
            session.close();
            throw e;
        }
    }

    private QueriedLake ownersLake(Workspace workspace) {
        QueriedLake lake = new QueriedLake(workspace, request.moments(), Grants.ALL);
        lake.named().forEach(lake.workspace().tables()::stored);
        return lake;
    }

    private QueryTables tables(QueriedLake lake, EmbeddedSession session) {
        return new QueryTables(
                lake,
                session,
                request.slice().map(lake.workspace().project().calendar()::own),
                (table, text) -> progress.warning(text));
    }

    private ReaderQuery reader(ConfinedSession confined, Grants grants) {
        Workspace workspace = lakehouse.query();
        QueriedLake lake;
        try {
            lake = new QueriedLake(workspace, request.moments(), grants);
            // A version of a table that is not granted would tell of that table, also through a view.
            if (!lake.named().stream()
                    .allMatch(table -> grants.cover(table)
                            && lake.workspace().catalog().snapshot(table).exists())) {
                throw new UserError("TABLE=VERSION must name a stored table that you may read.");
            }
        } catch (UserError e) {
            throw new UserError(SqlState.INVALID_PARAMETER_VALUE, Failure.messageOf(e));
        }
        QueryTables tables = new QueryTables(
                lake,
                confined.session(),
                request.slice().map(lake.workspace().project().calendar()::own),
                (table, text) -> progress.warning(ReaderQuery.fallback(grants, table)));
        return new ReaderQuery(lake.workspace(), confined, grants, request.searchPath(), tables);
    }

    private void warnOfTags(Workspace workspace, TableSnapshot dropped) {
        List<String> tags = workspace.tags().all().stream()
                .filter(tag -> tag.versionOf(dropped).isPresent())
                .map(Tags.Tag::name)
                .toList();
        if (!tags.isEmpty() && workspace.catalog().isProduction()) {
            progress.warning("%s is kept aside for these tags, and goes when they are deleted: %s."
                    .formatted(dropped.name(), Words.list(tags)));
        }
    }

    private Relation change(Statement statement, EmbeddedSession session) {
        return lakehouse.write(statement.table(), new ProgressAdapter(progress), writer -> {
            Workspace workspace = writer.workspace();
            TableSnapshot table = workspace.catalog().snapshot(statement.table());
            statement.check(workspace, table);
            if (statement.needsTable()) {
                workspace.tables().stored(statement.table());
            }
            Statement.Effect effect = tables(ownersLake(workspace), session)
                    .with(
                            request.text(),
                            bound -> Statement.parse(new SqlText(bound))
                                    .orElseThrow()
                                    .run(writer, workspace.engines().context(session, writer.scratch()), table));
            if (!workspace.catalog().snapshot(table.name()).exists()) {
                warnOfTags(workspace, table);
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
