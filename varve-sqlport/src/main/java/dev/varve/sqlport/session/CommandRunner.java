package dev.varve.sqlport.session;

import dev.varve.shared.error.SqlState;
import dev.varve.shared.error.UserError;
import dev.varve.shared.sql.Sql;
import dev.varve.shared.sql.SqlText;
import dev.varve.sqlport.types.Parameter;
import dev.varve.sqlport.wire.Formats;
import dev.varve.sqlport.wire.Replies;
import java.util.List;
import java.util.Optional;

/** Carries out a session's statements. A transaction isolates nothing, and an error does not end it. */
final class CommandRunner {
    private final Replies replies;
    private final Settings settings;
    private final ReaderQueries queries;
    private final Statements statements;
    private boolean inTransaction;
    private Runnable whenIdle = () -> {};

    CommandRunner(Replies replies, Settings settings, ReaderQueries queries, Statements statements) {
        this.replies = replies;
        this.settings = settings;
        this.queries = queries;
        this.statements = statements;
    }

    /** Returns the columns of a statement that gives rows. */
    Optional<List<Replies.Field>> describe(Portal portal) {
        Optional<List<Replies.Field>> fields =
                rowsOf(portal, portal.command()).map(result -> result.fields(portal.formats()));
        fields.ifPresent(portal::described);
        return fields;
    }

    private Optional<OpenResult> rowsOf(Portal portal, Command command) {
        if (command instanceof Command.Fetch fetch) {
            Portal cursor = statements.portal(fetch.cursor());
            return cursor.command() instanceof Command.Query query ? rowsOf(cursor, query) : Optional.empty();
        }
        if (command instanceof Command.Show show) {
            String select = "SELECT %s AS %s".formatted(Sql.text(settings.get(show.name())), Sql.name(show.name()));
            return rowsOf(portal, new Command.Query(new SqlText(select)));
        }
        return command instanceof Command.Query query
                ? Optional.of(portal.result(() -> open(query.text(), portal.parameters())))
                : Optional.empty();
    }

    private OpenResult open(SqlText query, List<Parameter> parameters) {
        statements.requireRoomForResult();
        return queries.open(query, parameters);
    }

    void execute(Portal portal, long most) {
        Command command = portal.command();
        Optional<OpenResult> result = rowsOf(portal, command);
        if (result.isEmpty()) {
            run(command, portal.parameters())
                    .ifPresentOrElse(replies::complete, () -> replies.signal(Replies.Signal.EMPTY_QUERY));
            return;
        }
        queries.requireReader();
        portal.requireAsDescribed(result.get().fields(portal.formats()));
        if (command instanceof Command.Fetch fetch) {
            if (fetch.rows() > most) {
                throw new UserError(
                        SqlState.FEATURE_NOT_SUPPORTED, "A FETCH cannot be read in parts. Fetch fewer rows.");
            }
            replies.complete(
                    "FETCH " + send(statements.portal(fetch.cursor()), result.get(), fetch.rows(), portal.formats()));
            return;
        }
        long count = send(portal, result.get(), most, portal.formats());
        if (count == most) {
            replies.signal(Replies.Signal.PORTAL_SUSPENDED);
            whenIdle = () -> result.get().readAhead(most, portal.formats());
        } else {
            replies.complete(command instanceof Command.Show ? "SHOW" : "SELECT " + count);
        }
    }

    /** A result that has failed is closed, so that asking again gives an error and not an early end. */
    private static long send(Portal owner, OpenResult result, long most, Formats formats) {
        try {
            return result.send(most, formats);
        } catch (RuntimeException | Error e) {
            owner.close();
            throw e;
        }
    }

    /** Runs a statement without rows, and returns its tag. An empty one has none. */
    private Optional<String> run(Command command, List<Parameter> parameters) {
        if (command instanceof Command.Transaction transaction) {
            if (!transaction.tag().matches("BEGIN|START.*")) {
                endTransaction();
            }
            inTransaction = transaction.open();
            return Optional.of(transaction.tag());
        }
        if (command instanceof Command.Set set) {
            set(set);
            return Optional.of(set.tag());
        }
        if (command instanceof Command.Reset reset) {
            settings.resetAll();
            if (reset.all()) {
                statements.deallocate(Optional.empty());
                statements.closePortals(any -> true);
            }
            return Optional.of(reset.tag());
        }
        if (command instanceof Command.Deallocate deallocate) {
            statements.deallocate(deallocate.name());
            return Optional.of(deallocate.name().isEmpty() ? "DEALLOCATE ALL" : "DEALLOCATE");
        }
        if (command instanceof Command.Declare declare) {
            Portal cursor =
                    new Portal(declare.query().text(), parameters, Formats.TEXT, Optional.empty(), declare.held());
            if (!(cursor.command() instanceof Command.Query query)) {
                throw new UserError(SqlState.SYNTAX_ERROR, "A cursor needs a query.");
            }
            statements.add(declare.cursor(), cursor);
            try {
                rowsOf(cursor, query);
            } catch (RuntimeException e) {
                statements.closePortal(declare.cursor());
                throw e;
            }
            return Optional.of("DECLARE CURSOR");
        }
        if (command instanceof Command.Close close) {
            close.cursor().ifPresentOrElse(statements::closePortal, () -> statements.closePortals(any -> true));
            return Optional.of("CLOSE CURSOR");
        }
        return command instanceof Command.Nothing nothing ? Optional.of(nothing.tag()) : Optional.empty();
    }

    /** A time that the lake does not know is refused at once, and the old one stays. */
    private void set(Command.Set set) {
        String before = settings.get(set.name());
        if (set.local() && !inTransaction) {
            replies.problem(
                    Replies.Severity.WARNING,
                    SqlState.WARNING,
                    "SET LOCAL holds only within a transaction. Leave LOCAL out.");
        }
        settings.set(set.name(), set.value().orElse(settings.initial(set.name())), set.local());
        try {
            if (Settings.travels(set.name())) {
                checkTimeTravel();
            }
        } catch (RuntimeException e) {
            settings.set(set.name(), before, set.local());
            throw e;
        }
    }

    void checkTimeTravel() {
        if (settings.isTravelling()) {
            queries.open(new SqlText("SELECT 1"), List.of()).close();
        }
    }

    /** Uses the time until the client's next message. */
    void idle() {
        whenIdle.run();
        whenIdle = () -> {};
    }

    /** Ends what a series of statements outside a transaction has left, and returns whether one is open. */
    boolean finish() {
        if (!inTransaction) {
            endTransaction();
        }
        return inTransaction;
    }

    private void endTransaction() {
        statements.closePortals(portal -> !portal.isHeld());
        settings.endTransaction();
    }
}
