package dev.varve.sqlport;

import static dev.varve.sqlport.Port.rows;
import static org.assertj.core.api.Assertions.assertThat;

import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The calls with which tools such as DBeaver, Metabase and Tableau look at a database. */
class JdbcMetadataTest {
    @RegisterExtension
    final Port port = new Port();

    @Test
    void aToolSeesItsTablesAndViewsWithTheirDescriptions() throws SQLException {
        Connection connection = port.hr().connect();
        DatabaseMetaData lake = connection.getMetaData();

        assertThat(connection.getCatalog()).isEqualTo("varve");
        assertThat(rows(lake.getCatalogs())).containsExactly("varve");
        assertThat(rows(lake.getSchemas(), "TABLE_SCHEM")).containsExactly("gold", "pg_catalog", "silver");
        assertThat(rows(
                        lake.getTables("varve", null, "%", new String[] {"TABLE", "VIEW"}),
                        "TABLE_SCHEM",
                        "TABLE_NAME",
                        "TABLE_TYPE",
                        "REMARKS"))
                .containsExactly("silver staff TABLE Who works where", "gold it VIEW null");
        assertThat(rows(
                        lake.getColumns(null, null, "%", "%"),
                        "TABLE_NAME",
                        "COLUMN_NAME",
                        "TYPE_NAME",
                        "ORDINAL_POSITION",
                        "REMARKS"))
                .containsExactly(
                        "it id int8 1 null",
                        "staff id int8 1 null",
                        "staff name text 2 The department's",
                        "staff _inserted_at timestamptz 3 null",
                        "staff _slice date 4 null");
        assertThat(rows(lake.getColumns(null, "silver", "staff", "\\_%"), "COLUMN_NAME"))
                .containsExactly("_inserted_at", "_slice");
        assertThat(rows(lake.getTables(null, "bronze", null, null))).isEmpty();
    }

    @Test
    void eachColumnHasTheTypeInWhichItIsSent() throws SQLException {
        Connection connection = port.everyType().connect();
        ResultSetMetaData sent = connection.prepareStatement("from gold.types").getMetaData();
        ResultSet listed = connection.getMetaData().getColumns(null, "gold", "types", null);
        for (int i = 1; i <= sent.getColumnCount(); i++) {
            assertThat(listed.next()).isTrue();
            assertThat(listed.getString("TYPE_NAME")).isEqualTo(sent.getColumnTypeName(i));
            assertThat(listed.getInt("DATA_TYPE")).isEqualTo(sent.getColumnType(i));
            assertThat(listed.getInt("COLUMN_SIZE")).as(sent.getColumnName(i)).isEqualTo(sent.getPrecision(i));
            assertThat(listed.getInt("DECIMAL_DIGITS")).isEqualTo(sent.getScale(i));
        }
        assertThat(rows(
                        connection,
                        "select columns.data_type, udt_name from information_schema.columns where column_name = 'dbl'"))
                .containsExactly("double precision float8");
    }

    @Test
    void whatALakeLacksIsEmptyAndNoError() throws SQLException {
        Connection connection = port.hr().connect();
        DatabaseMetaData lake = connection.getMetaData();

        assertThat(rows(lake.getPrimaryKeys(null, "silver", "staff"))).isEmpty();
        assertThat(rows(lake.getImportedKeys(null, "silver", "staff"))).isEmpty();
        assertThat(rows(lake.getExportedKeys(null, "silver", "staff"))).isEmpty();
        assertThat(rows(lake.getIndexInfo(null, "silver", "staff", false, true)))
                .isEmpty();
        assertThat(rows(lake.getBestRowIdentifier(null, "silver", "staff", 0, true)))
                .isEmpty();
        assertThat(rows(lake.getProcedures(null, null, null))).isEmpty();
        assertThat(rows(lake.getFunctions(null, "silver", null))).isEmpty();
        assertThat(rows(lake.getFunctionColumns(null, "silver", null, null))).isEmpty();
        assertThat(rows(lake.getUDTs(null, null, null, null))).isEmpty();
        assertThat(rows(lake.getTablePrivileges(null, "silver", "staff"), "PRIVILEGE"))
                .containsExactly("SELECT");
        assertThat(rows(lake.getColumnPrivileges(null, "silver", "staff", "id"), "PRIVILEGE"))
                .containsExactly("SELECT");
        assertThat(rows(lake.getTypeInfo(), "TYPE_NAME")).contains("int8", "numeric", "json");
        assertThat(lake.getSQLKeywords()).isNotBlank();
        assertThat(lake.getMaxColumnNameLength()).isPositive();
        assertThat(lake.getDefaultTransactionIsolation()).isEqualTo(connection.getTransactionIsolation());
        assertThat(connection.getSchema()).isEqualTo("default");
        assertThat(connection.isValid(10)).isTrue();
    }
}
