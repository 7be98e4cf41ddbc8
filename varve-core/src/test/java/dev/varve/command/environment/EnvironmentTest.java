package dev.varve.command.environment;

import static dev.varve.Story.day;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.EnvironmentReport;
import dev.varve.InvalidRequestException;
import dev.varve.RunReport;
import dev.varve.RunRequest;
import dev.varve.SqlRequest;
import dev.varve.Story;
import dev.varve.Upkeep;
import dev.varve.Varve;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.assertj.core.api.ThrowableAssert;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What an environment builds, reads and leaves alone. */
public class EnvironmentTest {
    private static final String TOTALS = "select total::int from totals order by _slice";

    @RegisterExtension
    protected final Story story = new Story(variables()).set("lake", lake());

    private final Story dev = story.in("dev");
    private Story main;

    protected Map<String, String> variables() {
        return Map.of();
    }

    protected String lake() {
        return "lake";
    }

    @BeforeEach
    void buildProduction() {
        story.source("t", "key: id")
                .deliverDays("t", 0, 3)
                .model("totals", "kind: snapshot", "select sum(v) as total from days")
                .model("heads", "kind: snapshot", "select count(id) as n from days");
        edit("v").run();
        main = story.fixed();
    }

    private Story edit(String value) {
        return story.model("days", "kind: snapshot; key: id", "select id, " + value + " as v from bronze.t");
    }

    private List<String> ownTables() {
        return story.varve().environments().list().get(0).tables();
    }

    private static List<String> steps(RunReport report) {
        return report.built().stream()
                .map(built -> built.table() + " " + built.slice() + (built.adopted() ? " adopted" : ""))
                .toList();
    }

    @Test
    public void itBuildsWhatDiffersAndFollowsProduction() {
        edit("v + 10");
        assertThat(dev.run().built()).extracting(RunReport.Built::table).containsOnly("days", "totals");

        story.deliverDays("t", 3, 4).deliver("t", day(0), "id,v", "1,5");
        main.run();
        main.varve().upkeep().vacuum(null, Duration.ZERO, Upkeep.Mode.CARRY_OUT);
        List<String> expected = List.of("days " + day(0), "days " + day(3), "totals " + day(0), "totals " + day(3));

        assertThat(steps(dev.varve().plan(RunRequest.all())))
                .containsAll(expected)
                .doesNotContain("days " + day(1), "totals " + day(1));
        assertThat(steps(dev.run())).containsAll(expected).doesNotContain("days " + day(1), "totals " + day(1));
        assertThat(dev.rows(TOTALS)).containsExactly("15", "11", "12", "13");
        assertThat(story.rows(TOTALS)).containsExactly("5", "1", "2", "3");
        assertThat(dev.run().isIdle()).isTrue();
        assertThat(dev.varve().verify(List.of()).differences()).isEmpty();
    }

    @Test
    public void aPromotionAdoptsWhatHoldsInOneCommitAndOutlivesTheEnvironment() {
        edit("(v + 10)::double")
                .model("added", "kind: snapshot", "from days")
                .model("on_top", "kind: scd2; key: id", "from added");
        dev.run();
        story.deliver("t", day(1), "id,v", "1,7");
        main.run();
        long version = story.varve().describe("days").version();

        assertThat(steps(story.promote("dev")))
                .contains(
                        "days " + day(0) + " adopted",
                        "days " + day(1),
                        "totals " + day(2) + " adopted",
                        "added " + day(2) + " adopted",
                        "on_top null");
        story.varve().environments().drop("dev");

        assertThat(story.varve().describe("days").version()).isEqualTo(version + 1);
        assertThat(story.rows(TOTALS)).containsExactly("10", "17", "12");
        assertThat(story.run().isIdle()).isTrue();
        assertThat(story.varve().verify(List.of()).differences()).isEmpty();
        assertThat(story.varve().reproduce("totals", day(0), null).differences())
                .isEmpty();
        assertThat(story.varve().environments().list()).isEmpty();
    }

