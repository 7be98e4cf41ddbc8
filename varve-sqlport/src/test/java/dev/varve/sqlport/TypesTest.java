package dev.varve.sqlport;

import static dev.varve.Story.D25;
import static dev.varve.sqlport.Port.rows;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.ColumnInfo;
import dev.varve.QueryResult;
import dev.varve.shared.text.ValueText;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** PostgreSQL's JDBC driver gets what {@code varve sql} shows, and its parameters arrive as they were sent. */
class TypesTest {
    @RegisterExtension
    final Port port = new Port();

    @ParameterizedTest
    @ValueSource(
            strings = {"preferQueryMode=simple", "prepareThreshold=0", "prepareThreshold=-1&binaryTransferEnable=16"})
    void everyTypeIsAsVarveSqlGivesIt(String mode) throws SQLException {
        Connection connection = port.everyType().connect(mode + "&options=-c%20varve.dialect=duckdb");
        for (String query : List.of(
                "from gold.types order by id",
                "from gold.local order by id",
                "select 'nan'::double, '-inf'::float, date '0044-03-15 (BC)', timestamptz '0044-03-15 (BC) 12:00:00Z', sum(1::bigint), uuid '00000000-0000-0000-0000-000000000001'")) {
            try (QueryResult expected = port.story.varve().sql(query);
                    ResultSet got = connection.prepareStatement(query).executeQuery()) {
                for (List<Object> row : expected) {
                    assertThat(got.next()).isTrue();
                    for (int i = 0; i < row.size(); i++) {
                        ColumnInfo column = expected.columns().get(i);
                        assertThat(got.getMetaData().getColumnLabel(i + 1)).isEqualTo(column.name());
                        assertThat(got.getObject(i + 1) == null ? null : value(got, i + 1))
                                .as(column.name())
                                .isEqualTo(
                                        column.type().contains("<") && row.get(i) != null
                                                ? ValueText.json(row.get(i))
                                                : row.get(i));
                    }
                }
                assertThat(got.next()).isFalse();
            }
        }
    }

    private static Object value(ResultSet row, int column) throws SQLException {
        return switch (row.getMetaData().getColumnTypeName(column)) {
            case "int2", "int4" -> row.getLong(column);
            case "float4" -> Double.valueOf(String.valueOf(row.getFloat(column)));
            case "date" -> row.getObject(column, LocalDate.class);
            case "timestamp" -> row.getObject(column, LocalDateTime.class);
            case "timestamptz" -> row.getObject(column, OffsetDateTime.class).toInstant();
            case "json" -> row.getString(column);
            default -> row.getObject(column);
        };
    }

    @ParameterizedTest
    @ValueSource(strings = {"binaryTransfer=false", "prepareThreshold=-1"})
    void aParameterOfEachTypeFindsItsRow(String mode) throws SQLException {
        Connection connection = port.everyType().connect(mode);
        Map<String, Object> values = new LinkedHashMap<>();
        values.put("flag = ? and tiny = 1", true);
        values.put("small = ?", (short) 2);
        values.put("whole = ?", 3);
        values.put("big = ?", 4L);
        values.put("single = ?::real", 0.1f);
        values.put("dbl = ?", 0.1);
        values.put("money = ?", new BigDecimal("12.500"));
        values.put("wide = ?", new BigDecimal("0.00001"));
        values.put("words = ?", "é'\"\\ 😀");
        values.put("bytes = ?", new byte[] {0, -1, 'a'});
        values.put("day = ?", LocalDate.parse(D25));
        values.put("? = day", java.sql.Date.valueOf(D25));
        values.put("moment = ?", OffsetDateTime.parse("2020-10-25T00:30:00.123456Z"));
        values.put("? = moment", java.sql.Timestamp.from(Instant.parse("2020-10-25T00:30:00.123456Z")));
        values.put("big = any(?)", new long[] {4, 5});
        values.put("words = any(?)", new String[] {"x,y", null, "é'\"\\ 😀"});
        values.put("id = coalesce(?, 1)", null);
        for (Map.Entry<String, Object> value : values.entrySet()) {
            try (PreparedStatement query =
                    connection.prepareStatement("select id from gold.types where " + value.getKey())) {
                query.setObject(1, value.getValue());
                assertThat(rows(query.executeQuery())).as(value.getKey()).containsExactly("1");
            }
        }
    }

    @Test
    void aParameterStaysTextAndInfinityKeepsItsName() throws SQLException {
        Connection connection = port.hr().connect();
        try (PreparedStatement query =
                connection.prepareStatement("select ? as given, '$1 ?' as quoted, 1 - ? as number")) {
            for (String text : List.of("'; select 1 --", "$2", "\\", "pg_catalog.version()", "")) {
                query.setString(1, text);
                query.setInt(2, -1);
                assertThat(rows(query.executeQuery())).containsExactly(text + " $1 ? 2");
            }
        }
        assertThat(
                        rows(
                                connection,
                                "select 'infinity'::date, '-infinity'::timestamptz, 1e15::double, 0.00001::double, 100::double"))
                .containsExactly("infinity -infinity 1e+15 1e-05 100");
    }
}
