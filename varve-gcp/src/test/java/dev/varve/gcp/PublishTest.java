package dev.varve.gcp;

import static dev.varve.Story.D23;
import static dev.varve.Story.D24;
import static dev.varve.Story.D25;
import static dev.varve.Story.D26;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.varve.Progress;
import dev.varve.PublishReport;
import dev.varve.Restatement;
import dev.varve.Story;
import dev.varve.Upkeep;
import dev.varve.lake.lock.Waiting;
import dev.varve.lake.storage.LocalStorage;
import dev.varve.lake.storage.Storage;
import dev.varve.project.FileLine;
import dev.varve.project.PublishTarget;
import dev.varve.shared.schema.Schema;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.text.Json;
import dev.varve.shared.time.Grain;
import dev.varve.spi.Warehouse;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PublishTest {
    @AutoClose
    final BigQueryStandIn service = new BigQueryStandIn();

    @RegisterExtension
    final Story story =
            new Story(Map.of("BIGQUERY_EMULATOR_HOST", service.url(), "GOOGLE_OAUTH_ACCESS_TOKEN", StandIn.TOKEN)).hr();

    private PublishReport publish(String tables) {
        story.set("publish", "{warehouse: {bigquery: {project: acme, dataset: hr}, tables: [" + tables + "]}}")
                .run();
        return story.varve().publish(List.of());
    }

    private List<String> published(String tables) {
        PublishReport report = publish(tables);
        assertThat(report.failed()).isEmpty();
        return report.published().stream().map(PublishReport.Sent::slice).toList();
    }

    @Test
    void aDryRunAndRestatedNameThePartitionThatWouldBeReplaced() {
        published("silver.staff");
        story.varve().upkeep().tag("sent");
        story.deliver("employees", D23, "id,code", "7,HR").run();

        PublishReport foreseen = story.varve().planPublish(List.of(), false);

        assertThat(foreseen.published()).singleElement().matches(PublishReport.Sent::replaces);
        assertThat(story.varve().restated("sent", List.of()).copies())
                .extracting(Restatement.Copy::slice)
                .containsExactly(D23);
        assertThat(service.rows.get("silver_staff$20200623")).hasSize(2);
        assertThat(story.varve().publish(List.of())).isEqualTo(foreseen);
    }

    @Test
    void onlyChangedSlicesAreSentAndDroppedOnesGo() {
        assertThat(published("silver.staff")).containsExactly(D23, D24, D25);
        assertThat(BigQueryStandIn.columns(service.tables.get("silver_staff").at("/schema/fields")))
                .contains("_sources REPEATED RECORD", "_sources.version INTEGER", "_slice DATE");
        assertThat(published("silver.staff")).isEmpty();

        story.deliver("employees", D23, "id,code", "7,HR");
        assertThat(published("silver.staff")).containsExactly(D23);
        assertThat(service.rows.get("silver_staff$20200623")).containsExactly("7 Personnel");

        story.source("departments", "key: code, exclude: ['*25*']");
        assertThat(publish("silver.staff").removed())
                .extracting(PublishReport.Sent::slice)
                .containsExactly(D25);
        assertThat(service.rows).containsOnlyKeys("silver_staff$20200623", "silver_staff$20200624");
        assertThat(story.varve()
                        .upkeep()
                        .erase("bronze.employees", "id", "7", Upkeep.Mode.CARRY_OUT)
                        .published())
                .containsExactly("acme.hr.silver_staff");
        assertThat(published("silver.staff")).containsExactly(D23);
        assertThat(service.rows.get("silver_staff$20200623")).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"week, 2020-W26, DAY, 20200621", "quarter, 2020-Q1, MONTH, 202004", "year, 2020, YEAR, 2020"})
    void aSliceOfTheCalendarIsInThePartitionOfItsFirstDay(String grain, String slice, String type, String partition) {
        story.set("calendar", "{week_starts: sunday, year_starts: april}")
                .model("m", "kind: snapshot; grain: " + grain, "select count(*) as n from bronze.employees");

        assertThat(published("m")).containsExactly(slice);
        assertThat(service.tables.values())
                .singleElement()
                .matches(table -> table.at("/timePartitioning/type").asText().equals(type));
        assertThat(service.rows.keySet()).singleElement().asString().endsWith("m$" + partition);
    }

    @Test
    void aNewColumnIsAddedAndANewTypeMakesTheTableAnew() {
        published("bronze.employees");
        story.deliver("employees", D25, "pay,code,id", "5,HR,1");
        assertThat(published("bronze.employees")).containsExactly(D25);
        assertThat(service.rows.get("bronze_employees$20200625")).containsExactly("1 HR 5");
        story.deliver("employees", D26, "pay,code,id", "5.5,HR,1");
        PublishReport report = publish("bronze.employees");
        assertThat(report.published()).hasSize(4);
        assertThat(report.warnings()).singleElement().asString().contains("made anew");
    }

    @Test
    void descriptionsReachTheCopyWithoutALoadAndOthersStay() {
        Supplier<List<String>> descriptions = () ->
                service.tables.get("bronze_employees").at("/schema/fields").findValuesAsText("description");
        published("bronze.employees");
        ((ObjectNode) service.tables.get("bronze_employees").at("/schema/fields/1")).put("description", "Theirs");

        story.source("employees", "key: id, columns: {id: {description: " + "x".repeat(2_000) + "}}");
        assertThat(published("bronze.employees")).isEmpty();
        assertThat(descriptions.get()).containsExactly("x".repeat(1_023) + "…", "Theirs");

        story.source("employees", "key: id");
        published("bronze.employees");
        assertThat(descriptions.get()).containsExactly("", "Theirs");
    }

    @Test
    void everyGrainHasItsPartitionsAndAnUnslicedTableGoesWhole() {
        story.source("clicks", "delivery: events, event_time: ts")
                .deliver("clicks", D23, "ts", D23 + "T14:30:00Z")
                .model(
                        "hours",
                        "kind: interval; grain: hour",
                        "select sum(1) as n, map {'a': 1} as m from bronze.clicks")
                .model("months", "kind: interval; grain: month", "select [1] as l from bronze.clicks")
                .model("history", "kind: scd2; key: id", "from bronze.employees");
        published("hours, months, history");
        assertThat(service.rows)
                .containsOnlyKeys("hours$2020062314", "months$202006", "history")
                .containsEntry("hours$2020062314", List.of("1 {\"a\":1}"));
        assertThat(service.rows.get("history")).hasSize(4);
    }

    @Test
    @Tag("slow")
    void whatPassesIsTriedAgainAndWhatDoesNotIsResumed() {
        service.refuse("POST .*/tables", new StandIn.Rejection(403, "rateLimitExceeded", "Exceeded rate limits"));
        service.answersToLose = 1;
        service.jobErrors.addAll(List.of("backendError", "quotaExceeded"));
        PublishReport first = publish("silver.staff");
        assertThat(first.failed()).singleElement().asString().contains("quotaExceeded", "goes on from here");
        assertThat(published("silver.staff"))
                .containsExactly(first.failed().get(0).slice());
        assertThat(service.loads).isEqualTo(3);

        service.tables.clear();
        assertThat(published("silver.staff")).hasSize(3);
    }

    @Test
    void someoneElsesTableIsLeftAloneAndTheLimitIsToldBeforeItIsMet() {
        service.tables.put("silver_staff", Json.object());
        assertThat(publish("silver.staff").failed()).singleElement().asString().contains("Varve did not make it");
        assertThatThrownBy(() -> publish("silver.stuff")).hasMessageContaining("Did you mean silver.staff");

        PublishTarget.Dataset target = new PublishTarget.Dataset(
                "w", new FileLine("varve.yaml", 1), "acme", "hr", PublishTarget.Only.ALL, List.of());
        Function<String, Warehouse> open = token -> new BigQuery.Plugin()
                .open(target, Map.of("BIGQUERY_EMULATOR_HOST", service.url(), "GOOGLE_OAUTH_ACCESS_TOKEN", token));
        List<String> warnings = new ArrayList<>();
        IntFunction<String> prepare = slices -> open.apply(StandIn.TOKEN)
                .prepare(
                        TableName.parse("t"),
                        Schema.of(Grain.DAY.column().orElseThrow()),
                        Grain.DAY,
                        slices,
                        warnings::add);
        assertThat(prepare.apply(9_000)).isNotEmpty();
        assertThat(warnings).singleElement().asString().contains("10,000 partitions");
        assertThatThrownBy(() -> prepare.apply(10_001)).hasMessageContaining("10,001 slices");
        assertThatThrownBy(() -> open.apply("mistaken"))
                .hasMessageContaining("Cannot open the dataset")
                .hasMessageNotContaining("mistaken");
    }

    @Test
    void whatAnotherWriterCommitsWhileAPublishWaitsIsPublished() {
        published("silver.staff");
        Path table = story.root().resolve("lake/silver/staff");
        story.deliver("employees", D23, "id,code", "7,HR").run();
        Path entry = table.resolve("_delta_log/%020d.json".formatted(1));
        Path aside = story.root().resolve("entry");
        assertThat(entry.toFile().renameTo(aside.toFile())).isTrue();
        Storage.Lease other = new LocalStorage(story.root().resolve("lake")).lease(Waiting.SILENTLY);

        PublishReport report = story.varve()
                .reportingTo(new Progress() {
                    @Override
                    public void waiting() {
                        assertThat(aside.toFile().renameTo(entry.toFile())).isTrue();
                        other.close();
                    }
                })
                .publish(List.of());

        assertThat(report.published()).extracting(PublishReport.Sent::slice).containsExactly(D23);
    }

    @Test
    void aCopyFollowsItsTableToANewName() {
        published("bronze.departments");
        story.delete("models");
        story.withoutSource("departments")
                .source("teams", "files: 'landing/departments_{date}*', key: code, was: bronze.departments");

        assertThat(published("bronze.departments")).containsExactly(D23, D24, D25);
        assertThat(service.tables).containsOnlyKeys("bronze_teams");
    }

    @Test
    void anUnslicedTableKeepsItsPolicyTagsAndIsNotMadeAnewWithoutThem() {
        story.model("all_staff", "kind: table", "select 1 as id");
        published("all_staff");
        ObjectNode id = (ObjectNode) service.tables.get("all_staff").at("/schema/fields/0");
        id.putObject("policyTags").putArray("names").add("personal");

        story.model("all_staff", "kind: table", "select 2 as id, 'HR' as code");
        published("all_staff");
        assertThat(service.rows.get("all_staff")).containsExactly("2 HR");
        assertThat(service.tables
                        .get("all_staff")
                        .at("/schema/fields/0/policyTags/names/0")
                        .asText())
                .isEqualTo("personal");

        story.model("all_staff", "kind: table", "select 'two' as id");
        assertThat(publish("all_staff").failed()).singleElement().asString().contains("policy tags");
        assertThat(service.rows.get("all_staff")).containsExactly("2 HR");
    }

    @Test
    void partitionsThatExpireAreToldOfAndSentAgainOnceTheyStay() {
        service.defaultPartitionExpiry = Duration.ofDays(60).toMillis();
        assertThat(publish("silver.staff").warnings())
                .singleElement()
                .asString()
                .contains("more than 60 days old");
        assertThat(published("silver.staff")).isEmpty();

        service.tables
                .get("silver_staff")
                .withObjectProperty("timePartitioning")
                .remove("expirationMs");
        story.source("departments", "key: code, exclude: ['*25*']");
        PublishReport report = publish("silver.staff");
        assertThat(report.warnings()).isEmpty();
        assertThat(report.published()).extracting(PublishReport.Sent::slice).containsExactly(D23, D24);
        assertThat(service.rows).containsOnlyKeys("silver_staff$20200623", "silver_staff$20200624");
    }

    @Test
    void aTimeWithoutAZoneIsADatetimeUnlessItsColumnIsThereAsATimestamp() {
        story.source("t", "columns: {opens: timestamp_ntz}").deliver("t", D23, "opens", "2020-06-23 09:00");
        published("bronze.t");
        assertThat(BigQueryStandIn.columns(service.tables.get("bronze_t").at("/schema/fields")))
                .contains("opens DATETIME");

        ((ObjectNode) service.tables.get("bronze_t").at("/schema/fields/0")).put("type", "TIMESTAMP");
        story.deliver("t", D24, "opens", "2020-06-24 09:00");

        assertThat(published("bronze.t")).containsExactly(D24);
        assertThat(BigQueryStandIn.columns(service.tables.get("bronze_t").at("/schema/fields")))
                .contains("opens TIMESTAMP");
    }
}
