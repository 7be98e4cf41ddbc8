package dev.varve.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;

/** Reads queries through PostgreSQL's driver. For each line of input, an address and a query with a tab between them, it prints the seconds and a digest of the rows. */
public final class JdbcReader {
    private static final int FETCH_SIZE = 10_000;

    private JdbcReader() {}

    public static void main(String[] arguments) throws IOException, SQLException {
        Map<String, Connection> connections = new HashMap<>();
        BufferedReader requests = new BufferedReader(new InputStreamReader(System.in, UTF_8));
        for (String line = requests.readLine(); line != null; line = requests.readLine()) {
            String url = line.substring(0, line.indexOf('\t'));
            Connection connection =
                    connections.containsKey(url) ? connections.get(url) : DriverManager.getConnection(url);
            connections.put(url, connection);
            connection.setAutoCommit(false);
            long started = System.nanoTime();
            long digest = read(connection, line.substring(url.length() + 1));
            connection.commit();
            System.out.println((System.nanoTime() - started) / 1e9 + " " + digest);
        }
    }

    private static long read(Connection connection, String query) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.setFetchSize(FETCH_SIZE);
            ResultSet rows = statement.executeQuery(query);
            int columns = rows.getMetaData().getColumnCount();
            long digest = 0;
            while (rows.next()) {
                for (int i = 1; i <= columns; i++) {
                    digest += (long) i * Objects.hashCode(rows.getObject(i));
                }
            }
            return digest;
        }
    }
}
