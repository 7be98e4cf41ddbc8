package dev.varve.lake.workspace;

import dev.varve.lake.catalog.Catalog;
import dev.varve.lake.cluster.SplitSession;
import dev.varve.lake.engine.EmbeddedSession;
import dev.varve.lake.engine.EngineSession;
import dev.varve.lake.python.Python;
import dev.varve.lake.storage.Scratch;
import dev.varve.project.Project;
import dev.varve.project.Source;
import dev.varve.project.TableDefinition;
import dev.varve.shared.sql.SqlDialect;
import java.time.ZoneId;
import java.util.function.Function;

/** Opens sessions on the engine that a piece of work needs. */
public record Engines(Project project, Catalog catalog, Services services) {
    public EmbeddedSession session() {
        return services.embedded().open(project.zone());
    }

    public EngineSession session(SqlDialect dialect, ZoneId zone) {
        return services.engine(dialect, project).open(zone);
    }

    public QueryContext context(EngineSession session, Scratch scratch) {
        return new QueryContext(catalog, session, scratch, services.clock(), python());
    }

    public Python python() {
        return services.workers().of(project.python());
    }

    /** Runs a task with a DuckDB session of its own. */
    public <T> T work(Scratch scratch, Function<QueryContext, T> task) {
        return work(SqlDialect.DUCKDB, scratch, task);
    }

    public <T> T work(SqlDialect dialect, Scratch scratch, Function<QueryContext, T> task) {
        try (EngineSession session = session(dialect, project.zone())) {
            return task.apply(context(session, scratch));
        }
    }

    /** Runs a task on the engine that makes a table's rows. */
    public <T> T work(TableDefinition table, Scratch scratch, Function<QueryContext, T> task) {
        if (!(table instanceof Source source && source.loadsOnSpark())) {
            return work(table.dialect(), scratch, task);
        }
        try (EngineSession session = new SplitSession(services.cluster(project), session())) {
            return task.apply(context(session, scratch));
        }
    }
}
