package dev.varve.dist;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.util.Map;

/** The archive, unpacked read-only in a path with a space and called through a link, with a shell to type at it. */
record Installation(Path root) {
    static final Path ARCHIVES = Path.of("../target").toAbsolutePath().normalize();
    private static final String NAME = "varve-" + System.getProperty("version");

    /** @param output standard output and standard error together */
    record Result(int code, String output) {}

    static Installation in(Path root) throws IOException, InterruptedException {
        Installation installation = new Installation(root);
        installation.succeed(
                root,
                "mkdir bin 'my tools' && tar -xzf '%s/%s.tar.gz' -C 'my tools' && chmod -R a-w 'my tools' && ln -s '../my tools/%2$s/bin/varve' bin/varve"
                        .formatted(ARCHIVES, NAME));
        return installation;
    }

    Path home() {
        return root.resolve("my tools").resolve(NAME);
    }

    /** Checks that nothing has written to its folder, and makes that removable. */
    void release() throws IOException, InterruptedException {
        assertThat(succeed(root, "find 'my tools' -type f -newer bin && chmod -R u+w 'my tools'"))
                .isEmpty();
    }

    ProcessBuilder shell(Path folder, String script) {
        ProcessBuilder shell = new ProcessBuilder("sh", "-ec", script)
                .directory(folder.toFile())
                .redirectErrorStream(true);
        shell.environment()
                .putAll(Map.of(
                        "PATH",
                        root.resolve("bin") + ":" + System.getenv("PATH"),
                        "VARVE_CACHE",
                        root.resolve("my cache").toString(),
                        "JAVA_HOME",
                        System.getProperty("java.home"),
                        "VARVE_TOKEN",
                        "loopback-token",
                        "no_proxy",
                        "127.0.0.1"));
        return shell;
    }

    Result type(Path folder, String script) throws IOException, InterruptedException {
        Process process = shell(folder, script).start();
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        return new Result(process.waitFor(), output);
    }

    String succeed(Path folder, String script) throws IOException, InterruptedException {
        Result result = type(folder, script);
        assertThat(result.code).as(script + "\n" + result.output).isZero();
        return result.output;
    }

    static int freePort() throws IOException {
        try (ServerSocket probe = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            return probe.getLocalPort();
        }
    }
}
