package dev.varve.lake.engine.duckdb;

import static java.util.stream.Collectors.toSet;

import dev.varve.lake.engine.EmbeddedSession;
import dev.varve.lake.engine.Engine;
import dev.varve.lake.engine.EngineSession;
import dev.varve.lake.storage.Scratch;
import dev.varve.shared.error.Failure;
import dev.varve.shared.sql.ColumnBound;
import dev.varve.shared.sql.QueryOutline;
import dev.varve.shared.sql.Sql;
import dev.varve.shared.sql.SqlDialect;
import dev.varve.shared.sql.SqlParser;
import dev.varve.shared.sql.SqlText;
import java.sql.SQLException;
import java.time.ZoneId;
import java.util.List;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import org.duckdb.DuckDBConnection;
import org.duckdb.DuckDBDriver;
import org.jspecify.annotations.Nullable;

/** DuckDB, started when it is first needed. */
public final class DuckDbEngine implements Engine, SqlParser {
    private EngineLimits limits;
    private final boolean onOneCore;
    private final AtomicLong sessions = new AtomicLong();
    private volatile CompletableFuture<Void> starting = CompletableFuture.completedFuture(null);
    private @Nullable Database database;
    private Set<String> builtInFunctions = Set.of();
    private Set<String> rowFunctions = Set.of();

    private record Database(DuckDBConnection connection, ThreadBalancer threads, Scratch spill) {}

    public DuckDbEngine(EngineLimits limits) {
        this(limits, false);
    }

    private DuckDbEngine(EngineLimits limits, boolean onOneCore) {
        this.limits = limits;
        this.onOneCore = onOneCore;
    }

    /** Creates the engine of a task on a cluster, which has one core to itself. */
    public static DuckDbEngine onOneCore(EngineLimits limits) {
        return new DuckDbEngine(limits, true);
    }

    /** Holds the database to other limits from now on. What it has taken beyond them spills. */
    public synchronized void limit(EngineLimits others) {
        limits = others;
        if (database != null) {
            try (JdbcConnection connection = connect()) {
                connection.execute(
                        "SET memory_limit = " + Sql.text(others.memory().get()));
            }
        }
    }

    boolean isOnOneCore() {
        return onOneCore;
    }

    @Override
    public synchronized Set<String> builtInFunctions() {
        if (builtInFunctions.isEmpty()) {
            try (EngineSession session = open(ZoneId.of("UTC"))) {
                builtInFunctions =
                        session
                                .query("SELECT DISTINCT lower(function_name) FROM duckdb_functions() WHERE internal")
                                .stream()
                                .map(row -> row.text(0))
                                .collect(toSet());
            }
        }
        return builtInFunctions;
    }

    /** Returns the built-in functions that are sure to be no aggregates. Most macros are not among them, since one may hide an aggregate. */
    synchronized Set<String> rowFunctions() {
        if (rowFunctions.isEmpty()) {
            try (EngineSession session = open(ZoneId.of("UTC"))) {
                rowFunctions =
                        session.query("""
                SELECT lower(function_name) FROM duckdb_functions() WHERE internal GROUP BY 1
                HAVING bool_and(function_type = 'scalar') OR lower(function_name) IN ('unnest', 'nullif', 'date_add', 'split_part')""").stream().map(row -> row.text(0)).collect(toSet());
            }
        }
        return rowFunctions;
    }

    /** Returns whether the query has a PIVOT whose columns only its rows can tell. */
    public static boolean pivotsOnRows(SqlText query) {
        return query.dialect() == SqlDialect.DUCKDB && !StaticPivots.of(query).equals(query.text());
    }

    @Override
    public QueryOutline outline(SqlText query) {
        try (JdbcConnection connection = connect()) {
            return new QueryParser(query).outline(connection);
        }
    }

    /** Conditions that rows must meet to matter to a query. It need not find all, or any. */
    public List<ColumnBound> bounds(SqlText query) {
        try (JdbcConnection connection = connect()) {
            return BoundFinder.in(new QueryParser(query).parse(connection));
        }
    }

    @Override
    public EmbeddedSession open(ZoneId zone) {
        return new DuckDbSession(this, "varve$" + sessions.incrementAndGet(), zone, () -> {});
    }

    /** Starts on another thread, for a caller that has other work to do first. If that fails, whoever needs the engine hears why. */
    public void startSoon() {
        starting = CompletableFuture.runAsync(() -> connect().close(), task -> new Thread(task, "duckdb-start").start())
                .exceptionally(failure -> null);
    }

    synchronized JdbcConnection connect() {
        try {
            if (database == null) {
                database = start();
            }
            return new JdbcConnection(database.connection.duplicate(), Optional.of(database.threads));
        } catch (SQLException e) {
            throw new Failure("Cannot start DuckDB: " + e.getMessage(), e);
        }
    }

    private Database start() throws SQLException {
        Scratch spill = limits.spillsInto().map(Scratch::temporaryIn).orElseGet(Scratch::temporary);
        Properties settings = new Properties();
        settings.setProperty("autoinstall_known_extensions", "false");
        settings.setProperty("autoload_known_extensions", "false");
        settings.setProperty("temp_directory", spill.newFile("spill").toString());
        // Files are read once or twice, and a landing file may change under the same name.
        settings.setProperty("enable_external_file_cache", "false");
        // An internal error of one statement would otherwise fail all later ones. The database stores nothing that it
        // could leave damaged.
        settings.setProperty("disable_database_invalidation", "true");
        settings.setProperty(DuckDBDriver.JDBC_STREAM_RESULTS, "true");
        settings.setProperty("memory_limit", limits.memory().get());
        if (onOneCore) {
            settings.setProperty("threads", "1");
        }
        try {
            DuckDBConnection connection = (DuckDBConnection) new DuckDBDriver().connect("jdbc:duckdb:", settings);
            return new Database(connection, new ThreadBalancer(connection.duplicate()), spill);
        } catch (SQLException e) {
            spill.close();
            throw e;
        }
    }

    @Override
    public void close() {
        starting.join();
        stop();
    }

    private synchronized void stop() {
        Database open = database;
        database = null;
        if (open != null) {
            open.threads.close();
            new JdbcConnection(open.connection, Optional.empty()).close();
            open.spill.close();
        }
    }
}
