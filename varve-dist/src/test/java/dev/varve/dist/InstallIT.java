package dev.varve.dist;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** The archive, unpacked read-only in a path with a space and called through a link, and the manual's commands typed at it. */
class InstallIT {
    private static final String NAME = "varve-" + System.getProperty("version");
    private static final Path ARCHIVES = Path.of("../target").toAbsolutePath().normalize();
    private static final Pattern BLOCK = Pattern.compile("(?s)```(sh|console)\n(.*?)```");

    @TempDir
    static Path root;

    @TempDir
    Path work;

    private static Path home;

    private record Result(int code, String output) {}

    @BeforeAll
    static void install() throws Exception {
        home = root.resolve("my tools").resolve(NAME);
        succeed(
                root,
                "mkdir bin 'my tools' && tar -xzf '%s/%s.tar.gz' -C 'my tools' && chmod -R a-w 'my tools' && ln -s '../my tools/%2$s/bin/varve' bin/varve"
                        .formatted(ARCHIVES, NAME));
    }

    @AfterAll
    static void leavesItsFolderAsItWas() throws Exception {
        assertThat(succeed(root, "find 'my tools' -type f -newer bin && chmod -R u+w 'my tools'"))
                .isEmpty();
    }

    private static ProcessBuilder shell(Path folder, String script) {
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

    private static Result type(Path folder, String script) throws IOException, InterruptedException {
        Process process = shell(folder, script).start();
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        return new Result(process.waitFor(), output);
    }

    private static String succeed(Path folder, String script) throws IOException, InterruptedException {
        Result result = type(folder, script);
        assertThat(result.code).as(script + "\n" + result.output).isZero();
        return result.output;
    }

    /** The build's own, and any in {@code VARVE_TEST_JAVAS}, with colons between them. */
    static Stream<String> javas() {
        return Stream.of(
                        (System.getProperty("java.home") + ":" + System.getenv().getOrDefault("VARVE_TEST_JAVAS", ""))
                                .split(":", -1))
                .filter(java -> !java.isEmpty());
    }

    @ParameterizedTest
    @MethodSource("javas")
    void initAndRunWorkWithoutNoise(String java) throws Exception {
        String output = succeed(
                work,
                "export JAVA_HOME='" + java
                        + "'; varve init 'a b'; cd 'a b/models'; varve run; varve sql \"create table t tblproperties (delta.checkpointInterval = 1) as select 1 as n\"; varve sql 'insert into t values (2)'");
        assertThat(output).contains("built   gold.customers_by_country").doesNotContainIgnoringCase("warn");
        assertThat(work.resolve("a b/varve.schema.json")).exists();
        assertThat(work.resolve("a b/lake/default/t/_delta_log/_last_checkpoint"))
                .exists();
    }

    @Test
    @Tag("slow")
    void itRunsWhereItCanKeepNoCacheAndCompletesCommands() throws Exception {
        assertThat(succeed(work, "export VARVE_CACHE=/dev/null/none; varve init; varve sql 'select 6 * 7 as n' --json"))
                .endsWith("[{\"n\":42}]\n");
        assertThat(
                        succeed(
                                work,
                                "bash -c 'source \"" + home
                                        + "/completion/varve.bash\"; COMP_WORDS=(varve lin); COMP_CWORD=1; COMP_LINE=\"varve lin\"; _complete_varve; echo $COMPREPLY'"))
                .contains("lineage");
    }

    /** Each part gets as far as its server, which is not there. */
    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "spark | run | engine: spark | built  m",
                "s3 | run | lake: s3://bucket/lake | Check the connection",
                "hive | run | metastore: {uri: \"thrift://127.0.0.1:PORT\"} | Cannot reach the metastore",
                "kafka | run | sources: {t: {kafka: {servers: \"127.0.0.1:PORT\", topic: t, config: {default.api.timeout.ms: 500}}, delivery: cdc, key: k}} | no broker at",
                "gcp | publish | publish: {w: {bigquery: {project: p, dataset: d}, tables: [m]}} | Cannot open the dataset p.d: Connection refused"
            })
    @Tag("slow")
    void aMissingPartSaysHowToAddIt(String part, String command, String settings, String outcome) throws Exception {
        String port = String.valueOf(freePort());
        Files.writeString(work.resolve("varve.yaml"), settings.replace("PORT", port));
        Files.writeString(Files.createDirectory(work.resolve("models")).resolve("m.sql"), "select 1 as n");
        succeed(
                work,
                "mkdir own && cp -R '%s/bin' own && mkdir own/parts && ln -s '%1$s/lib' own/lib && chmod -R u+w own/bin && ln -s '%s'/*.tar.gz ."
                        .formatted(home, ARCHIVES));
        String call =
                "export VARVE_CACHE=cache VARVE_START=/dev/null/none AWS_ENDPOINT_URL=%s BIGQUERY_EMULATOR_HOST=%1$s AWS_ACCESS_KEY_ID=a AWS_SECRET_ACCESS_KEY=b GOOGLE_OAUTH_ACCESS_TOKEN=c; own/bin/varve %s"
                        .formatted("http://127.0.0.1:" + port, command);
        Matcher advice = Pattern.compile("Add it with: (tar .*?parts')").matcher(type(work, call).output);
        assertThat(advice.find()).isTrue();
        succeed(work, advice.group(1));
        assertThat(type(work, call).output).contains(outcome).doesNotContain("Exception", "SLF4J", "WARN");
    }

    private static int freePort() throws IOException {
        try (ServerSocket probe = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            return probe.getLocalPort();
        }
    }

    /** Airflow's and the library's commands need more than Varve, and are run by their own tests. */
    static Stream<Path> pages() throws IOException {
        try (Stream<Path> docs = Files.list(Path.of("../docs"));
                Stream<Path> examples = Files.list(Path.of("../examples"))) {
            return Stream.of(
                    Stream.of(Path.of("../README.md")), docs, examples.map(example -> example.resolve("README.md")))
                    .flatMap(some -> some)
                    .filter(page -> page.toString().matches("(?!.*/(airflow|library)/).*\\.md"))
                    .toList()
                    .stream();
        }
    }

    @ParameterizedTest
    @MethodSource("pages")
    @Tag("slow")
    void theManualsCommandsDoWhatItShowsAndItsLinksLeadSomewhere(Path page) throws Exception {
        String text = Files.readString(page);
        assertThat(Pattern.compile("]\\(([^)#]+)")
                        .matcher(text)
                        .results()
                        .map(link -> page.resolveSibling(link.group(1))))
                .allMatch(Files::exists);
        List<String> commands = new ArrayList<>();
        List<String> shown = new ArrayList<>();
        BLOCK.matcher(text)
                .results()
                .forEach(block -> block.group(2)
                        .lines()
                        .forEach(line -> (block.group(1).equals("sh") || line.startsWith("$ ") ? commands : shown)
                                .add(line.replaceFirst("^\\$ ", ""))));
        succeed(
                work,
                "cp -R '%s/examples' . && chmod -R u+w . && ln -s '%s/bin/varve' '%s'/*.tar.gz ."
                        .formatted(home, root, ARCHIVES));
        String port = String.valueOf(freePort());
        Optional<Process> server = text.contains("curl ")
                ? Optional.of(shell(work, "PORT=" + port + " exec varve serve -p examples/hr")
                        .start())
                : Optional.empty();
        try {
            if (server.isPresent()) {
                assertThat(server.get()
                                .inputReader()
                                .lines()
                                .dropWhile(line -> line.startsWith("Preparing"))
                                .findFirst())
                        .get()
                        .asString()
                        .startsWith("Serving");
            }
            assertThat(succeed(work, String.join("\n", commands).replace("8080", port))
                            .lines()
                            .toList())
                    .containsAll(shown.stream().filter(line -> !line.isEmpty()).toList());
        } finally {
            server.ifPresent(Process::destroyForcibly);
        }
    }
}
