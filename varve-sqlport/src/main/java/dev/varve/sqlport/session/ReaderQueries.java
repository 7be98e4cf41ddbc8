package dev.varve.sqlport.session;

import dev.varve.Progress;
import dev.varve.ProjectInfo;
import dev.varve.SqlRequest;
import dev.varve.Varve;
import dev.varve.shared.error.SqlState;
import dev.varve.shared.error.UserError;
import dev.varve.shared.sql.SqlText;
import dev.varve.sqlport.dialect.PortQuery;
import dev.varve.sqlport.types.Parameter;
import dev.varve.sqlport.wire.Connection;
import dev.varve.sqlport.wire.Replies;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;

/** Opens one connection's queries as its reader, and holds their turn at the engine. Only {@link #cancel} may be called from another thread. */
final class ReaderQueries {
    private static final long LOOK_EVERY_MILLISECONDS = 50;

    private final Host host;
    private final ProjectInfo.Reader login;
    private final Settings settings;
    private final Connection connection;
    private volatile boolean cancelled;

    ReaderQueries(Host host, ProjectInfo.Reader login, Settings settings, Connection connection) {
        this.host = host;
        this.login = login;
        this.settings = settings;
        this.connection = connection;
    }

    Host host() {
        return host;
    }

    void cancel() {
        cancelled = true;
    }

    /** A request to cancel that comes while nothing runs has no effect. */
    void forgetCancel() {
        cancelled = false;
    }

    boolean isCancelled() {
        return cancelled || !connection.isOpen();
    }

    /** Binds a query against the lake as it is now, with the grants that the project gives now. The caller must close it. */
    OpenResult open(SqlText statement, List<Parameter> parameters) {
        PortQuery query = new PortQuery(parameters, settings);
        Host.Project project = host.project();
        List<String> tables = reader(project).tables();
        Stopwatch watch = new Stopwatch(this, settings.timeLimit(host.limits().queryTime()));
        SqlRequest request = settings.applyTo(query.request(statement))
                .confined(host.limits().resultTime().plus(host.limits().queryTime()))
                .granting(tables, settings.searchPath())
                .cancelledWhen(watch::wantsToStop);
        Varve varve = project.varve().reportingTo(new Progress() {
            @Override
            public void warning(String text) {
                connection.replies().problem(Replies.Severity.WARNING, SqlState.WARNING, text);
            }
        });
        return new OpenResult(watch.over(() -> varve.sql(request)), query, watch, project.zone(), connection);
    }

    /** Ends the connection of a reader who has been removed, or has another password. */
    void requireReader() {
        reader(host.project());
    }

    private ProjectInfo.Reader reader(Host.Project project) {
        Optional<ProjectInfo.Reader> reader =
                project.reader(login.name()).filter(now -> now.password().equals(login.password()));
        if (reader.isEmpty()) {
            throw new UserError(
                    SqlState.INVALID_AUTHORIZATION_SPECIFICATION,
                    "The reader " + login.name() + " has been removed, or has a new password.");
        }
        return reader.get();
    }

    void takeTurn() {
        long end = System.nanoTime() + host.limits().queryTime().toNanos();
        try {
            while (!isCancelled() && System.nanoTime() - end < 0) {
                if (host.turns().tryAcquire(LOOK_EVERY_MILLISECONDS, TimeUnit.MILLISECONDS)) {
                    return;
                }
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        throw isCancelled()
                ? new UserError(SqlState.QUERY_CANCELED, "The query was cancelled.")
                : new UserError(
                        SqlState.CONFIGURATION_LIMIT_EXCEEDED,
                        "The server is busy with other queries. Try again later.");
    }

    void endTurn() {
        host.turns().release();
    }
}