    @Test
    public void anEraseClearsIt() {
        edit("v + 10");
        dev.run();

        main.varve().upkeep().erase("bronze.t", "id", "1", Upkeep.Mode.CARRY_OUT);

        assertThat(ownTables()).isEmpty();
        assertThat(dev.warnings()).contains("dev is cleared");
        assertThat(dev.count("days")).isZero();
    }

    @Test
    void oneThatTheEraseCouldNotReachIsClearedBeforeItIsRead() {
        edit("v + 10").set("environments", "elsewhere");
        dev.run();

        main.varve().upkeep().erase("bronze.t", "id", "1", Upkeep.Mode.CARRY_OUT);

        assertThat(story.files("elsewhere", "parquet")).isNotEmpty();
        assertThat(dev.count("days")).isZero();
        assertThat(story.files("elsewhere", "parquet")).isEmpty();
    }

    @Test
    void anEditThatIsTakenBackLeavesNothing() {
        edit("v + 10").model("extra", "", "from days");
        dev.run();
        edit("v").delete("models/extra.sql");

        assertThat(dev.run().isIdle()).isTrue();
        assertThat(ownTables()).isEmpty();
        assertThat(story.varve().environments().list().get(0).bytes()).isLessThan(2_000);
    }

    @Test
    void aRangeKeepsWhatWasBuiltOutsideItAndTheDiffNamesTheRest() {
        edit("v + 10");
        dev.run(RunRequest.all().slice(day(0)));
        story.deliverDays("t", 3, 4);
        main.run();
        dev.run(RunRequest.all().from(day(3)));

        EnvironmentReport diff = story.varve().environments().diff("dev", List.of("days"));
        assertThat(dev.rows(TOTALS)).containsExactly("10", "1", "2", "13");
        assertThat(diff.tables())
                .singleElement()
                .extracting(EnvironmentReport.Table::slices)
                .isEqualTo(List.of(day(0), day(3)));
        assertThat(diff.untried()).containsExactly(new EnvironmentReport.Untried("days", List.of(day(1), day(2))));
    }

    @Test
    void theDiffPairsRowsWithOrWithoutAKey() {
        story.model(
                "days",
                "kind: snapshot; key: id",
                "select id, (v * 2)::double as v, 'x' as note from bronze.t union all select 2, 0, null where $slice = '"
                        + day(0) + "'");
        dev.run();

        List<EnvironmentReport.Table> tables =
                story.varve().environments().diff("dev", List.of()).tables();

        assertThat(tables)
                .extracting(table -> "%s +%s -%s %s %s %s"
                        .formatted(
                                table.table(),
                                table.added(),
                                table.removed(),
                                table.columnsChanged(),
                                table.columnsAdded(),
                                table.columnsRetyped().keySet()))
                .containsExactly(
                        "days +1 -0 {v=2} [note] [v]", "heads +0 -0 {n=1} [] []", "totals +0 -0 {total=2} [] [total]");
        assertThat(tables.get(0).samples().get(0).before())
                .containsEntry("v", "2.0")
                .doesNotContainKey("note");
    }

    @Test
    void anEditedModelThatFailsInOneSliceIsNotPromotedAtAll() {
        edit("case when v = 9 then error('no') else v + 10 end");
        dev.run();
        story.deliver("t", day(3), "id,v", "1,9");

        assertThat(story.varve().environments().promote("dev", RunRequest.all()).failed())
                .hasSize(1);
        assertThat(story.rows(TOTALS)).containsExactly("0", "1", "2");
    }

