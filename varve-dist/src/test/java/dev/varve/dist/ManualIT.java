package dev.varve.dist;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Follows the manual as a reader would, and compares what each command prints with what the page shows. CONTRIBUTING.md has the conventions. */
class ManualIT {
    private static final Pattern BLOCK = Pattern.compile("(?s)(?:`([^`\\n]+)`:\\n\\n?)?```(\\w+)\\n(.*?)```\\n");
    private static final Pattern PRINTED = Pattern.compile("(?s)@begin\\n(.*?)@exit (\\d+)\\n");
    private static final Pattern LINK = Pattern.compile("]\\(([^)#]*)(?:#([^)]+))?\\)");
    private static final String START_AGAIN = "<!-- start again -->\n";

    @TempDir
    static Path root;

    @TempDir
    Path work;

    private static Installation varve;

    /** A command of a {@code console} block, and the output below it. */
    private record Shown(String command, String output) {}

    @BeforeAll
    static void install() throws Exception {
        varve = Installation.in(root);
    }

    @AfterAll
    static void leavesItsFolderAsItWas() throws Exception {
        varve.release();
    }

    static List<Path> pages() throws IOException {
        try (Stream<Path> docs = Files.list(Path.of("../docs"));
                Stream<Path> examples = Files.list(Path.of("../examples"))) {
            return Stream.of(
                            Stream.of(Path.of("../README.md"), Path.of("../CONTRIBUTING.md")),
                            docs,
                            examples.map(example -> example.resolve("README.md")))
                    .flatMap(some -> some)
                    .filter(page -> page.toString().endsWith(".md"))
                    .sorted()
                    .toList();
        }
    }

    /** The commands for Airflow and for the library need more than Varve, and have tests of their own. */
    static List<Named<String>> stories() throws IOException {
        List<Named<String>> stories = new ArrayList<>();
        for (Path page : pages()) {
            String[] parts = Files.readString(page).split(START_AGAIN, -1);
            for (int i = 0; i < parts.length; i++) {
                if (parts[i].matches("(?s).*```(sh|console)\n.*")
                        && !page.toString().matches(".*/(airflow|library)/.*")) {
                    String heading = parts[i].lines().findFirst().orElseThrow();
                    stories.add(Named.of(page + " " + heading, i == 0 ? parts[0] : parts[0] + parts[i]));
                }
            }
        }
        return stories;
    }

    @ParameterizedTest
    @MethodSource("pages")
    void everyLinkLeadsToAFileOrAHeading(Path page) throws IOException {
        for (MatchResult link : LINK.matcher(Files.readString(page)).results().toList()) {
            Path target = link.group(1).isEmpty() ? page : page.resolveSibling(link.group(1));
            assertThat(target).exists();
            if (link.group(2) != null) {
                assertThat(Files.readAllLines(target).stream()
                                .filter(line -> line.startsWith("#"))
                                .map(heading -> heading.toLowerCase(Locale.ROOT)
                                        .replaceAll("[^\\w -]", "")
                                        .strip()
                                        .replace(' ', '-')))
                        .as(link.group())
                        .contains(link.group(2));
            }
        }
    }

    @ParameterizedTest
    @MethodSource("stories")
    @Tag("slow")
    void everyCommandPrintsWhatThePageShows(String story) throws Exception {
        if (story.contains("$ python ") && System.getenv("VARVE_REQUIRE_SERVICES") == null) {
            assumeTrue(varve.type(work, "python -c 'import deltalake, pyarrow'").code() == 0, "Python lacks delta-rs");
        }
        varve.succeed(
                work,
                "cp -R '%s/examples' . && chmod -R u+w . && ln -s '%s/bin/varve' '%s'/*.tar.gz . && varve --version"
                        .formatted(varve.home(), root, Installation.ARCHIVES));
        if (!story.contains("curl ")) {
            follow(story);
            return;
        }
        String port = String.valueOf(Installation.freePort());
        Process server = varve.shell(work, "PORT=" + port + " exec varve serve -p examples/hr")
                .start();
        try {
            assertThat(server.inputReader().readLine()).startsWith("Serving");
            follow(story.replace("8080", port));
        } finally {
            server.destroyForcibly();
        }
    }

    private void follow(String story) throws IOException, InterruptedException {
        StringBuilder script = new StringBuilder();
        List<Shown> expected = new ArrayList<>();
        for (MatchResult block : BLOCK.matcher(story).results().toList()) {
            if (block.group(2).equals("sh")) {
                script.append(block.group(3));
            } else if (block.group(2).equals("console")) {
                for (String step : block.group(3).substring("$ ".length()).split("(?m)^\\$ ", -1)) {
                    Shown shown =
                            new Shown(step.lines().findFirst().orElseThrow(), step.substring(step.indexOf('\n') + 1));
                    expected.add(shown);
                    script.append("echo @begin; set +e; ")
                            .append(shown.command)
                            .append("; echo \"@exit $?\"; set -e\n");
                }
            } else if (block.group(1) != null) {
                script.append("mkdir -p \"$(dirname '%s')\"; cat > '%1$s' <<'END'\n%sEND\n"
                        .formatted(block.group(1), block.group(3)));
            }
        }

        List<MatchResult> printed = PRINTED.matcher(varve.succeed(work, script.toString()))
                .results()
                .toList();

        assertThat(printed).hasSameSizeAs(expected);
        for (int i = 0; i < expected.size(); i++) {
            Shown shown = expected.get(i);
            String output = printed.get(i).group(1).replaceAll(" +\n", "\n");
            if (!output.matches(
                    Stream.of(shown.output.split("…", -1)).map(Pattern::quote).collect(joining(".*")))) {
                assertThat(output).as(shown.command).isEqualTo(shown.output);
            }
            assertThat(printed.get(i).group(2).equals("0"))
                    .as("whether this succeeds: " + shown.command)
                    .isEqualTo(!shown.output.contains("error: "));
        }
    }
}
