package dev.varve.sqlport;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.varve.ProjectInfo;
import dev.varve.Story;
import dev.varve.sqlport.session.Host;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** A story's project, served to its readers on loopback. */
final class Port implements Host, AfterEachCallback {
    static final String PASSWORD = "pä55 wörd";

    /** A value of each type, the extremes of each, and nulls. */
    static final String EVERY_TYPE = """
            select * from (values
              (1, true, 1::tinyint, 2::smallint, 3, 4::bigint, 0.1::float, 0.1::double, 12.5::decimal(12, 2), 0.00001::decimal(38, 10), 'é''"\\ 😀',
               '\\x00\\xFFa'::blob, date '2020-06-25', timestamptz '2020-10-25 00:30:00.123456Z', [1, null], {a: 'x', t: timestamptz '2020-10-25 00:30:00Z'}, map {'k': 1.5}),
              (2, false, -128, -32768, -2147483648, -9223372036854775808, -3.4e38::float, 1.7976931348623157e308, -9999999999.99,
               -9999999999999999999999999999.9999999999, '', ''::blob, date '0001-01-01', timestamptz '1890-01-01 00:00:00Z', [], {a: null, t: null}, map {}),
              (3, true, 0, 0, 0, 0, 1e-5::float, 1e15, 0, 100000000, e'a\\nb', 'a', date '9999-12-31', timestamptz '1969-12-31 23:59:59.5Z', [0], null, null),
              (4, null, null, null, null, null, null, null, null, null, null, null, null, null, null, null, null))
              t(id, flag, tiny, small, whole, big, single, dbl, money, wide, words, bytes, day, moment, items, fields, entries)""";

    final Story story = new Story();
    final List<String> log = new CopyOnWriteArrayList<>();
    final Semaphore turns = new Semaphore(1, true);
    volatile Limits limits = new Limits(Duration.ofSeconds(30), 50);
    private final List<Connection> connections = new CopyOnWriteArrayList<>();
    private SqlPort port;
    private volatile Host.Project project;

    /** Builds the tables of {@link Story#hr}, of which analysts may read silver.staff and a view. */
    Port hr() {
        story.hr()
                .model(
                        "silver.staff",
                        "kind: snapshot; description: Who works where; columns: {name: {description: The department's}}",
                        "select e.id, d.name from bronze.employees e left join bronze.departments d using (code)")
                .model("gold.it", "kind: view", "select id from bronze.employees where code = 'IT'")
                .run();
        return granting("silver.*, gold.it");
    }

    /** Stores {@link #EVERY_TYPE} as gold.types, with a time that has no zone. */
    Port everyType() {
        story.timezone("Europe/Berlin").rows("create table gold.types as " + EVERY_TYPE);
        story.rows("create table gold.local (id integer, wall timestamp_ntz)");
        story.rows("insert into gold.local values (1, '2020-03-29 02:30:00.5'), (2, null)");
        return granting("gold.*");
    }

    Port granting(String tables) {
        story.set("readers", "{analysts: {password: '%s', tables: [%s]}}".formatted(PASSWORD, tables));
        return reread();
    }

    Port reread() {
        ProjectInfo read = story.varve().project();
        project = new Host.Project(story.varve().keepingTo(read), read.zone(), read.readers());
        return this;
    }

    int number() {
        if (port == null) {
            port = new SqlPort(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), Optional.empty(), this);
        }
        return port.address().getPort();
    }

    Connection connect() throws SQLException {
        return connect("");
    }

    Connection connect(String options) throws SQLException {
        return connect("analysts", PASSWORD, options);
    }

    Connection connect(String user, String password, String options) throws SQLException {
        Connection connection = DriverManager.getConnection(
                "jdbc:postgresql://127.0.0.1:" + number() + "/varve?" + options, user, password);
        connections.add(connection);
        return connection;
    }

    static List<String> rows(Connection connection, String query) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            return statement.execute(query) ? rows(statement.getResultSet()) : List.of();
        }
    }

    /** Each row as the texts of these columns, or of all, with spaces between them. */
    static List<String> rows(ResultSet results, String... columns) throws SQLException {
        List<String> rows = new ArrayList<>();
        while (results.next()) {
            StringJoiner row = new StringJoiner(" ");
            for (int i = 0;
                    i
                            < (columns.length > 0
                                    ? columns.length
                                    : results.getMetaData().getColumnCount());
                    i++) {
                row.add(columns.length > 0 ? results.getString(columns[i]) : results.getString(i + 1));
            }
            rows.add(row.toString());
        }
        return rows;
    }

    /** The SQLSTATE and the message of a statement that must fail. */
    static String refusal(Connection connection, String query) {
        SQLException error = catchThrowableOfType(SQLException.class, () -> rows(connection, query));
        assertThat((Throwable) error).as(query).isNotNull();
        return error.getSQLState() + " " + error.getMessage();
    }

    @Override
    public Host.Project project() {
        return project;
    }

    @Override
    public Limits limits() {
        return limits;
    }

    @Override
    public Semaphore turns() {
        return turns;
    }

    @Override
    public void log(String line) {
        log.add(line);
    }

    @Override
    public void afterEach(ExtensionContext context) throws SQLException {
        for (Connection connection : connections) {
            connection.close();
        }
        if (port != null) {
            port.close();
        }
        story.close();
        assertThat(turns.availablePermits()).as("free turns").isEqualTo(1);
        assertThat(log).noneMatch(line -> line.contains("met an error"));
    }
}
