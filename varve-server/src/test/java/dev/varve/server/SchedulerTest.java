package dev.varve.server;

import static dev.varve.Story.D25;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.sun.net.httpserver.HttpServer;
import dev.varve.Servers;
import dev.varve.Story;
import dev.varve.storage.LocalStorage;
import dev.varve.storage.Storage;
import dev.varve.text.Json;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Clock;
import java.time.Instant;
import java.util.List;
import java.util.Map;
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
        final Scheduler scheduler = new Scheduler(project, runs, log::add);

        Parts() {
            runs.start();
        }

        /** Gives the number of runs so far, once those that are due have ended. */
        int at(String time) {
            scheduler.tick(Instant.parse(time));
            Servers.await("the runs", () -> runs.open() == 0);
            scheduler.tick(Instant.parse(time));
            return runs.latest(100).size();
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
    void aJobDoesNotOverlapItself() {
        story.set("jobs", "{often: {cron: '* * * * *'}}");
        try (Parts parts = new Parts()) {
            try (Storage.Lease lease = new LocalStorage(story.root().resolve("lake")).lease(() -> {})) {
                IntStream.range(0, 5)
                        .forEach(minute -> parts.scheduler.tick(
                                Instant.parse("2020-06-25T00:00:00Z").plusSeconds(60L * minute)));
                assertThat(parts.runs.open()).isEqualTo(1);
            }
        }
    }

    @Test
    void aFailingJobIsTriedAgainAndThenReported() throws IOException {
        HttpServer hook = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        List<JsonNode> told = new CopyOnWriteArrayList<>();
        hook.createContext("/secret-path", exchange -> {
            told.add(Json.parse(new String(exchange.getRequestBody().readAllBytes(), UTF_8)));
            exchange.sendResponseHeaders(told.size() == 1 ? 503 : 204, -1);
            exchange.close();
        });
        hook.start();
        story.deliver("employees", D25, "id,code", "1")
                .set(
                        "jobs",
                        "{nightly: {cron: '0 2 * * *', retries: 2, on_failure: 'http://127.0.0.1:"
                                + hook.getAddress().getPort() + "/secret-path'}}");
        try (Parts parts = new Parts()) {
            assertThat(Stream.of("24T23:00:00", "25T00:00:00", "25T00:00:59", "25T00:01:00")
                            .map(time -> parts.at("2020-06-" + time + "Z")))
                    .containsExactly(0, 1, 1, 2);
            assertThat(told).isEmpty();
            assertThat(Stream.of("25T00:02:00", "25T00:09:00").map(time -> parts.at("2020-06-" + time + "Z")))
                    .containsExactly(3, 3);
            Servers.await("the second call", () -> told.size() == 2);
            assertThat(told.get(1).at("/failed/0/table").asText() + " "
                            + told.get(1).path("job").asText())
                    .isEqualTo("bronze.employees nightly");
            assertThat(log).noneMatch(line -> line.contains("secret-path"));
        } finally {
            hook.stop(0);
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
}
