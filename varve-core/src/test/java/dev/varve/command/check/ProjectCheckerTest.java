package dev.varve.command.check;

import static dev.varve.Story.D23;
import static dev.varve.Story.D25;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.CheckReport;
import dev.varve.RunReport;
import dev.varve.RunRequest;
import dev.varve.Story;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class ProjectCheckerTest {
    @RegisterExtension
    final Story story = new Story().hr();

    private CheckReport check(String... selectors) {
        return story.varve().check(List.of(selectors));
    }

    private List<String> places() {
        return check().problems().stream()
                .map(problem -> "%s %s:%s".formatted(problem.table(), problem.file(), problem.line()))
                .toList();
    }

    @Test
    void eachCauseIsReportedOnceWhereItLies() {
        story.write("macros/m.sql", "\n\ncreate macro broken(x) as x + nothing");
        story.model("seen", "kind: view", "select\nid,\nnmae from silver.staff")
                .model("behind_view", "", "from seen")
                .model("further", "", "from behind_view");
        story.model("one", "", "select broken(1) as v").model("two", "", "select broken(2) as v");
        story.model(
                "settings",
                "key: idd; expect:\n- {check: id > 0}\n- {check: sum(pay) > 0}\n- {references: {id: bronze.employees.idd}}",
                "select id from silver.staff");
        story.model("behind_settings", "", "select\nname from settings")
                .model("lost", "", "select 1 as v\nfrom silver.staf");

        assertThat(places())
                .containsExactlyInAnyOrder(
                        "seen models/seen.sql:6",
                        "one macros/m.sql:3",
                        "settings models/settings.sql:2",
                        "settings models/settings.sql:5",
                        "settings models/settings.sql:6",
                        "behind_settings models/behind_settings.sql:5",
                        "lost models/lost.sql:5");
        assertThat(check().unchecked()).containsExactlyInAnyOrder("behind_view", "further", "two");
        assertThat(check("silver.*").ok()).isTrue();
        assertThat(story.root().resolve("lake")).doesNotExist();
    }

    @Test
    void theLockFileStandsInForSourcesAndFreeTables() {
        story.rows("create table rates as select 1 as id, {'a': [1.5]} as detail");
        story.model("joined", "", "select name, detail.a[1] as rate from silver.staff join rates using (id)")
                .run();
        assertThat(story.varve().checkAndSave(List.of()).ok()).isTrue();
        story.delete("lake");
        story.delete("landing");

        assertThat(check()).isEqualTo(new CheckReport(true, List.of(), List.of(), List.of()));
        story.source("departments", "key: code, columns: {title: {was: name}}");
        assertThat(places()).containsExactly("silver.staff models/silver/staff.sql:5");
        story.delete("sources.lock.yaml");
        assertThat(check().unchecked()).contains("bronze.employees", "silver.staff");
    }

    @Test
    void aDeclarationAloneServesAndSaysThatItMayBeIncomplete() {
        story.source("t", "key: id, columns: {v: long, w: {was: x}}");
        story.model(
                "m", "", "select id + 1 as next, lower(id) as text, sum(v) + sum(w) as v from bronze.t group by all");
        assertThat(check("m").problems()).isEmpty();

        story.model("m", "", "select other from bronze.t");
        assertThat(check("m").problems())
                .singleElement()
                .extracting(CheckReport.Problem::message)
                .asString()
                .contains("other", "check --save");
    }

    @Test
    void aColumnInAFileThatIsNotLoadedYetCounts() {
        story.run();
        story.model("m", "", "select mail from bronze.employees");
        assertThat(check().ok()).isFalse();

        story.deliver("employees", D25, "id,code,Mail", "1,HR,a");
        assertThat(check().ok()).isTrue();
        assertThat(story.varve().plan(RunRequest.all()).succeeded()).isTrue();
    }

    @Test
    void aPlanFailsTheReaderOfARenamedColumnAndBlocksItsReaders() {
        story.model("names", "", "select name from silver.staff")
                .model("count", "", "select count(*) as n from names")
                .run();
        story.model("silver.staff", "kind: snapshot", "select id, code as title from bronze.employees");

        RunReport plan = story.varve().plan(RunRequest.all());

        assertThat(plan.failed())
                .singleElement()
                .satisfies(failed -> assertThat(failed.table() + " " + failed.message())
                        .startsWith("names models/names.sql, line 4"));
        assertThat(plan.blocked()).extracting(RunReport.Blocked::table).containsExactly("count");
        assertThat(story.varve().plan(RunRequest.select("names")).succeeded()).isTrue();
    }

    @Test
    void everyKindShowsItsReadersWhatARunWould() {
        story.model(
                "history",
                "kind: scd2; key: id; expect: [{check: id > 0, else: quarantine}]",
                "select id, name from silver.staff");
        story.model(
                "merged",
                "kind: merge; key: id; order_by: _slice; delete_when: id = 0; partition_by: name",
                "select id, name, _slice from silver.staff");
        story.model(
                "marked",
                "kind: merge; key: id; watermark: {column: id}",
                "select id from merged where id > $watermark");
        story.model(
                "total",
                "kind: snapshot; read: {total: previous}; columns: {n: long}",
                "select count(*) + coalesce((select n from total), 0) as n, $today as d from silver.staff");
        story.model(
                "all_of_them",
                "",
                "select _valid_to as v, r.reason, r._slice as s, t._sources as o, t.d, m._inserted_at as i from history, history__rejects r, total t, marked m");
        story.model("wide", "", "pivot (select id, name from silver.staff) on name using count(*)")
                .model("of_wide", "", "select people from wide");

        assertThat(check()).isEqualTo(new CheckReport(true, List.of(), List.of("wide", "of_wide"), List.of()));
        story.run();
        assertThat(check().unchecked()).containsExactly("wide");
    }

    @Test
    void itRepeatsTheWarningsOfAFirstBuild() {
        story.model("old", "kind: snapshot; freeze_after: 1d", "select id, name from silver.staff")
                .run();
        story.model("old", "kind: snapshot; freeze_after: 1d", "select id, 1 as fresh from silver.staff");
        story.model(
                "reader",
                "kind: snapshot; columns: {nmae: {description: Who}}",
                "select _slice, name, fresh, current_date as d from old");

        assertThat(check().ok()).isTrue();
        assertThat(String.join("\n", check().warnings()))
                .contains(
                        "uses fresh, which is null for " + D23,
                        "uses name, which the query of old no longer gives",
                        "selects _slice",
                        "uses current_date",
                        "describes the column nmae");
    }

    @Test
    void aColumnWhoseFirstRecordsAreEmptyMayHaveAnyType() {
        story.source("t", "")
                .deliver("t", D23, "id,refund", "1,\n".repeat(1500) + "2,2.5")
                .model("m", "", "select sum(refund) as s from bronze.t");

        assertThat(check().problems()).isEmpty();
    }
}
