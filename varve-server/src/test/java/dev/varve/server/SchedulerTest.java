package dev.varve.server;

import static dev.varve.Story.D23;
import static dev.varve.Story.D25;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.sun.net.httpserver.HttpServer;
import dev.varve.Servers;
import dev.varve.Story;
import dev.varve.lake.lock.Waiting;
import dev.varve.lake.storage.LocalStorage;
import dev.varve.lake.storage.Storage;
import dev.varve.server.job.Alerts;
import dev.varve.server.job.CronJob;
import dev.varve.server.job.Scheduler;
import dev.varve.server.run.RunFilter;
import dev.varve.server.run.RunOutcome;
import dev.varve.server.run.RunQueue;
import dev.varve.server.run.RunRecord;
import dev.varve.shared.text.Json;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Clock;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The clock is turned by hand. */
class SchedulerTest {
    @RegisterExtension
    final Story story = new Story().hr().timezone("Europe/Berlin");

    private final List<String> log = new CopyOnWriteArrayList<>();

    private final class Parts implements AutoCloseable {
        final LiveProject project = new LiveProject(story.root(), Map.of(), Clock.systemUTC(), log::add);
        final RunQueue runs = new RunQueue(project, log::add);
        final Alerts alerts = new Alerts(project, runs, () -> "http://varve.test", log::add);
        final Scheduler scheduler = new Scheduler(project, runs, alerts, log::add);
        private Instant clock = Instant.EPOCH;

        Parts() {
            runs.start();
        }

        /** Gives the number of runs so far, once those that are due have ended. */
        int at(String time) {
            clock = Instant.parse(time);
            scheduler.tick(clock);
            Servers.await("the runs", () -> runs.open() == 0);
            scheduler.tick(clock);
            return runs.latest(RunFilter.ALL, 100).size();
        }

        /** Lets the seconds pass until something has happened. */
        void await(Callable<Boolean> condition) {
            Servers.await("the alerts", () -> {
                clock = clock.plusSeconds(1);
                scheduler.tick(clock);
                return condition.call();
            });
        }

        @Override
        public void close() {
            runs.close();
            project.close();
        }
    }

    @Test
    void aJobRunsAtItsLocalTimeAndOnceAfterDowntime() {
        story.set("jobs", "{nightly: {cron: '0 2 * * *', select: [+silver.*]}}");
        try (Parts first = new Parts()) {
            assertThat(Stream.of(
                                    "2020-06-24T12:00:00Z",
                                    "2020-06-24T23:59:59Z",
                                    "2020-06-25T00:00:00Z",
                                    "2020-06-25T00:00:30Z")
                            .map(first::at))
                    .containsExactly(0, 0, 1, 1);
        }
        assertThat(story.staff(D25)).hasSize(3);
        try (Parts second = new Parts()) {
            assertThat(Stream.of("2020-06-30T12:00:00Z", "2020-06-30T12:01:00Z", "2020-07-01T00:00:01Z")
                            .map(second::at))
                    .containsExactly(2, 2, 3);
        }
    }

    @Test
    void aJobPublishesAfterARunWithoutAFailure() {
        story.set("publish", "{out: {files: 'out/{date}.csv', tables: [silver.staff]}}")
                .set("jobs", "{often: {cron: '* * * * *', publish: [out]}}");
        story.write("out/" + D23 + ".csv", "not Varve's");
        try (Parts parts = new Parts()) {
            parts.at("2020-06-25T00:00:30Z");
            parts.at("2020-06-25T00:01:00Z");
            assertThat(parts.runs.latest(RunFilter.ALL, 1).get(0).summary())
                    .isEqualTo("5 loaded, 3 built, 2 published, 1 failed");
            assertThat(parts.runs.latest(RunFilter.ALL, 1).get(0).verdict()).isEqualTo(RunOutcome.FAILED);

            story.delete("out/" + D23 + ".csv");
            story.deliver("employees", D25, "id,code", "1,IT", "1,HR");
            parts.at("2020-06-25T00:02:00Z");
            assertThat(parts.runs
                            .latest(RunFilter.ALL, 1)
                            .get(0)
                            .report()
                            .path("warnings")
                            .toString())
                    .contains("Nothing was published");
            assertThat(story.files("out", "csv")).hasSize(2);
        }
        story.set("jobs", "{often: {cron: '* * * * *', publish: [typo]}}");
        try (Parts parts = new Parts()) {
            assertThatThrownBy(parts.project::current).hasMessageContaining("The targets under publish are out");
        }
    }

