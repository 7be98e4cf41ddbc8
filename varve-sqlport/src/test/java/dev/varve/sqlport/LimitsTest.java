package dev.varve.sqlport;

import static dev.varve.sqlport.Port.refusal;
import static dev.varve.sqlport.Port.rows;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.Servers;
import dev.varve.sqlport.session.Host;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.postgresql.PGConnection;

/** The port has one turn at the engine here, so whatever kept it would stop all that follows. */
@Tag("slow")
class LimitsTest {
    private static final String IN_DUCKDB = "set varve.dialect = duckdb; ";
    private static final String ENDLESS =
            IN_DUCKDB + "select count(*) from range(1000000000000000) where hash(range) = 1";
    private static final String STALLS = IN_DUCKDB
            + "select repeat('x', 1000) || range from range(1000000000000000) where range < 50000 or hash(range) = 1";
    private static final String FLOOD = "select repeat('x', 1000) from generate_series(1, 1000000)";
    private static final Duration LONG = Duration.ofMinutes(5);

    @RegisterExtension
    final Port port = new Port();

    @BeforeEach
    void grant() {
        port.story.rows("create table t as select 1 as id");
        port.granting("t");
    }

    @ParameterizedTest
    @ValueSource(strings = {ENDLESS, STALLS})
    void cancelStopsTheQueryAndKeepsTheConnection(String query) throws SQLException {
        port.limits = new Host.Limits(Duration.ofHours(1), 50);
        Connection connection = port.connect();
        try (Statement statement = connection.createStatement()) {
            statement.setQueryTimeout(1);
            assertThatThrownBy(() -> statement.execute(query))
                    .hasMessageContaining("cancelled")
                    .hasFieldOrPropertyWithValue("SQLState", "57014");
        }
        connection.unwrap(PGConnection.class).cancelQuery();
        assertThat(rows(connection, "from t")).containsExactly("1");
    }

    @Test
    void aClientCanShortenTheTimeLimitButNotLengthenIt() throws SQLException {
        port.limits = new Host.Limits(Duration.ofSeconds(1), 50);
        Connection connection = port.connect();
        rows(connection, "set statement_timeout = '1h'");
        assertThat(refusal(connection, ENDLESS)).startsWith("57014").contains("limit of 1 s");
        rows(connection, "set statement_timeout = 200");
        assertThat(refusal(connection, ENDLESS)).contains("limit of 0.2 s");
    }

    @Test
    void aClientThatDoesNotReadHoldsUpNobodyAndIsDropped() throws IOException, SQLException {
        port.limits = new Host.Limits(LONG, LONG, Duration.ofSeconds(2), LONG, 2);
        try (RawClient slow = new RawClient(port.number()).logIn()) {
            assertThat(slow.send('Q', FLOOD).read().type()).isEqualTo('T');
            assertThat(rows(port.connect(), "from t")).containsExactly("1");
            Awaitility.await()
                    .atMost(LONG)
                    .ignoreExceptions()
                    .until(() -> port.connect().isValid(0));
            assertThat(slow.replies()).endsWith("D.");
        }
    }

    @Test
    void aClientThatLeavesStopsItsQuery() throws IOException, SQLException {
        port.limits = new Host.Limits(Duration.ofHours(1), 50);
        try (RawClient client = new RawClient(port.number()).logIn()) {
            client.send('Q', ENDLESS);
            Servers.await("the query", () -> port.turns.availablePermits() == 0);
        }
        assertThat(rows(port.connect(), "from t")).containsExactly("1");
    }

    @Test
    void openResultsAreFewAndDoNotLast() throws SQLException {
        port.limits = new Host.Limits(LONG, Duration.ofSeconds(2), LONG, LONG, 1);
        Connection connection = port.connect("preferQueryMode=simple");
        assertThatThrownBy(port::connect).hasFieldOrPropertyWithValue("SQLState", "53300");
        String declare = IntStream.range(0, 5)
                .mapToObj(i -> "declare c" + i + " cursor with hold for from t")
                .collect(joining(";"));
        assertThat(refusal(connection, declare)).contains("4 results");
        Awaitility.await()
                .atMost(LONG)
                .ignoreExceptions()
                .until(() -> rows(connection, "from t").size() == 1);
        assertThat(refusal(connection, "fetch c0")).contains("left open for too long");
    }

    @Test
    void strangersCannotCrowdOutAReader() throws IOException, SQLException {
        port.limits = new Host.Limits(LONG, LONG, LONG, LONG, 1);
        List<RawClient> idle = new ArrayList<>();
        for (int i = 0; i < 120; i++) {
            idle.add(new RawClient(port.number()));
        }
        assertThat(rows(port.connect(), "from t")).containsExactly("1");
        assertThat(idle.get(0).replies()).isEqualTo("E(53300).");
        for (RawClient client : idle) {
            client.close();
        }
        port.limits = new Host.Limits(LONG, LONG, LONG, Duration.ofMillis(100), 1);
        try (RawClient silent = new RawClient(port.number())) {
            assertThat(silent.replies()).isEqualTo("E(28000).");
        }
    }

    @Test
    void whatIsTooLargeIsRefusedAndTheSessionGoesOn() throws IOException {
        try (RawClient client = new RawClient(port.number()).logIn()) {
            assertThat(client.send('Q', "select '" + "x".repeat(2 << 20) + "'").replies())
                    .isEqualTo("E(54000)Z");
            assertThat(client.send('Q', "select " + "format_type(".repeat(30) + "1" + ", 1)".repeat(30))
                            .replies())
                    .isEqualTo("E(54000)Z");
            client.send('P', "", "select $1" + ", $1".repeat(1000), (short) 0)
                    .send(
                            'B',
                            "",
                            "",
                            (short) 0,
                            (short) 1,
                            10_000,
                            "x".repeat(10_000).getBytes(UTF_8),
                            (short) 0);
            assertThat(client.send('E', "", 0).send('S').replies()).isEqualTo("12E(54000)Z");
            assertThat(client.send('Q', "from t").replies()).isEqualTo("TDCZ");
        }
    }
}
