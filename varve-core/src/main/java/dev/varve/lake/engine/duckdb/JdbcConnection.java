package dev.varve.lake.engine.duckdb;

import static dev.varve.lake.engine.duckdb.DuckDbErrors.failure;

import dev.varve.lake.engine.EngineSession;
import dev.varve.shared.error.Failure;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.nio.ByteBuffer;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Optional;
import org.duckdb.DuckDBConnection;

/** One connection, whose errors are Varve's. */
final class JdbcConnection implements AutoCloseable {
    private final Connection connection;

    private final Optional<ThreadBalancer> threads;

    JdbcConnection(Connection connection, Optional<ThreadBalancer> threads) {
        this.connection = connection;
        this.threads = threads;
    }

    void execute(String sql) {
        try (Statement statement = connection.createStatement()) {
            run(statement, sql);
        } catch (SQLException e) {
            throw failure(e);
        }
    }

    private void run(Statement statement, String sql) throws SQLException {
        threads.ifPresent(ThreadBalancer::enter);
        try {
            statement.execute(sql);
        } finally {
            threads.ifPresent(ThreadBalancer::leave);
        }
    }

    /**
     * The driver's {@code cancel} does nothing once a result streams, although the engine may work for long between two of its rows. So this
     * calls the native function behind it. That is safe on an open connection, and {@link #close} waits for it.
     */
    synchronized void interrupt() {
        try {
            if (!connection.isClosed()) {
                Field handle = DuckDBConnection.class.getDeclaredField("connRef");
                Method interrupt = Class.forName("org.duckdb.DuckDBNative")
                        .getDeclaredMethod("duckdb_jdbc_interrupt", ByteBuffer.class);
                handle.setAccessible(true);
                interrupt.setAccessible(true);
                interrupt.invoke(null, handle.get(connection));
            }
        } catch (SQLException e) {
            throw failure(e);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("DuckDB's driver has changed", e);
        }
    }

    EngineSession.Rows stream(String sql) {
        try {
            Statement statement = connection.createStatement();
            try {
                run(statement, sql);
                return new JdbcRows(statement);
            } catch (SQLException e) {
                statement.close();
                // When it streams, the driver loses the message of an error that comes before the first row.
                if (Failure.messageOf(e).endsWith("Invalid result set")) {
                    execute("EXPLAIN ANALYZE " + sql);
                }
                throw e;
            }
        } catch (SQLException e) {
            throw failure(e);
        }
    }

    @Override
    public synchronized void close() {
        try {
            connection.close();
        } catch (SQLException e) {
            throw failure(e);
        }
    }
}
