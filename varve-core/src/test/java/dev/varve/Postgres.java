package dev.varve;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.lake.storage.Scratch;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Map;
import java.util.stream.Stream;

/** One PostgreSQL for all tests. It refuses to run as root, so root runs it as nobody. */
public final class Postgres {
    public static final String PASSWORD = "loopback-secret";
    private static String url;

    private Postgres() {}

    public static synchronized String url() {
        try {
            url = url == null ? start(Servers.program("initdb").toRealPath().getParent()) : url;
            return url;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static String start(Path programs) throws IOException {
        Path folder = Files.setPosixFilePermissions(
                Files.createTempDirectory("postgres-"), PosixFilePermissions.fromString("rwxrwxrwx"));
        Runtime.getRuntime().addShutdownHook(new Thread(() -> Scratch.discard(folder)));
        String data = folder.resolve("data").toString();
        int port = Servers.freePort();
        assertThat(run(
                                programs.resolve("initdb"),
                                "-D",
                                data,
                                "-U",
                                "varve",
                                "-A",
                                "scram-sha-256",
                                "-E",
                                "UTF8",
                                "--no-sync",
                                "--pwfile",
                                Files.writeString(folder.resolve("password"), PASSWORD)
                                        .toString())
                        .onExit()
                        .join()
                        .exitValue())
                .isZero();
        run(
                programs.resolve("postgres"),
                "-D",
                data,
                "-h",
                "127.0.0.1",
                "-p",
                String.valueOf(port),
                "-k",
                "",
                "-F",
                "-c",
                "wal_level=logical");
        Servers.await(
                "PostgreSQL",
                () -> Files.readString(Path.of("target/postgres.log")).contains("ready to accept"));
        return "jdbc:postgresql://127.0.0.1:" + port + "/postgres?user=varve&password=" + PASSWORD;
    }

    private static Process run(Path program, String... arguments) {
        Stream<String> asNobody = Stream.of("setpriv", "--reuid=nobody", "--regid=65534", "--clear-groups")
                .filter(any -> System.getProperty("user.name").equals("root"));
        return Servers.start(
                "postgres",
                Map.of(),
                Stream.of(asNobody, Stream.of(program.toString()), Stream.of(arguments))
                        .flatMap(some -> some)
                        .toList());
    }

    public static void execute(String sql) {
        try (Connection connection = DriverManager.getConnection(url());
                Statement statement = connection.createStatement()) {
            statement.execute(sql);
        } catch (SQLException e) {
            throw new AssertionError(e);
        }
    }
}
