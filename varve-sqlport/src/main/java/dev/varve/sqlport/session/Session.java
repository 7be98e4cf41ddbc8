package dev.varve.sqlport.session;

import dev.varve.VarveException;
import dev.varve.shared.error.SqlState;
import dev.varve.shared.error.UserError;
import dev.varve.shared.sql.SqlText;
import dev.varve.sqlport.wire.Connection;
import dev.varve.sqlport.wire.Formats;
import dev.varve.sqlport.wire.Frame;
import dev.varve.sqlport.wire.Message;
import dev.varve.sqlport.wire.MessageParser;
import dev.varve.sqlport.wire.Replies;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** Answers a reader's messages, in the simple and in the extended protocol. */
final class Session implements AutoCloseable {
    private static final Duration LOOK_AT_PORTALS = Duration.ofSeconds(1);

    private final Connection connection;
    private final Replies replies;
    private final Settings settings;
    private final ReaderQueries queries;
    private final Statements statements = new Statements();
    private final CommandRunner commands;

    /** After an error in the extended protocol, messages are passed over until the next Sync. */
    private boolean skipping;

    private boolean idle;

    Session(Connection connection, Settings settings, ReaderQueries queries) {
        this.connection = connection;
        this.replies = connection.replies();
        this.settings = settings;
        this.queries = queries;
        this.commands = new CommandRunner(replies, settings, queries, statements);
    }

    void run() {
        commands.checkTimeTravel();
        ready();
        while (true) {
            Optional<Frame> frame = connection.receive(LOOK_AT_PORTALS);
            statements.expireAfter(queries.host().limits().resultTime());
            if (frame.isPresent() && frame.get().type() == 'X') {
                return;
            }
            frame.ifPresent(this::answer);
        }
    }

    private void answer(Frame frame) {
        if (!MessageParser.isKnown(frame.type())) {
            throw new UserError(
                    SqlState.PROTOCOL_VIOLATION, "A message of the type " + frame.type() + " has no place here.");
        }
        if (idle) {
            idle = false;
            queries.forgetCancel();
        }
        skipping &= frame.type() != 'S';
        if (skipping) {
            return;
        }
        boolean ends = frame.type() == 'S' || frame.type() == 'Q';
        try {
            answer(MessageParser.parse(frame));
        } catch (Connection.Closed e) {
            throw e;
        } catch (RuntimeException | OutOfMemoryError | StackOverflowError e) {
            Problem problem = Problem.of(e, queries.host());
            if (problem.state() == SqlState.INVALID_AUTHORIZATION_SPECIFICATION) {
                throw e;
            }
            replies.problem(Replies.Severity.ERROR, problem.state(), problem.message());
            skipping = !ends;
        }
        if (ends) {
            ready();
        } else if (skipping || frame.type() == 'H' || replies.size() >= Connection.BATCH) {
            connection.flush();
        }
    }

    private void ready() {
        boolean inTransaction = commands.finish();
        settings.report(replies);
        replies.ready(inTransaction);
        connection.flush();
        idle = true;
        commands.idle();
    }

    private void answer(Message message) {
        if (message instanceof Message.Query query) {
            simple(query.text());
        } else if (message instanceof Message.Parse parse) {
            statements.add(parse.statement(), new Prepared(parse));
            replies.signal(Replies.Signal.PARSE_COMPLETE);
        } else if (message instanceof Message.Bind bind) {
            Prepared statement = statements.prepared(bind.statement());
            statements.add(
                    bind.portal(),
                    new Portal(
                            statement.text().text(),
                            statement.parameters(bind),
                            bind.resultFormats(),
                            Optional.of(statement),
                            false));
            replies.signal(Replies.Signal.BIND_COMPLETE);
        } else if (message instanceof Message.Describe describe) {
            (describe.target() == Message.Target.PORTAL
                            ? commands.describe(statements.portal(describe.name()))
                            : describe(statements.prepared(describe.name())))
                    .ifPresentOrElse(replies::rowDescription, () -> replies.signal(Replies.Signal.NO_DATA));
        } else if (message instanceof Message.Execute execute) {
            commands.execute(statements.portal(execute.portal()), execute.rows() > 0 ? execute.rows() : Long.MAX_VALUE);
        } else if (message instanceof Message.Close close) {
            if (close.target() == Message.Target.PORTAL) {
                statements.closePortal(close.name());
            } else {
                statements.deallocate(Optional.of(close.name()));
            }
            replies.signal(Replies.Signal.CLOSE_COMPLETE);
        }
    }

    private void simple(String text) {
        statements.deallocate(Optional.of(""));
        statements.closePortal("");
        List<SqlText> all = SqlText.statements(text);
        for (SqlText statement : all.isEmpty() ? List.of(new SqlText("")) : all) {
            try (Portal portal = new Portal(statement.text(), List.of(), Formats.TEXT, Optional.empty(), false)) {
                commands.describe(portal).ifPresent(replies::rowDescription);
                commands.execute(portal, Long.MAX_VALUE);
            }
            if (replies.size() >= Connection.BATCH) {
                connection.flush();
            }
        }
    }

    /** In DuckDB's dialect, a quoted text for a parameter binds as the real one will. Where the engine looks at its value, as at a format's, null is tried. */
    private Optional<List<Replies.Field>> describe(Prepared statement) {
        if (settings.followsPostgres() || !statement.hasParameters()) {
            return describe(statement, Optional.empty());
        }
        try {
            return describe(statement, Optional.of("0"));
        } catch (VarveException e) {
            return describe(statement, Optional.empty());
        }
    }

    private Optional<List<Replies.Field>> describe(Prepared statement, Optional<String> placeholder) {
        try (Portal portal = new Portal(
                statement.text().text(),
                statement.placeholders(placeholder),
                Formats.TEXT,
                Optional.of(statement),
                false)) {
            Optional<List<Replies.Field>> fields = commands.describe(portal);
            replies.parameterDescription(statement.describeParameters(portal.parameterTypes()));
            return fields;
        }
    }

    @Override
    public void close() {
        statements.close();
    }
}
