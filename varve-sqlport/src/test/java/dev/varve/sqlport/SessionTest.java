package dev.varve.sqlport;

import static dev.varve.Story.D23;
import static dev.varve.Story.D26;
import static dev.varve.sqlport.Port.refusal;
import static dev.varve.sqlport.Port.rows;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class SessionTest {
    private static final String STAFF = "select count(*) from silver.staff";

    @RegisterExtension
    final Port port = new Port();

    @Test
    void aWrongNameIsRefusedInTheSameWordsAsAWrongPassword() {
        port.hr();
        for (String[] login : new String[][] {{"analysts", "wrong"}, {"nobody", Port.PASSWORD}}) {
            assertThatThrownBy(() -> port.connect(login[0], login[1], ""))
                    .hasMessage("FATAL: password authentication failed for user \"" + login[0] + "\"")
                    .hasFieldOrPropertyWithValue("SQLState", "28P01");
        }
        assertThat(port.log).hasSize(2);
    }

    @Test
    void errorsHaveTheirStatesAndEndNoTransaction() throws SQLException {
        Connection connection = port.hr().connect();
        connection.setAutoCommit(false);
        connection.setReadOnly(true);
        connection.setTransactionIsolation(Connection.TRANSACTION_SERIALIZABLE);
        Map.of(
                        "selec 1", "42601",
                        "from bronze.employees", "42P01",
                        "select nope from silver.staff", "42703",
                        "select nope(1)", "42883",
                        "select name::int from silver.staff", "22P02",
                        "delete from silver.staff", "25006",
                        "from read_csv('varve.yaml')", "0A000",
                        "set varve.asof = '2020-06-23'", "42704",
                        "set time zone 'Asia/Tokyo'", "0A000",
                        "set varve.at = 'no-such-tag'", "22023")
                .forEach(
                        (query, state) -> assertThat(refusal(connection, query)).startsWith(state));
        connection.rollback(connection.setSavepoint());
        assertThat(rows(connection, STAFF)).containsExactly("8");
        connection.commit();
    }

    @Test
    void aSessionTravelsInTime() throws SQLException {
        Connection connection = port.hr().connect();
        port.story.varve().upkeep().tag("june");
        port.story.deliver("employees", D26, "id,code", "1,IT").run();
        assertThat(rows(connection, STAFF)).containsExactly("9");

        rows(connection, "set varve.at = 'june'");
        assertThat(rows(connection, STAFF)).containsExactly("8");
        rows(connection, "set varve.as_of to '2020-06-23'");
        assertThat(refusal(connection, "set varve.as_of = 'yesterday'")).contains("is not a slice");
        assertThat(rows(connection, STAFF)).containsExactly("2");
        assertThat(rows(connection, "show varve.as_of")).containsExactly(D23);
        rows(connection, "reset all; begin; set local varve.as_of = latest");
        assertThat(rows(connection, STAFF)).containsExactly("1");
        rows(connection, "commit");
        assertThat(rows(connection, STAFF)).containsExactly("9");

        try (Statement statement = port.connect("options=-c%20varve.as_of=2020-06-25&currentSchema=gold")
                .createStatement()) {
            assertThat(rows(statement.executeQuery("from it order by id"))).containsExactly("1", "2");
            assertThat((Throwable) statement.getWarnings())
                    .hasMessageStartingWith("An input of a view has nothing for that slice");
        }
    }

    @Test
    void aResultKeepsItsVersionAndTheNextQuerySeesTheCommit() throws SQLException {
        port.story.rows("create table t as select range as id from range(300000)");
        Connection connection = port.granting("t").connect();
        connection.setAutoCommit(false);
        try (Statement statement = connection.createStatement()) {
            statement.setFetchSize(1000);
            ResultSet open = statement.executeQuery("from t");
            port.story.rows("delete from t where id >= 5");
            assertThat(rows(connection, "select count(*) from \"default\".t")).containsExactly("5");
            assertThat(rows(open)).hasSize(300_000);
            statement.setMaxRows(2);
            assertThat(rows(statement.executeQuery("from t"))).hasSize(2);
        }
    }

    @Test
    void aPreparedStatementFollowsAChangeOfColumns() throws SQLException {
        port.story.rows("create table t as select 1::bigint as a");
        try (PreparedStatement query =
                port.granting("t").connect("prepareThreshold=-1").prepareStatement("select * from t")) {
            assertThat(rows(query.executeQuery())).containsExactly("1");
            port.story.rows("drop table t");
            port.story.rows("create table t as select 2.5::double as a");
            assertThat(rows(query.executeQuery())).containsExactly("2.5");
        }
    }

    @Test
    void aCursorGoesForwardAndEndsWithItsTransaction() throws SQLException {
        Connection connection = port.hr().connect("preferQueryMode=simple");
        rows(connection, "begin; declare c no scroll cursor for select generate_series(0, 4)");
        assertThat(rows(connection, "fetch forward 2 from c")).containsExactly("0", "1");
        assertThat(rows(connection, "fetch all in c")).containsExactly("2", "3", "4");
        assertThat(rows(connection, "fetch c")).isEmpty();
        assertThat(refusal(connection, "fetch backward 1 from c")).startsWith("0A000");
        rows(connection, "commit");
        assertThat(refusal(connection, "fetch c")).startsWith("34000");
    }

    @Test
    void anErrorAfterManyRowsIsNeverTakenForTheEnd() throws SQLException {
        Connection connection = port.hr().connect();
        rows(
                connection,
                "begin; declare c cursor for select case n when 900000 then (n || ' is late')::int else n end from generate_series(0, 999999) n");
        assertThat(refusal(connection, "fetch all from c")).startsWith("22P02");
        assertThat(refusal(connection, "fetch all from c")).contains("has failed");
    }

    @Test
    void anEditOfTheGrantsHoldsForAnOpenConnection() throws SQLException {
        Connection connection = port.hr().connect();
        port.granting("gold.it");
        assertThat(refusal(connection, STAFF)).startsWith("42P01");
        port.story.set("readers", "{analysts: {password: new, tables: [gold.it]}}");
        port.reread();
        assertThat(refusal(connection, "from gold.it")).contains("has a new password");
        assertThat(connection.isValid(10)).isFalse();
    }

    @Test
    void rowsThatAreReadAheadComeOnceWhateverTheSizeOfTheNextFetch() throws SQLException {
        Connection connection = port.hr().connect();
        connection.setAutoCommit(false);
        List<Integer> seen = new ArrayList<>();

        try (Statement statement = connection.createStatement()) {
            statement.setFetchSize(5_000);
            ResultSet numbers = statement.executeQuery("select generate_series(0, 99999)");
            while (numbers.next()) {
                seen.add(numbers.getInt(1));
                numbers.setFetchSize(seen.size() % 3 == 0 ? 700 : 5_000);
            }
        }

        assertThat(seen).isEqualTo(IntStream.range(0, 100_000).boxed().toList());
    }
}
