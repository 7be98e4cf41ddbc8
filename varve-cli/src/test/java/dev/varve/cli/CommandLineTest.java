package dev.varve.cli;

import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import picocli.CommandLine;

class CommandLineTest {
    @TempDir
    Path project;

    private record Result(int code, String out, String err) {}

    private Result varve(String... arguments) {
        StringWriter out = new StringWriter();
        StringWriter err = new StringWriter();
        int code = Main.run(
                new Terminal(new PrintWriter(out), new PrintWriter(err), false),
                Stream.concat(Stream.of(arguments), Stream.of("-p", project.toString()))
                        .toArray(String[]::new));
        return new Result(code, out.toString(), err.toString());
    }

    private void example(String name) throws IOException {
        FileUtils.copyDirectory(
                Path.of("../examples", name).toFile(),
                project.toFile(),
                file -> !file.getName().equals("lake")
                        && !Files.exists(Path.of(
                                "../examples",
                                name,
                                "late",
                                file.getParentFile().getName().equals("landing") ? file.getName() : "-")));
    }

    /** Types the commands of an example's README, and gives all that they print. */
    private String follow(String name) throws IOException {
        example(name);
        StringBuilder printed = new StringBuilder();
        for (String line : Files.readAllLines(project.resolve("README.md"))) {
            if (line.startsWith("cp ")) {
                FileUtils.copyDirectory(
                        project.resolve("late").toFile(),
                        project.resolve("landing").toFile());
            }
            if (line.startsWith("./varve ")) {
                Result result = varve(arguments(line.replace(" -p examples/" + name, "")));
                assertThat(result.code).as(line + result.err).isZero();
                printed.append(result.out);
            }
        }
        return printed.toString();
    }

    @Test
    void theHrExampleTellsItsStory() throws IOException {
        assertThat(follow("hr"))
                .containsPattern("build +silver.staff +2020-06-25 +bronze.employees 2020-06-25 arrived")
                .contains("""
                gold.headcount 2020-06-25  version 2
                └─ silver.staff 2020-06-25  version 2
                   ├─ bronze.departments 2020-06-25  version 0
                   │  └─ landing/departments_2020-06-25.csv
                   └─ bronze.employees 2020-06-24  version 0, pinned
                      └─ landing/employees_2020-06-24.csv
                """);
    }

    @Test
    void anExplanationComesAsTextMarkdownOrAWorkbook() throws IOException {
        example("hr");
        varve("run");
        varve("tag", "sent");
        FileUtils.copyDirectory(
                project.resolve("late").toFile(), project.resolve("landing").toFile());
        varve("run");
        Path workbook = project.resolve("why.xlsx");

        assertThat(varve("why", "gold.headcount", "--since", "sent").out)
                .containsPattern("arrived +landing/employees_2020-06-25.csv +-58,150.50\n");
        assertThat(varve("why", "gold.headcount", "--format", "markdown").out).contains("| -58,150.50 |");
        assertThat(varve("why", "gold.headcount", "-o", workbook.toString()).code)
                .isZero();
        varve("load", "back", workbook.toString());
        assertThat(varve("sql", "from back", "--format", "csv").out).contains("-58150.5");
        assertThat(varve("restated", "--since", "sent", "gold.*").out)
                .containsPattern("gold.headcount +2020-06-25 +0 +0 +2");
    }

    @Test
    void theCdcExampleShiftsNothing() throws IOException {
        assertThat(follow("cdc")).containsPattern("1 +Kettle +red +22.90");
    }

    @Test
    @Tag("slow")
    void theShopExampleRebuildsOnlyTheDaysThatChanged() throws IOException {
        assertThat(follow("shop"))
                .containsPattern("2020-06-01 +retail +55.50")
                .containsPattern("built +gold.daily_revenue +2020-06-29 ")
                .contains("No problem was found.", "4 of 4 tests passed.", "all are identical");
    }

    @Test
    void aReportFoldsSlicesAndWarningsGoToStandardError() throws IOException {
        example("hr");
        Result result = varve("run");
        assertThat(result.out)
                .containsPattern("built +silver.staff +2020-06-23..2020-06-25 +14 rows +new")
                .doesNotContain("warning");
        assertThat(result.err).startsWith("warning: bronze.employees has no delivery for 2020-06-25");
        assertThat(varve("status").out)
                .containsPattern("silver.staff +snapshot +2020-06-23..2020-06-25 \\(3\\) +14 +up to date");
        assertThat(varve("describe", "bronze.employees").out).containsPattern("salary +decimal\\(10,2\\)");
        assertThat(varve("history", "silver.staff").out).contains("BUILD", "slices 2020-06-23..2020-06-25");
    }

    @Test
    void jsonIsOneValueAndAPlanHasNoCounts() throws IOException {
        example("hr");
        ObjectMapper json = new ObjectMapper();
        assertThat(json.readTree(varve("plan", "--json").out).at("/loaded/0").fieldNames())
                .toIterable()
                .containsExactly("table", "slice", "reason", "adopted");
        assertThat(json.readTree(varve("--json", "run").out)
                        .at("/loaded/0/rows")
                        .asInt())
                .isEqualTo(4);
        Result failed = varve("sql", "select error('boom') from silver.staff", "--json");
        assertThat(failed.code).isEqualTo(1);
        assertThat(json.readTree(failed.out).path("error").asText()).contains("boom");
    }

