package dev.varve.cli;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

/** For the launcher. DuckDB's driver unpacks its library at every start, unless the library lies beside a jar that lacks it. */
public final class NativeLibrary {
    private static final String BARE_JAR = "duckdb_jdbc-nolib.jar";

    private NativeLibrary() {}

    /** @param arguments the folder with both of the driver's jars, and the one to fill */
    public static void main(String[] arguments) throws IOException {
        Path jars = Path.of(arguments[0]);
        Path target = Path.of(arguments[1]);
        String system = System.getProperty("os.name").startsWith("Mac") ? "(macos|osx)" : "linux";
        String processor = System.getProperty("os.arch").equals("aarch64") ? "arm64" : "amd64";
        try (ZipFile driver = new ZipFile(jars.resolve("duckdb_jdbc.jar").toFile())) {
            for (ZipEntry library : driver.stream()
                    .filter(entry ->
                            entry.getName().matches("libduckdb_java\\.so_" + system + "_(universal|" + processor + ")"))
                    .toList()) {
                try (InputStream content = driver.getInputStream(library)) {
                    Files.copy(content, target.resolve(library.getName()));
                }
            }
        }
        Files.copy(jars.resolve(BARE_JAR), target.resolve(BARE_JAR));
    }
}
