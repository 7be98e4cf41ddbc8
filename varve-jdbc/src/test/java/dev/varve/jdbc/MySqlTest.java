package dev.varve.jdbc;

import static dev.varve.Story.D23;
import static dev.varve.Story.D24;
import static dev.varve.Story.D25;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.Servers;
import dev.varve.Story;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("slow")
class MySqlTest {
    private static Process server;
    private static String url;

    @RegisterExtension
    final Story story = new Story().timezone("Europe/Berlin");

    /** The server's zone is neither the project's nor UTC. */
    @BeforeAll
    static void start() throws IOException {
        int port = Servers.freePort();
        Path folder = Files.createTempDirectory(Path.of("target"), "mysql-").toAbsolutePath();
        List<String> command = List.of(
                Servers.program("mysqld").toString(),
                "--no-defaults",
                "--user=" + System.getProperty("user.name"),
                "--datadir=" + folder);
        Function<String, Process> run = options -> Servers.start(
                "mysql",
                Map.of(),
                Stream.concat(command.stream(), Stream.of(options.split(" "))).toList());
        assertThat(run.apply("--initialize-insecure").onExit().join().exitValue())
                .isZero();
        server = run.apply("--bind-address=127.0.0.1 --port=" + port
                + " --socket=mysql.sock --mysqlx=OFF --skip-log-bin --sql-mode= --default-time-zone=+09:00");
        Servers.await(
                "MySQL", () -> Files.readString(Path.of("target/mysql.log")).contains("ready for connections"));
        url = "jdbc:mysql://127.0.0.1:" + port + "/shop?user=root&createDatabaseIfNotExist=true";
    }

    @AfterAll
    static void stop() {
        Optional.ofNullable(server).ifPresent(Process::destroyForcibly);
    }

    private static void execute(String sql) throws SQLException {
        try (Connection connection = DriverManager.getConnection(url + "&allowMultiQueries=true");
                Statement statement = connection.createStatement()) {
            statement.execute("set time_zone = '+00:00', cte_max_recursion_depth = 10000; " + sql);
        }
    }

    private void source(String columns, String settings) throws SQLException {
        execute("drop table if exists orders; create table orders (" + columns + ")");
        story.source("t", "jdbc: {url: '" + url + "', table: orders}, " + settings);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 1_500})
    void valuesStayAsTheDatabaseHasThem(int rows) throws SQLException {
        source(
                "a timestamp(6), b datetime, c tinyint(1), d time(1), e year, f date, g bigint unsigned, h bit(1), i float, j bit(64)",
                "timezone: America/New_York");
        execute(
                "insert into orders with recursive r(n) as (select 1 union all select n + 1 from r where n < " + rows
                        + ") "
                        + "select '2020-06-25 10:00:00.000001', '2020-06-25 10:00', 5, '-838:59:58.5', 2020, '1500-01-01', 18446744073709551615, 1, 1234567, ~0 from r");
        story.run();

        assertThat(story.rows("select distinct a, b, c, d, e, f, g, h, i, j from bronze.t"))
                .containsExactly(
                        "2020-06-25T10:00:00.000001Z 2020-06-25T14:00:00Z 5 -838:59:58.5 2020 1500-01-01 18446744073709551615 true 1234567.0 18446744073709551615");
    }

    @Test
    void aZeroDateIsKeptAsText() throws SQLException {
        source("id int, born date", "key: id");
        execute("insert into orders values (1, '2020-06-25'), (2, '0000-00-00')");
        story.run();

        assertThat(story.rows("select born from bronze.t order by id")).containsExactly("2020-06-25", "0000-00-00");
    }

    @ParameterizedTest
    @ValueSource(strings = {"timestamp", "datetime"})
    void aWatermarkIsComparedInTheRightZone(String type) throws SQLException {
        source(
                "id int, changed " + type,
                "delivery: delta, key: id, timezone: America/New_York, watermark: {column: changed, lookback: 1h}");
        execute("insert into orders values (1, '2020-06-23 10:00')");
        story.runOn(D23);
        execute("insert into orders values (2, '2020-06-23 09:30'), (3, '2020-06-23 10:01'), (4, '2020-06-23 08:30')");
        story.runOn(D24);

        assertThat(story.rows("select id from bronze.t order by id")).containsExactly("1", "2", "3");
    }

    @ParameterizedTest
    @ValueSource(strings = {"timestamp null", "datetime", "date"})
    void aRowWhoseWatermarkIsAZeroDateIsLoadedOnce(String type) throws SQLException {
        source("id int, changed " + type, "delivery: delta, key: id, watermark: {column: changed}");
        execute("insert into orders values (1, '2020-06-23')");
        story.runOn(D23);
        execute("insert into orders values (2, '0000-00-00')");

        story.runOn(D24);
        story.runOn(D25);

        assertThat(story.rows("select id, changed is null from bronze.t order by id"))
                .containsExactly("1 false", "2 true");
    }
}