    @Test
    void rowsComeInEveryFormat() throws IOException {
        example("hr");
        String query =
                "select 1.50 as n, 'a,\"b\"' as s, '' as e, null as z, timestamptz '2020-06-25 10:00:00Z' as t, [1] as l";
        assertThat(varve("sql", query, "--json").out)
                .isEqualTo(
                        "[{\"n\":1.50,\"s\":\"a,\\\"b\\\"\",\"e\":\"\",\"z\":null,\"t\":\"2020-06-25T10:00:00Z\",\"l\":[1]}]\n");
        assertThat(varve("sql", query, "--format", "csv").out)
                .isEqualTo("n,s,e,z,t,l\n1.50,\"a,\"\"b\"\"\",\"\",,2020-06-25T10:00:00Z,[1]\n");
        assertThat(varve("sql", "select 10 as n, '東京' as s, 1 as m union all select 1, chr(27), 2")
                        .out
                        .lines())
                .containsExactly(" n  s     m", "10  東京  1", " 1  \uFFFD     2", "(2 rows)");
        varve("sql", query, "-o", project.resolve("out.parquet").toString());
        assertThat(varve("sql", "select n from read_parquet('" + project + "/out.parquet')", "--format", "csv").out)
                .isEqualTo("n\n1.50\n");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "stauts | status",
                "run --slice june | not a slice",
                "run --jobs 0 | at least 1",
                "run --pin x | INPUT=SLICE",
                "describe silver.staf | Did you mean silver.staff?",
                "sql from(x) --format parquet | -o FILE",
                "load silver.staff pom.xml | built from its query"
            })
    void aWrongCommandLineExitsWith2(String line, String message) throws IOException {
        example("hr");
        Result result = varve(line.split(" ", -1));
        assertThat(result.code).isEqualTo(2);
        assertThat(result.err).contains(message).doesNotContain("\tat ");
    }

    @Test
    void aRunThatCouldLoadNothingDoesNotCallItselfUpToDate() throws IOException {
        example("hr");
        FileUtils.deleteDirectory(project.resolve("landing").toFile());
        Files.createDirectories(project.resolve("landing"));
        FileUtils.deleteDirectory(project.resolve("models").toFile());

        Result result = varve("run");

        assertThat(result.out).contains("see the warnings").doesNotContain("up to date");
        assertThat(result.err).contains("no file matches");
    }

    static Stream<String> commands() {
        return Main.describe().getSubcommands().keySet().stream();
    }

    @ParameterizedTest
    @MethodSource("commands")
    void helpEndsWithExamplesThatTheCommandTakes(String command) {
        List<String> examples = varve(command, "--help")
                .out
                .lines()
                .dropWhile(line -> !line.equals("For example:"))
                .skip(1)
                .toList();

        assertThat(examples)
                .isNotEmpty()
                .allSatisfy(example -> assertThat(Main.describe()
                                .setCaseInsensitiveEnumValuesAllowed(true)
                                .parseArgs(arguments(example.replaceFirst(" > .*", "")))
                                .subcommand()
                                .commandSpec()
                                .name())
                        .isEqualTo(command));
    }

    /** Splits a command line as a shell would, and leaves out the program's name. */
    private static String[] arguments(String line) {
        return Pattern.compile("\"([^\"]*)\"|\\S+")
                .matcher(line)
                .results()
                .skip(1)
                .map(word -> requireNonNullElse(word.group(1), word.group()))
                .toArray(String[]::new);
    }

    @Test
    void aValueStaysTextInAnEnvironmentsDiff() throws IOException {
        Files.writeString(project.resolve("varve.yaml"), "");
        Path model = Files.createDirectory(project.resolve("models")).resolve("m.sql");
        Files.writeString(model, "select 1 as id, 'a' as note");
        varve("run");
        Files.writeString(model, "select 1 as id, '| <b> ![x](y) @all' as note");
        varve("--env", "dev", "run");

        assertThat(varve("diff", "--env", "dev", "--format", "markdown").out)
                .contains("| m | 0 | 0 | 1 | note (1) |", "| changed | 1 | a → \\| \\<b\\> !\\[x\\](y) @&#8203;all |");
        assertThat(varve("promote", "dev").out).contains("(adopted)");
        assertThat(varve("diff", "--env", "dev").out).contains("the same rows");
        assertThat(varve("run", "--env", "").code).isEqualTo(2);
    }

    @ParameterizedTest
    @CsvSource({
        "run, true",
        "run --json, true",
        "run -p my/project --json, true",
        "run -p --force, false",
        "run -p @arguments, false",
        "run --json --json, false",
        "run --env dev, false",
        "run gold.revenue, false",
        "plan -p project, false"
    })
    void onlyAPlainRunGoesPastTheParserAndMeansTheSame(String line, boolean plain) {
        String[] arguments = line.split(" ");
        assertThat(RunCommand.plain(arguments).isPresent()).isEqualTo(plain);
        RunCommand.plain(arguments)
                .ifPresent(quick -> assertThat(quick)
                        .usingRecursiveComparison()
                        .isEqualTo(CommandLine.populateCommand(
                                new RunCommand(), Arrays.copyOfRange(arguments, 1, arguments.length))));
    }
}
