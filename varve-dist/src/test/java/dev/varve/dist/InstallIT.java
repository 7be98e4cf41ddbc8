package dev.varve.dist;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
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

/** The archives, as a user installs and calls them. */
@Tag("slow")
class InstallIT {
    @TempDir
    static Path root;

    @TempDir
    Path work;

    private static Installation varve;

    @BeforeAll
    static void install() throws Exception {
        varve = Installation.in(root);
    }

    @AfterAll
    static void leavesItsFolderAsItWas() throws Exception {
        varve.release();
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
        String output = varve.succeed(
                work,
                "export JAVA_HOME='" + java
                        + "'; varve init 'a b'; cd 'a b/models'; varve run; varve sql \"create table t tblproperties (delta.checkpointInterval = 1) as select 1 as n\"; varve sql 'insert into t values (2)'");
        assertThat(output).contains("built   gold.customers_by_country").doesNotContainIgnoringCase("warn");
        assertThat(work.resolve("a b/varve.schema.json")).exists();
        assertThat(work.resolve("a b/lake/default/t/_delta_log/_last_checkpoint"))
                .exists();
    }

    @Test
    void itRunsWhereItCanKeepNoCacheAndCompletesCommands() throws Exception {
        assertThat(varve.succeed(
                        work, "export VARVE_CACHE=/dev/null/none; varve init; varve sql 'select 6 * 7 as n' --json"))
                .endsWith("[{\"n\":42}]\n");
        assertThat(
                        varve.succeed(
                                work,
                                "bash -c 'source \"" + varve.home()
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
    void aMissingPartSaysHowToAddIt(String part, String command, String settings, String outcome) throws Exception {
        String port = String.valueOf(Installation.freePort());
        Files.writeString(work.resolve("varve.yaml"), settings.replace("PORT", port));
        Files.writeString(Files.createDirectory(work.resolve("models")).resolve("m.sql"), "select 1 as n");
        varve.succeed(
                work,
                "mkdir own && cp -R '%s/bin' own && mkdir own/parts && ln -s '%1$s/lib' own/lib && chmod -R u+w own/bin && ln -s '%s'/*.tar.gz ."
                        .formatted(varve.home(), Installation.ARCHIVES));
        String call =
                "export VARVE_CACHE=cache VARVE_START=/dev/null/none AWS_ENDPOINT_URL=%s BIGQUERY_EMULATOR_HOST=%1$s AWS_ACCESS_KEY_ID=a AWS_SECRET_ACCESS_KEY=b GOOGLE_OAUTH_ACCESS_TOKEN=c; own/bin/varve %s"
                        .formatted("http://127.0.0.1:" + port, command);
        Matcher advice = Pattern.compile("Add it with: (tar .*?parts')")
                .matcher(varve.type(work, call).output());
        assertThat(advice.find()).isTrue();
        varve.succeed(work, advice.group(1));
        assertThat(varve.type(work, call).output()).contains(outcome).doesNotContain("Exception", "SLF4J", "WARN");
    }
}
