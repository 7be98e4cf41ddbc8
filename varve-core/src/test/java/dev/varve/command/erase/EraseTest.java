package dev.varve.command.erase;

import static dev.varve.Story.D23;
import static dev.varve.Story.D24;
import static dev.varve.Story.D25;
import static dev.varve.Story.D26;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.varve.InvalidRequestException;
import dev.varve.RunReport;
import dev.varve.RunRequest;
import dev.varve.SqlRequest;
import dev.varve.Story;
import dev.varve.Upkeep;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class EraseTest {
    private static final String HEADER = "id,email,name";

    @RegisterExtension
    final Story story = new Story();

    private Upkeep.Erased erase(String email, Upkeep.Mode mode) {
        return story.varve().upkeep().erase("bronze.users", "email", email, mode);
    }

    private Upkeep.Erased eraseAtAnyCost(String email) {
        return story.varve().upkeep().allowingLoss().erase("bronze.users", "email", email, Upkeep.Mode.CARRY_OUT);
    }

    /** Looks at the name and the bytes of every file under the lake, and at the rows of the compressed ones. */
    private void assertNoTrace(String... values) throws IOException {
        for (java.io.File file :
                FileUtils.listFiles(story.root().resolve("lake").toFile(), null, true)) {
            String rows = file.getName().endsWith(".parquet")
                    ? story.rows("select t::text from read_parquet('" + file + "', hive_partitioning = false) t")
                            .toString()
                    : "";
            assertThat(file + new String(Files.readAllBytes(file.toPath()), UTF_8) + rows)
                    .as("%s", file)
                    .doesNotContain(values);
        }
    }

    @Test
    void noByteIsLeftAndLaterLoadsLeaveThePersonOut() throws IOException {
        story.source("users", "key: id, on_bad_row: quarantine")
                .model("days", "kind: snapshot; change_feed: true; freeze_after: 1d", "from bronze.users")
                .model("history", "kind: scd2; key: id", "from days")
                .model("merged", "kind: merge; key: id; partition_by: name", "from bronze.users")
                .model("size", "", "select count(*) as n from history");
        story.deliver(
                        "users",
                        D23,
                        HEADER,
                        "501,ann@example.org,Ann",
                        "777,old@example.org,Zedekiah",
                        "777,Zedekiah,too,many")
                .run();
        story.deliver("users", D24, HEADER, "501,ann@example.org,Ann", "777,zed@example.org,Zedekiah")
                .deliver("users", D25, HEADER, "501,ann@example.org,Ann", "777,zed@example.org,Zedekiah")
                .run();
        story.run(RunRequest.select("days").slice(D25).pin("bronze.users", D23 + "@0"));
        story.run();
        story.varve().upkeep().tag("before");
        List<String> before = story.lakeFiles();
        assertThat(erase("zed@example.org", Upkeep.Mode.DRY_RUN).rows()).isEqualTo(3);
        assertThat(story.lakeFiles()).isEqualTo(before);

        Upkeep.Erased erased = erase("zed@example.org", Upkeep.Mode.CARRY_OUT);
        assertThat(erased.report().failed()).isEmpty();
        assertThat(erased.landingFiles()).hasSize(3);
        assertNoTrace("zed@", "old@", "Zedekiah");
        assertThat(story.run()).matches(RunReport::isIdle);
        story.deliver(
                        "users",
                        D26,
                        HEADER,
                        "501,ann@example.org,Ann",
                        "777,new@example.org,Zedekiah",
                        "888,zed@example.org,Zedekiah",
                        "zed@example.org")
                .run(RunRequest.all().force());
        assertNoTrace("zed@", "new@", "Zedekiah");
        assertThat(story.rows("select distinct name from days")).containsExactly("Ann");
        assertThat(story.varve().verify(List.of()).differences()).isEmpty();
    }

    @Test
    void aValueThatOnlyHistoryHoldsIsErasedToo() throws IOException {
        story.source("users", "")
                .deliver("users", D23, HEADER, "1,zed@example.org,Zed")
                .run();
        story.deliver("users", D23, HEADER, "2,ann@example.org,Ann").run();
        assertThat(erase("zed@example.org", Upkeep.Mode.CARRY_OUT).tables()).containsExactly("bronze.users");
        assertNoTrace("zed@");
    }

    @Test
    void whatOnceReadTheSourceIsReachedThoughItNoLongerDoes() throws IOException {
        story.source("users", "on_bad_row: quarantine")
                .model("switched", "", "from bronze.users")
                .model("middle", "", "from bronze.users")
                .model("far", "", "from middle");
        story.land(
                        "users_" + D23 + ".json",
                        "{\"email\": \"z\\u00e9d@example.org\"}",
                        "{\"email\": \"z\\u00e9d@example.org\", \"email\": 1}")
                .run();
        Stream.of("middle", "far").forEach(model -> story.delete("models/" + model + ".sql"));
        story.model("switched", "", "select 1 as a").run();
        story.rows("drop table middle");
        assertThatThrownBy(() -> erase("zéd@example.org", Upkeep.Mode.CARRY_OUT))
                .hasMessageContainingAll("far", "--allow-loss");
        assertThat(eraseAtAnyCost("zéd@example.org").report().failed())
                .extracting(RunReport.Failed::table)
                .containsExactly("far");
        story.rows("drop table far");
        assertNoTrace("example.org");
    }

    @Test
    void aFailuresMessageLosesTheValueToo() throws IOException {
        story.source("users", "key: email")
                .deliver("users", D23, HEADER, "1,ann@example.org,Ann")
                .deliver("users", D24, HEADER, "2,zed@example.org,Zed", "3,zed@example.org,Zed")
                .failure();
        assertThat(erase("zed@example.org", Upkeep.Mode.CARRY_OUT).report().warnings())
                .singleElement()
                .asString()
                .contains(D24, "not searched");
        assertNoTrace("zed@");
    }

    @Test
    void aValueThatWasNeverThereCostsNoHistory() {
        story.source("users", "")
                .deliver("users", D23, HEADER, "1,zed@example.org,Zed")
                .run();
        assertThat(erase("zde@example.org", Upkeep.Mode.CARRY_OUT).tables()).isEmpty();
        assertThat(erase("zde@example.org", Upkeep.Mode.CARRY_OUT).tables()).isEmpty();
        assertThat(story.rows(SqlRequest.of("from bronze.users").at("bronze.users=0")))
                .hasSize(1);
    }

    @Test
    void aSliceWhoseInputsAreGoneStopsTheEraseBeforeItBegins() {
        story.source("users", "keep: {all: 1d}").model("days", "kind: snapshot", "from bronze.users");
        story.deliver("users", D23, HEADER, "1,zed@example.org,Zed", "2,bo@example.org,Bo")
                .deliver("users", D24, HEADER, "1,zed@example.org,Zed")
                .run();
        story.varve().upkeep().vacuum(null, Duration.ZERO, Upkeep.Mode.CARRY_OUT);
        List<String> before = story.lakeFiles();

        assertThatThrownBy(() -> erase("zed@example.org", Upkeep.Mode.CARRY_OUT))
                .hasMessageContainingAll("days " + D23, "--allow-loss");
        assertThat(story.lakeFiles()).isEqualTo(before);
        assertThat(eraseAtAnyCost("zed@example.org").report().failed())
                .extracting(RunReport.Failed::table, RunReport.Failed::slice)
                .containsExactly(tuple("days", D23));
    }

    private void tagAndCorrect() {
        story.varve().upkeep().tag("audit");
        story.deliver("users", D23, HEADER, "1,new@example.org,Ann").run();
    }

    @Test
    void norDoesItAfterAnEarlierEraseOrAVacuum() {
        story.source("users", "key: id")
                .model("days", "kind: snapshot; freeze_after: 1d", "select email, 9 as n from bronze.users");
        story.deliver("users", D23, HEADER, "1,ann@example.org,Ann", "2,zed@example.org,Zed")
                .deliver("users", D24, HEADER, "3,bo@example.org,Bo")
                .run();
        erase("zed@example.org", Upkeep.Mode.CARRY_OUT);
        tagAndCorrect();

        assertThat(story.varve()
                        .upkeep()
                        .erase("bronze.users", "id", "9", Upkeep.Mode.CARRY_OUT)
                        .tables())
                .isEmpty();
        story.deliver("users", D23, HEADER, "1,newer@example.org,Ann").run();
        story.varve().upkeep().vacuum(null, Duration.ZERO, Upkeep.Mode.CARRY_OUT);
        Upkeep.Erased erased = erase("nobody@example.org", Upkeep.Mode.CARRY_OUT);

        assertThat(erased.tables()).isEmpty();
        assertThat(erased.report().isIdle()).isTrue();
        assertThat(story.rows(SqlRequest.of("select email from days order by 1").at("audit")))
                .containsExactly("ann@example.org", "bo@example.org");
        story.deliver("users", D25, HEADER, "4,nobody@example.org,No", "5,cy@example.org,Cy")
                .run();
        assertThat(story.latest("select name from bronze.users")).containsExactly("Cy");
    }

    @Test
    void aValueThatOnlyAFrozenSliceOrALogStillHasIsErased() throws IOException {
        story.source("users", "")
                .model("days", "kind: snapshot; freeze_after: 1d", "select upper(email) as address from bronze.users");
        story.deliver(
                        "users",
                        D23,
                        HEADER,
                        "1,a@example.org,Abe",
                        "2,middle@example.org,Mid",
                        "3,z@example.org,Zedekiah")
                .deliver("users", D24, HEADER, "1,a@example.org,Abe")
                .run();
        story.deliver("users", D23, HEADER, "1,a@example.org,Abe").run();
        story.varve().upkeep().vacuum(null, Duration.ZERO, Upkeep.Mode.CARRY_OUT);

        assertThat(story.varve()
                        .upkeep()
                        .allowingLoss()
                        .erase("bronze.users", "name", "Zedekiah", Upkeep.Mode.DRY_RUN)
                        .tables())
                .contains("bronze.users");
        assertThat(eraseAtAnyCost("middle@example.org").tables()).containsExactly("bronze.users", "days");
        assertNoTrace("MIDDLE@");
    }

    @Test
    void statusFailsUntilAnEraseIsFinishedAndAnotherValueDoesNotStartItAgain() {
        story.source("users", "")
                .model("middle", "", "from bronze.users")
                .model("orphan", "", "from middle")
                .deliver("users", D23, HEADER, "1,zed@example.org,Zed")
                .run();
        Stream.of("middle", "orphan").forEach(model -> story.delete("models/" + model + ".sql"));
        story.rows("drop table middle");
        eraseAtAnyCost("zed@example.org");
        story.run();

        assertThat(story.varve().status().tables().get(0).failed())
                .singleElement()
                .asString()
                .contains("unfinished", "varve erase bronze.users email=");
        assertThat(erase("nobody@example.org", Upkeep.Mode.CARRY_OUT).tables()).isEmpty();
        story.rows("drop table orphan");
        assertThat(story.varve().status().healthy()).isFalse();
        erase("zed@example.org", Upkeep.Mode.CARRY_OUT);
        assertThat(story.varve().status().healthy()).isTrue();
    }

    @Test
    void aFrozenSliceThatAnEraseTakesOutOfTheRangeStaysWithoutTheValue() throws IOException {
        story.source("users", "delivery: events, event_time: ts")
                .model(
                        "days",
                        "kind: interval; freeze_after: 1d; read: {bronze.users: {by: ts}}",
                        "select max(email) as email from bronze.users");
        story.deliver("users", D24, "ts,email", D23 + ",zed@example.org", D24 + ",ann@example.org")
                .run();

        RunReport report = erase("zed@example.org", Upkeep.Mode.CARRY_OUT).report();

        assertThat(report.failed()).isEmpty();
        assertThat(report.warnings()).singleElement().asString().contains("days keeps slices", D23);
        assertNoTrace("zed@");
    }

    @Test
    void anEmptyValueIsRefused() {
        story.source("users", "")
                .deliver("users", D23, HEADER, "1,zed@example.org,Zed")
                .run();

        assertThatThrownBy(() -> erase("", Upkeep.Mode.CARRY_OUT))
                .isInstanceOf(InvalidRequestException.class)
                .hasMessageContaining("empty");
    }
}
