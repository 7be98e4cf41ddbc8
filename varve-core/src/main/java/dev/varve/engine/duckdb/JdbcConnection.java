package dev.varve.engine.duckdb;

import dev.varve.engine.EngineSession;
import dev.varve.engine.QueryFailure;
import dev.varve.engine.Row;
import dev.varve.error.Failure;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.sql.Array;
import java.sql.Blob;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Timestamp;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.duckdb.DuckDBStruct;
import org.jspecify.annotations.Nullable;

/** One connection, with JDBC's values and errors turned into Varve's. */
final class JdbcConnection implements AutoCloseable {
    private static final Pattern POINTER = Pattern.compile("\\s*\\nLINE (\\d+):.*", Pattern.DOTALL);
    /** The list of a function's overloads may run to pages. */
    private static final Pattern CANDIDATES = Pattern.compile("(?s)\\s*Candidate functions:.{400,}");

    private static final Pattern WRAPPING =
            Pattern.compile("^(?:.*pending query result\\s+Error: )?(?:Invalid Input Error: )?");

    private static final Pattern MISSING_TABLE =
            Pattern.compile("^Catalog Error: Table with name \"?([^\" ]+)\"? does not exist");

    private final Connection connection;

    private final Optional<ThreadBalancer> threads;
    private volatile @Nullable Statement running;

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
        running = statement;
        try {
            statement.execute(sql);
        } finally {
            running = null;
            threads.ifPresent(ThreadBalancer::leave);
        }
    }

    void interrupt() {
        Statement statement = running;
        try {
            if (statement != null) {
                statement.cancel();
            }
        } catch (SQLException e) {
            // It has ended meanwhile.
        }
    }

    EngineSession.Rows stream(String sql) {
        try {
            Statement statement = connection.createStatement();
            try {
                run(statement, sql);
                return new Cursor(statement, statement.getResultSet());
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

    private record Cursor(Statement statement, ResultSet results) implements EngineSession.Rows {
        @Override
        public @Nullable Row next() {
            try {
                if (!results.next()) {
                    return null;
                }
                int width = results.getMetaData().getColumnCount();
                List<@Nullable Object> values = new ArrayList<>(width);
                for (int i = 1; i <= width; i++) {
                    Object value = results.getObject(i);
                    // A java.sql.Timestamp passes through this machine's zone, which skips some times.
                    values.add(value instanceof Timestamp ? results.getObject(i, LocalDateTime.class) : plain(value));
                }
                return new Row(values);
            } catch (SQLException e) {
                throw failure(e);
            }
        }

        @Override
        public void close() {
            try {
                statement.close();
            } catch (SQLException e) {
                throw failure(e);
            }
        }
    }

    private static @Nullable Object plain(@Nullable Object value) throws SQLException {
        if (value instanceof Integer || value instanceof Short || value instanceof Byte) {
            return ((Number) value).longValue();
        }
        if (value instanceof Float number) {
            return Double.valueOf(number.toString());
        }
        if (value instanceof BigInteger number) {
            return new BigDecimal(number);
        }
        if (value instanceof OffsetDateTime time) {
            return time.toInstant();
        }
        if (value instanceof Timestamp time) {
            return time.toLocalDateTime();
        }
        if (value instanceof Blob blob) {
            return blob.length() == 0 ? new byte[0] : blob.getBytes(1, (int) blob.length());
        }
        if (value instanceof DuckDBStruct struct) {
            return plain(struct.getMap());
        }
        if (value instanceof Array array) {
            List<@Nullable Object> items = new ArrayList<>();
            for (Object item : (Object[]) array.getArray()) {
                items.add(plain(item));
            }
            return items;
        }
        if (value instanceof Map<?, ?> map) {
            Map<@Nullable Object, @Nullable Object> entries = new LinkedHashMap<>();
            for (Map.Entry<?, ?> entry : map.entrySet()) {
                entries.put(plain(entry.getKey()), plain(entry.getValue()));
            }
            return entries;
        }
        return value;
    }

    private static QueryFailure failure(SQLException cause) {
        String message = WRAPPING.matcher(Failure.messageOf(cause)).replaceFirst("");
        if (message.startsWith("Out of Memory")) {
            return new QueryFailure(
                    "The engine ran out of memory. Raise VARVE_ENGINE_MEMORY, or run with fewer --jobs.",
                    0,
                    null,
                    cause);
        }
        if (message.matches("(?is)INTERRUPT Error.*execution time.*")) {
            return new QueryFailure("The query was stopped at its time limit.", 0, null, cause);
        }
        if (message.matches("(?s)IO Error.*(No space left|File too large|quota exceeded).*")) {
            return new QueryFailure(
                    "There is no room to write " + message.replaceFirst("(?s).*\"(/[^\"]*)/[^/\"]*\".*", "in $1")
                            + ". Nothing is lost; free some space, and run again.",
                    0,
                    null,
                    cause);
        }
        Matcher pointer = POINTER.matcher(message);
        int line = pointer.find() ? Integer.parseInt(pointer.group(1)) : 0;
        Matcher missing = MISSING_TABLE.matcher(message);
        return new QueryFailure(
                CANDIDATES
                        .matcher(pointer.replaceFirst(""))
                        .replaceFirst("")
                        .strip()
                        .replaceAll("\\s*\\n\\s*", " "),
                line,
                missing.find() ? missing.group(1) : null,
                cause);
    }

    @Override
    public void close() {
        try {
            connection.close();
        } catch (SQLException e) {
            throw failure(e);
        }
    }
}