    @Test
    void anEditedSourceAndARunningTotalAreAdopted() {
        story.source("t", "key: id, columns: {v: double}")
                .model(
                        "running",
                        "kind: snapshot; read: {running: previous}; columns: {s: double}",
                        "select coalesce((select s from running), 0) + v as s from days");
        dev.run();

        RunReport report = story.promote("dev");

        assertThat(report.loaded()).hasSize(3).allMatch(RunReport.Loaded::adopted);
        assertThat(report.built()).isNotEmpty().allMatch(RunReport.Built::adopted);
        assertThat(story.rows("select max(s) from running")).containsExactly("3.0");
        assertThat(dev.run().isIdle()).isTrue();
        assertThat(ownTables()).isEmpty();
    }

    @Test
    void aPromotionFromAnotherProjectSaysSo() {
        edit("v + 10");
        dev.run();

        assertThat(main.varve().environments().promote("dev", RunRequest.all()).failed())
                .singleElement()
                .asString()
                .contains("Promote from the project that has the edit");
        assertThat(story.rows(TOTALS)).containsExactly("0", "1", "2");
    }

    @Test
    void noStatementChangesProduction() {
        story.rows("create table free as select 1 as n union all select 2");
        story.rows("create table doomed as select 1 as n");
        List<String> before = story.lakeFiles();

        Stream.of(
                        "update free set n = 5 where n = 1",
                        "insert into free values (7)",
                        "drop table doomed",
                        "create table own as from free")
                .forEach(dev::rows);
        dev.varve().upkeep().optimize(null, List.of(), Upkeep.TARGET_SIZE);
        dev.varve().upkeep().vacuum(null, Duration.ZERO, Upkeep.Mode.CARRY_OUT);

        assertThat(dev.rows("from own order by n")).containsExactly("2", "5", "7");
        assertThat(dev.rows(SqlRequest.of("from free order by n").at("free=0"))).containsExactly("1", "2");
        assertThat(dev.varve().tables()).doesNotContain("doomed");
        assertThat(story.rows("from free order by n")).containsExactly("1", "2");
        assertThat(story.varve().tables()).contains("doomed").doesNotContain("own");
        assertThat(story.lakeFiles()).isEqualTo(before);
        assertThat(story.promote("dev").warnings()).anyMatch(warning -> warning.contains("is not promoted"));
    }

    @Test
    void whatBelongsToProductionIsRefused() {
        Varve varve = dev.varve();
        List<ThrowableAssert.ThrowingCallable> calls = List.of(
                () -> varve.upkeep().tag("june"),
                () -> varve.publish(List.of()),
                () -> varve.upkeep().erase("bronze.t", "id", "1", Upkeep.Mode.CARRY_OUT),
                () -> varve.run(RunRequest.select("days").slice(day(1)).pin("bronze.t", day(0))));

        calls.forEach(call -> assertThatThrownBy(call)
                .isInstanceOf(InvalidRequestException.class)
                .hasMessageContaining("Leave out --env"));
        Stream.of("", "../x", "a/b", "prod", ".")
                .forEach(name -> assertThatThrownBy(story.in(name)::run).isInstanceOf(InvalidRequestException.class));
        assertThatThrownBy(() -> story.promote("other")).hasMessageContaining("There is no environment other");
        assertThatThrownBy(story.set("environments", ".")::run).hasMessageContaining("a folder of its own");
    }

    @Test
    void anEditThatHadNoFilesToBeTriedOnIsNamed() {
        story.delete("landing");
        story.source("t", "key: id, columns: {v: double}").source("other", "");
        dev.run();

        assertThat(story.varve().environments().diff("dev", List.of()).untried())
                .extracting(EnvironmentReport.Untried::table)
                .containsExactlyInAnyOrder("bronze.t", "bronze.other");
    }

    @Test
    void forcedSlicesThatAPromotionLeavesFrozenAreNamed() {
        story.model("cold", "kind: snapshot; freeze_after: 1d", "select v from bronze.t")
                .run();
        story.model("cold", "kind: snapshot; freeze_after: 1d", "select v + 1 as v from bronze.t");
        dev.run(RunRequest.select("cold").force());

        assertThat(story.promote("dev").warnings()).anyMatch(warning -> warning.contains("give --force"));
    }
}
