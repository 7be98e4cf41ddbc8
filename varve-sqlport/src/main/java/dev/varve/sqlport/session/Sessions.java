package dev.varve.sqlport.session;

import dev.varve.ProjectInfo;
import dev.varve.shared.error.SqlState;
import dev.varve.shared.error.UserError;
import dev.varve.shared.text.Words;
import dev.varve.sqlport.wire.Connection;
import dev.varve.sqlport.wire.Message;
import dev.varve.sqlport.wire.Replies;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.security.SecureRandom;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** The port's connections. Those that have not logged in cannot crowd out a reader, and one reader cannot crowd out another. Safe for use by several threads. */
public final class Sessions implements AutoCloseable {
    private static final int MOST_STRANGERS = 100;

    private final Host host;
    private final SecureRandom random = new SecureRandom();
    private final Set<Connection> strangers = new LinkedHashSet<>();
    private final Map<Integer, Seat> seats = new HashMap<>();
    private final ExecutorService threads = Executors.newCachedThreadPool(new DefaultThreadFactory("varve-sql", true));
    private int lastProcess;

    private record Seat(String reader, int secret, Connection connection, ReaderQueries queries) {}

    public Sessions(Host host) {
        this.host = host;
    }

    /** Notes a new connection, which has a short time to log in. If there are too many, the oldest goes. */
    public synchronized void arrive(Connection connection) {
        strangers.add(connection);
        connection.onClose(() -> forget(connection));
        CompletableFuture.delayedExecutor(host.limits().loginTime().toMillis(), TimeUnit.MILLISECONDS)
                .execute(() -> {
                    if (forget(connection)) {
                        connection.end(SqlState.INVALID_AUTHORIZATION_SPECIFICATION, "The login took too long.");
                    }
                });
        if (strangers.size() > MOST_STRANGERS) {
            Connection oldest = strangers.iterator().next();
            strangers.remove(oldest);
            oldest.end(SqlState.TOO_MANY_CONNECTIONS, "Too many clients are logging in. Try again.");
        }
    }

    private synchronized boolean forget(Connection connection) {
        return strangers.remove(connection);
    }

    /** Serves a connection on a thread of its own. */
    public void start(Connection connection, Message.Startup startup) {
        threads.execute(() -> {
            try {
                serve(connection, startup);
                connection.close();
            } catch (Connection.Closed e) {
                connection.close();
            } catch (RuntimeException | LinkageError e) {
                Problem problem = Problem.of(e, host);
                connection.end(problem.state(), problem.message());
            }
        });
    }

    private void serve(Connection connection, Message.Startup startup) {
        ProjectInfo.Reader reader = new Login(connection, host).run(startup);
        connection.trust();
        connection.replies().authentication(Replies.Authentication.OK, "");
        int process = nextProcess();
        Settings settings = new Settings(reader.name(), process, host.project().zone(), startup.parameters());
        Seat seat = new Seat(
                reader.name(), random.nextInt(), connection, new ReaderQueries(host, reader, settings, connection));
        seat(process, seat);
        try (Session session = new Session(connection, settings, seat.queries)) {
            connection.replies().backendKey(process, seat.secret);
            session.run();
        } finally {
            leave(process);
        }
    }

    private synchronized int nextProcess() {
        lastProcess = lastProcess % Integer.MAX_VALUE + 1;
        return lastProcess;
    }

    private synchronized void seat(int process, Seat seat) {
        int most = host.limits().connections();
        if (seats.values().stream()
                        .filter(other -> other.reader.equals(seat.reader) && other.connection.isOpen())
                        .count()
                >= most) {
            throw new UserError(
                    SqlState.TOO_MANY_CONNECTIONS,
                    "%s has %s already. Close one.".formatted(seat.reader, Words.count(most, "connection")));
        }
        strangers.remove(seat.connection);
        seats.put(process, seat);
    }

    private synchronized void leave(int process) {
        seats.remove(process);
    }

    public synchronized void cancel(Message.CancelRequest request) {
        Seat seat = seats.get(request.process());
        if (seat != null && seat.secret == request.secret()) {
            seat.queries.cancel();
        }
    }

    /** Ends every connection, and waits until their queries have stopped. */
    @Override
    public void close() {
        List<Connection> all;
        synchronized (this) {
            all = Stream.concat(strangers.stream(), seats.values().stream().map(Seat::connection))
                    .toList();
        }
        all.forEach(connection -> connection.end(SqlState.ADMIN_SHUTDOWN, "The server is stopping."));
        threads.shutdown();
        try {
            threads.awaitTermination(host.limits().queryTime().toMillis(), TimeUnit.MILLISECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
