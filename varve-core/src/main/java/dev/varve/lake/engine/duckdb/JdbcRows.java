package dev.varve.lake.engine.duckdb;

import com.fasterxml.jackson.core.io.NumberOutput;
import dev.varve.lake.engine.EngineSession;
import dev.varve.lake.engine.Row;
import dev.varve.shared.schema.ColumnType;
import dev.varve.shared.schema.Scalar;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.sql.Array;
import java.sql.Blob;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Timestamp;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongFunction;
import org.duckdb.DuckDBStruct;
import org.jspecify.annotations.Nullable;

/** A result that is being read, with JDBC's values turned into Varve's. */
final class JdbcRows implements EngineSession.Rows {
    private interface ColumnReader {
        @Nullable
        Object read(int position) throws SQLException;
    }

    private final Statement statement;
    private final ResultSet results;
    private final List<ColumnReader> readers = new ArrayList<>();

    JdbcRows(Statement statement) throws SQLException {
        this.statement = statement;
        this.results = statement.getResultSet();
        ResultSetMetaData columns = results.getMetaData();
        for (int i = 1; i <= columns.getColumnCount(); i++) {
            readers.add(reader(columns.getColumnTypeName(i)));
        }
    }

    /** The driver's own objects for times pass through this machine's zone, which shifts them around a change of the clocks. */
    private ColumnReader reader(String type) {
        return switch (type) {
            case "TIMESTAMP WITH TIME ZONE" -> position -> number(position, micros -> time(micros, Scalar.TIMESTAMP));
            case "TIMESTAMP" -> position -> number(position, micros -> time(micros, Scalar.TIMESTAMP_NTZ));
            case "TIMESTAMP_S", "TIMESTAMP_MS", "TIMESTAMP_NS" ->
                position -> results.getObject(position, LocalDateTime.class);
            case "VARCHAR", "BIGINT", "DOUBLE", "BOOLEAN", "DATE" -> results::getObject;
            default -> position -> plain(results.getObject(position));
        };
    }

    private @Nullable Object number(int position, LongFunction<Object> convert) throws SQLException {
        long number = results.getLong(position);
        return results.wasNull() ? null : convert.apply(number);
    }

    /** @param micros since 1970 */
    static Object time(long micros, ColumnType type) {
        Instant instant = Instant.EPOCH.plus(micros, ChronoUnit.MICROS);
        return type == Scalar.TIMESTAMP ? instant : LocalDateTime.ofInstant(instant, ZoneOffset.UTC);
    }

    @Override
    public @Nullable Row next() {
        try {
            if (!results.next()) {
                return null;
            }
            List<@Nullable Object> values = new ArrayList<>(readers.size());
            for (int i = 0; i < readers.size(); i++) {
                values.add(readers.get(i).read(i + 1));
            }
            return new Row(values);
        } catch (SQLException e) {
            throw DuckDbErrors.failure(e);
        }
    }

    private static @Nullable Object plain(@Nullable Object value) throws SQLException {
        if (value instanceof BigDecimal) {
            return value;
        }
        if (value instanceof Integer || value instanceof Short || value instanceof Byte) {
            return ((Number) value).longValue();
        }
        if (value instanceof Float number) {
            return Double.valueOf(NumberOutput.toString(number.floatValue(), true));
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

    @Override
    public void close() {
        try {
            statement.close();
        } catch (SQLException e) {
            throw DuckDbErrors.failure(e);
        }
    }
}
