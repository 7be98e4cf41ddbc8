package dev.varve.jdbc;

import dev.varve.project.Feed;
import dev.varve.shared.error.Failure;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.ServiceLoader;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.stream.Stream;

/** Finds a URL's driver: PostgreSQL's, one on the class path, or one in the project's folder {@code drivers}. */
final class Drivers {
    /** That driver logs a URL that it cannot parse, password and all. A logger keeps its level only while it is referred to. */
    private static final Logger POSTGRES = Logger.getLogger("org.postgresql");

    private static final Map<List<Path>, ClassLoader> LOADERS = new HashMap<>();

    private Drivers() {}

    static Connection connect(Feed feed, Path root) throws SQLException, IOException {
        POSTGRES.setLevel(Level.OFF);
        Properties settings = new Properties();
        settings.putAll(feed.settings());
        String url = String.valueOf(settings.remove(Feed.URL));
        if (MySql.serves(url)) {
            settings.putAll(MySql.SETTINGS);
        }
        for (Driver driver : ServiceLoader.load(Driver.class, loader(root.resolve("drivers")))) {
            Connection connection = driver.acceptsURL(url) ? driver.connect(url, settings) : null;
            if (connection != null) {
                return connection;
            }
        }
        throw new Failure(
                "no driver takes its url. Write one as jdbc:postgresql://host:5432/database, or put another database's driver into the project's folder drivers.");
    }

    private static synchronized ClassLoader loader(Path folder) throws IOException {
        List<Path> jars = List.of();
        if (Files.isDirectory(folder)) {
            try (Stream<Path> files = Files.list(folder)) {
                jars = files.filter(file -> file.toString().endsWith(".jar"))
                        .sorted()
                        .toList();
            }
        }
        List<URL> addresses = new ArrayList<>();
        for (Path jar : jars) {
            addresses.add(jar.toUri().toURL());
        }
        return LOADERS.computeIfAbsent(
                jars, key -> new URLClassLoader(addresses.toArray(URL[]::new), Drivers.class.getClassLoader()));
    }
}