    @Test
    void aRetryThatWaitsHoldsUpNoScheduleAndAnEditClearsIt() {
        story.deliver("employees", D25, "id,code", "1")
                .set("jobs", "{hourly: {cron: '0 * * * *', retries: 5, retry_after: 1d}}");
        try (Parts parts = new Parts()) {
            assertThat(Stream.of("00:30", "01:00", "02:00").map(time -> parts.at("2020-06-25T" + time + ":00Z")))
                    .containsExactly(0, 1, 2);

            story.set("jobs", "{hourly: {cron: '0 * * * *', retries: 5, retry_after: 10m}}");
            assertThat(Stream.of("02:05", "02:15").map(time -> parts.at("2020-06-25T" + time + ":00Z")))
                    .containsExactly(2, 3);

            story.set("jobs", "{hourly: {cron: '0 * * * *'}}");
            assertThat(Stream.of("02:40", "03:00").map(time -> parts.at("2020-06-25T" + time + ":00Z")))
                    .containsExactly(3, 4);
            assertThat(parts.runs.latest(RunFilter.ALL, 4))
                    .extracting(RunRecord::attempt)
                    .containsExactly(1, 3, 2, 1);
        }
    }

    @Test
    void anAlertNamesTheOwner() throws IOException {
        try (Hook hook = new Hook();
                Parts parts = new Parts()) {
            story.source("employees", "owner: People team")
                    .deliver("employees", D25, "id,code", "1")
                    .set("jobs", hook.job("exclude: silver.*"));
            Stream.of("24T23:00:00", "25T00:00:00").forEach(time -> parts.at("2020-06-" + time + "Z"));
            parts.await(() -> !hook.told.isEmpty());

            assertThat(hook.told.get(0).path("text").asText())
                    .contains("People team owns bronze.employees.")
                    .doesNotContain("blocked");
            assertThat(hook.told.get(0).at("/owners/bronze.employees").asText()).isEqualTo("People team");
        }
    }

    @Test
    void aJobDoesNotOverlapItself() {
        story.set("jobs", "{often: {cron: '* * * * *'}}");
        try (Parts parts = new Parts()) {
            try (Storage.Lease lease = new LocalStorage(story.root().resolve("lake")).lease(Waiting.SILENTLY)) {
                IntStream.range(0, 5)
                        .forEach(minute -> parts.scheduler.tick(
                                Instant.parse("2020-06-25T00:00:00Z").plusSeconds(60L * minute)));
                assertThat(parts.runs.open()).isEqualTo(1);
            }
        }
    }

    /** An address that takes alerts while it is up. */
    private static final class Hook implements AutoCloseable {
        final List<JsonNode> told = new CopyOnWriteArrayList<>();
        final HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        volatile boolean up = true;

        Hook() throws IOException {
            server.createContext("/secret-path", exchange -> {
                JsonNode body = Json.parse(new String(exchange.getRequestBody().readAllBytes(), UTF_8));
                exchange.sendResponseHeaders(up && told.add(body) ? 204 : 503, -1);
                exchange.close();
            });
            server.start();
        }

        String job(String settings) {
            return "{nightly: {cron: '0 2 * * *', %s, on_failure: 'http://127.0.0.1:%s/secret-path'}}"
                    .formatted(settings, server.getAddress().getPort());
        }

        @Override
        public void close() {
            server.stop(0);
        }
    }

    @Test
    void restartsLoseNeitherTheCountOfTriesNorTheAlert() throws IOException {
        try (Hook hook = new Hook()) {
            hook.up = false;
            story.deliver("employees", D25, "id,code", "1").set("jobs", hook.job("retries: 2"));
            try (Parts parts = new Parts()) {
                assertThat(Stream.of("24T23:00:00", "25T00:00:00", "25T00:00:59", "25T00:01:00")
                                .map(time -> parts.at("2020-06-" + time + "Z")))
                        .containsExactly(0, 1, 1, 2);
            }
            try (Parts parts = new Parts()) {
                assertThat(Stream.of("25T00:02:00", "25T00:09:00").map(time -> parts.at("2020-06-" + time + "Z")))
                        .containsExactly(3, 3);
                parts.await(() -> parts.alerts.undelivered().size() == 1);
            }
            hook.up = true;
            try (Parts parts = new Parts()) {
                parts.at("2020-06-25T09:00:00Z");
                parts.await(
                        () -> !hook.told.isEmpty() && parts.alerts.undelivered().isEmpty());
            }
            JsonNode alert = hook.told.get(0);
            assertThat(alert.at("/failed/0/table").asText() + " "
                            + alert.path("job").asText())
                    .isEqualTo("bronze.employees nightly");
            assertThat(alert.path("text").asText())
                    .contains(
                            "bronze.employees " + D25 + " failed",
                            "http://varve.test/runs/" + alert.path("id").asText());
            assertThat(log).noneMatch(line -> line.contains("secret-path"));
        }
    }

    @ParameterizedTest
    @CsvSource({
        "blocked,waits blocked",
        "overdue,bronze.silent is overdue",
        "rejects,bronze.departments 2020-06-25: 1 row rejected"
    })
    void aJobThatSucceedsAlertsOnWhatItAsksFor(String kind, String expected) throws IOException {
        try (Hook hook = new Hook()) {
            story.source("silent", "fresh_within: 1d")
                    .model("waits", "kind: table", "from bronze.silent")
                    .source("departments", "key: code, on_bad_row: quarantine")
                    .deliver("departments", D25, "code,name", "HR,People", "IT")
                    .set("jobs", hook.job("alert_on: [failed, " + kind + "]"));
            try (Parts parts = new Parts()) {
                Stream.of("2020-06-24T23:00:00Z", "2020-06-25T00:00:00Z").forEach(parts::at);
                parts.await(() -> !hook.told.isEmpty());
            }
            assertThat(hook.told.get(0).path("alerts"))
                    .extracting(JsonNode::asText)
                    .containsExactly(kind);
            assertThat(hook.told.get(0).path("text").asText()).contains(expected);
        }
    }

