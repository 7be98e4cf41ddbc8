package dev.varve.jdbc;

import static dev.varve.Story.D23;
import static dev.varve.Story.D24;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.Story;
import dev.varve.shared.schema.Scalar;
import dev.varve.shared.text.Digest;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** H2 stands in for SQL Server, whose times have seven digits. */
class OtherDatabasesTest {
    @RegisterExtension
    final Story story = new Story();

    @Test
    void aZonedTimeOfSevenDigitsIsAnInstantAndAWatermark() throws SQLException {
        String url = "jdbc:h2:mem:" + Digest.randomId();
        story.source(
                "t",
                "jdbc: {url: '" + url
                        + "', table: ORDERS}, delivery: delta, key: id, watermark: {column: CHANGED, lookback: 0s}");
        try (Connection database = DriverManager.getConnection(url);
                Statement statement = database.createStatement()) {
            statement.execute(
                    "create table orders as select 1 as id, timestamp with time zone '2020-06-23 12:00:00.0066667+02:00' as changed");
            assertThat(story.runOn(D23).warnings()).singleElement().asString().contains("finer than the microseconds");
            statement.execute("insert into orders values (2, timestamp with time zone '2020-06-23 10:00:00.0066Z')");
            story.runOn(D24);
        }

        assertThat(story.rows("select id, changed from bronze.t order by id"))
                .containsExactly("1 2020-06-23T10:00:00.006666Z", "2 2020-06-23T10:00:00.006600Z");
    }

    @ParameterizedTest
    @CsvSource({
        "datetimeoffset, -155",
        "TIMESTAMP WITH TIME ZONE, -101",
        "TIMESTAMP WITH LOCAL TIME ZONE, -102",
        "TIMESTAMPLTZ, 93"
    })
    void aDriversOwnZonedTypeIsATimestamp(String name, int code) throws SQLException {
        Map<String, Object> answers = Map.of(
                "getColumnCount",
                1,
                "getColumnLabel",
                "changed",
                "getColumnTypeName",
                name,
                "getColumnType",
                code,
                "getPrecision",
                34,
                "getScale",
                7);
        ResultSetMetaData described = (ResultSetMetaData) Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {ResultSetMetaData.class},
                (proxy, method, arguments) -> answers.get(method.getName()));

        assertThat(SqlColumn.of(described, false, header -> false)
                        .get(0)
                        .column()
                        .type())
                .isEqualTo(Scalar.TIMESTAMP);
    }
}