    @Test
    void aJobTellsOfASliceThatItHasRestatedAfterATag() throws IOException {
        try (Hook hook = new Hook()) {
            story.set("jobs", hook.job("alert_on: [restated]")).run();
            story.varve().upkeep().tag("sent");
            story.deliver("employees", Story.D23, "id,code", "1,IT")
                    .deliver("departments", Story.D26, "code,name", "IT,New");
            try (Parts parts = new Parts()) {
                Stream.of("2020-06-24T23:00:00Z", "2020-06-25T00:00:00Z").forEach(parts::at);
                parts.await(() -> !hook.told.isEmpty());
            }
            assertThat(hook.told.get(0).path("restated"))
                    .extracting(JsonNode::asText)
                    .containsExactly("bronze.employees", "silver.staff");
            assertThat(hook.told.get(0).path("text").asText()).contains("silver.staff 2020-06-23 has been restated");
        }
    }

    @Test
    void anEditedScheduleHasMissedNothingAndOneThatNeverFiresIsRefused() {
        story.set("jobs", "{nightly: {cron: '0 22 * * *'}}");
        try (Parts parts = new Parts()) {
            parts.at("2020-06-24T06:00:00Z");
            story.set("jobs", "{nightly: {cron: '0 9 * * *'}}");
            assertThat(Stream.of("2020-06-24T12:00:00Z", "2020-06-25T07:00:00Z").map(parts::at))
                    .containsExactly(0, 1);
            story.set("jobs", "{nightly: {cron: '0 2 30 2 *'}}");
            assertThat(parts.project.error().orElseThrow()).contains("would never run");
        }
    }

    @ParameterizedTest
    @CsvSource({
        "30 2 * * *,2020-03-28T12:00:00Z,2020-03-29T01:30:00Z 2020-03-30T00:30:00Z",
        "30 2 * * *,2020-10-24T12:00:00Z,2020-10-25T00:30:00Z 2020-10-26T01:30:00Z",
        "30 * * * *,2020-10-25T00:00:00Z,2020-10-25T00:30:00Z 2020-10-25T01:30:00Z"
    })
    void aChangeOfTheClocksNeitherLosesNorDoublesARun(String cron, String from, String expected) {
        story.set("jobs", "{j: {cron: '" + cron + "'}}");
        try (Parts parts = new Parts()) {
            CronJob job = parts.project.current().jobs().get(0);
            Instant first = job.after(Instant.parse(from)).orElseThrow();
            assertThat(first + " " + job.after(first).orElseThrow()).isEqualTo(expected);
        }
    }

    @Test
    void onlyAServerNeedsItsSettingsToBeRight() {
        story.set("jobs", "{j: {cron: nightly, on_failure: '${HOOK}'}}").run();
        assertThatThrownBy(() -> new Served(story)).hasMessageContaining("no HOOK");
        assertThatThrownBy(() -> new Served(story, "HOOK", ""))
                .hasMessageContaining("varve.yaml")
                .hasMessageContaining("not a cron line");
        assertThatThrownBy(story.set("jobs", "{j: {corn: x}}")::run).hasMessageContaining("Did you mean cron");
    }

    @ParameterizedTest
    @CsvSource({
        "slack, text, /text",
        "google_chat, text, /text",
        "teams, type attachments, /attachments/0/content/body/1/inlines/0/text"
    })
    void aChatGetsOnlyWhatItKnowsAndHasRoomFor(String format, String fields, String reason) throws IOException {
        try (Hook hook = new Hook()) {
            IntStream.range(0, 12)
                    .forEach(i -> story.model(
                                    "m" + i,
                                    "kind: snapshot",
                                    "select error('<users/all> ' || repeat('&ü', 300)) as e from bronze.employees")
                            .model("reader" + i, "kind: snapshot", "from m" + i));
            story.set("jobs", hook.job("alert_on: [failed, blocked], alert_format: " + format));
            try (Parts parts = new Parts()) {
                Stream.of("24T23:00:00Z", "25T00:00:00Z").forEach(time -> parts.at("2020-06-" + time));
                parts.await(() -> !hook.told.isEmpty());
            }

            JsonNode message = hook.told.get(0);
            assertThat(message.fieldNames()).toIterable().containsExactly(fields.split(" "));
            assertThat(message.at(reason).asText())
                    .contains("failed", "users/all")
                    .hasSizeLessThan(4_000);
            assertThat(message.toString()).contains("http://varve.test/runs/").hasSizeLessThan(8_000);
            assertThat(message.path("text").asText()).doesNotContain("<users/all>");
        }
    }
}
