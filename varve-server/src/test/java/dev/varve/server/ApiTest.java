package dev.varve.server;

import static dev.varve.Story.D23;
import static dev.varve.Story.D25;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.varve.Servers;
import dev.varve.Story;
import dev.varve.Upkeep;
import dev.varve.lake.lock.Waiting;
import dev.varve.lake.storage.LocalStorage;
import dev.varve.lake.storage.Storage;
import dev.varve.server.run.RunQueue;
import dev.varve.spi.Server;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.URI;
import java.nio.file.Path;
import java.time.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.OptionalInt;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

public class ApiTest {
    private static final String WAIT = "/api/runs?wait=true";

    @RegisterExtension
    final Story story = new Story().hr();

    public static void main(String[] arguments) {
        Server.start(new Server.Options(
                Path.of(arguments[0]),
                Map.of("VARVE_TOKEN", Served.TOKEN),
                "127.0.0.1",
                Integer.parseInt(arguments[1]),
                OptionalInt.empty(),
                Clock.systemUTC(),
                System.out::println));
    }

    private Storage.Lease holdTheLake() {
        return new LocalStorage(story.root().resolve("lake")).lease(Waiting.SILENTLY);
    }

    @Test
    void onePostRunsADayWithPinsAndTheTablesTellOfIt() {
        try (Served server = new Served(story)) {
            assertThat(server.post(WAIT, "").json().path("state").asText()).isEqualTo("succeeded");
            JsonNode run = server.post(
                            WAIT,
                            "{`select`: [`silver.staff`], `slice`: `2020-06-25`, `date`: `2020-06-26`, `pins`: {`bronze.employees`: `2020-06-23`}}")
                    .json();
            assertThat(run.at("/report/built/0/rows").asInt()).isEqualTo(2);
            assertThat(server.get("/api/runs").json().get(0)).isEqualTo(run);
            assertThat(server.get("/api/tables").json().at("/tables/2/pinned/0").asText())
                    .isEqualTo(D25);
            assertThat(server.get("/api/tables/silver.staff")
                            .json()
                            .path("rows")
                            .asInt())
                    .isEqualTo(7);
            assertThat(server.get("/api/tables/silver.staff/history").json()).hasSize(2);
            assertThat(server.get("/api/tables/silver.staff/lineage?slice=" + D25)
                            .text())
                    .contains("employees_" + D23);
            assertThat(server.post(
                                    "/api/sql",
                                    "{`query`: `select count(*) as n from silver.staff`, `as_of`: `latest`, `at`: `silver.staff=0`}")
                            .text())
                    .isEqualTo("[{\"n\":3}]");
            assertThat(server.call("GET", "/metrics", "").text())
                    .contains("varve_runs_total{state=\"succeeded\"} 2")
                    .doesNotContain("staff");
        }
    }

    @Test
    void aRestatedFigureIsListedAndExplained() {
        story.set("publish", "{out: {files: 'out/{date}.csv', tables: [silver.staff]}}")
                .run();
        story.varve().publish(List.of());
        story.varve().upkeep().tag("sent");
        story.deliver("employees", D23, "id,code", "1,HR").run();
        try (Served server = new Served(story)) {
            String why = "/api/tables/silver.staff/why?since=sent";
            assertThat(server.get(why + "&measure=count(*)&slice=" + D23)
                            .json()
                            .at("/figures/0")
                            .toString())
                    .contains("\"before\":2,\"after\":1", "landing/employees_" + D23 + ".csv\",\"effect\":-1");
            assertThat(server.get(why + "&mesure=1").text()).contains("Did you mean measure");
            assertThat(server.get(why + "&measure=(from%20read_text('varve.yaml')%20select%20size)")
                            .status())
                    .isEqualTo(400);
            assertThat(server.get("/api/restated?since=sent&select=silver.*")
                            .json()
                            .at("/slices/0/removed")
                            .asInt())
                    .isEqualTo(1);
            assertThat(server.get("/api/publish")
                            .json()
                            .at("/published/0/replaces")
                            .asBoolean())
                    .isTrue();
        }
    }

    @Test
    void aWrongRequestIsRefusedBeforeAnythingRuns() {
        try (Served server = new Served(story)) {
            Map.of(
                            "{`slise`: 1}",
                            "Did you mean slice",
                            "{`slice`: `soon`}",
                            "not a slice",
                            "{`select`: [`silver.stuff`]}",
                            "silver.staff",
                            "{`force`: `yes`}",
                            "true or false",
                            "[]",
                            "JSON object",
                            "{",
                            "not JSON",
                            "{`pins`: {`bronze.employees`: `2020-06-23`}}",
                            "A pin belongs")
                    .forEach((body, advice) -> {
                        Served.Answer answer = server.post("/api/runs", body);
                        assertThat(answer.status() + answer.text())
                                .startsWith("400{\"error\"")
                                .contains(advice);
                    });
            assertThat(server.post("/api/runs", " ".repeat((1 << 20) + 1)).status())
                    .isEqualTo(413);
            assertThat(Stream.of("/api/tables/nothing", "/api/runs/..%2Flock", "/api/nothing")
                            .map(path -> server.get(path).status()))
                    .allMatch(status -> status == 404 || status == 400);
            assertThat(server.get("/api/runs").json()).isEmpty();
        }
    }

    @Test
    void everyRouteOfTheDescriptionExistsAndThoseOfTheApiNeedTheToken() {
        story.set("shares", "{s: {tables: [silver.staff], recipients: {acme: guest}}}")
                .set("publish", "{out: {files: 'out/{date}.csv', tables: [silver.staff]}}")
                .run();
        story.varve().upkeep().tag("first");
        try (Served server = new Served(story, "VARVE_TOKEN", "")) {
            String token = server.link().replaceFirst(".*token=", "");
            String run = server.call("POST", WAIT, "", "Authorization", "Bearer " + token)
                    .json()
                    .path("id")
                    .asText();
            server.call("GET", "/openapi.json", "")
                    .json()
                    .path("paths")
                    .properties()
                    .forEach(route -> route.getValue().fieldNames().forEachRemaining(method -> {
                        String path = route.getKey()
                                .replace("tables/{name}", "tables/silver.staff")
                                .replace("{name}", "acme")
                                .replace("/restated", "/restated?since=first")
                                .replace("{id}", run);
                        IntFunction<Integer> status = which -> server.call(
                                        method.toUpperCase(Locale.ROOT),
                                        path,
                                        path.endsWith("sql")
                                                ? "{\"query\": \"select 1\"}"
                                                : path.matches(".*(close|reopen)") ? "{\"period\": \"2020-06\"}" : "",
                                        "Authorization",
                                        "Bearer " + List.of(token, "guest", "").get(which))
                                .status();
                        assertThat(status.apply(0))
                                .as(path)
                                .isIn(path.endsWith("cancel") ? List.of(409) : List.of(200, 202));
                        assertThat(List.of(status.apply(1), status.apply(2)))
                                .as(path)
                                .containsOnly(path.startsWith("/api") ? 401 : 200);
                    }));
        }
    }

    @Test
    void aQueryReadsTheTablesAndNothingElseWithinItsLimits() {
        story.run();
        Path other = story.write("other.csv", "word\nprivate\n");
        try (Served server = new Served(story, "VARVE_QUERY_SECONDS", "1", "VARVE_QUERY_ROWS", "8")) {
            for (String query : List.of(
                    "from read_text('%s')",
                    "from '%s'",
                    "select (from read_csv('%s'))",
                    "copy (select 1) to '%s'",
                    "attach '%s'",
                    "select 1; from '%s'",
                    "from query('from ''%s''')",
                    "create table x as select 1",
                    "set enable_external_access = true")) {
                assertThat(server.sql(query.formatted(other)).status())
                        .as(query)
                        .isEqualTo(400);
            }
            assertThat(server.sql(
                                    "select current_setting('enable_external_access') as open, count(*) as n from silver.staff")
                            .text())
                    .isEqualTo("[{\"open\":false,\"n\":8}]");
            assertThat(server.sql("from silver.staff").json()).hasSize(8);
            assertThat(server.sql("from range(9)").text()).contains("larger than 8 rows");
            Served.Answer endless = server.sql("select count(*) from range(1000000000000) t(i) where hash(i) = 1");
            assertThat(endless.status() + endless.text()).startsWith("422").contains("time limit");
        }
        assertThat(other).hasContent("word\nprivate\n");
    }

    @Test
    void theQueueHasAnEnd() {
        try (Served server = new Served(story);
                Storage.Lease lease = holdTheLake()) {
            String first = server.post("/api/runs", "").header("Location");
            Servers.await(
                    "the first run",
                    () -> server.get(first)
                            .json()
                            .at("/progress/doing")
                            .asText()
                            .contains("waiting"));
            assertThat(IntStream.rangeClosed(0, RunQueue.LONGEST)
                            .map(i -> server.post("/api/runs", "").status()))
                    .endsWith(202, 429);
        }
    }

    @Test
    @Tag("slow")
    void aCancelledRunStopsItsQueryAndKeepsWhatItHasCommitted() {
        story.model(
                "endless", "kind: table", "select sum(hash(i + id)) as n from silver.staff, range(1000000000000) t(i)");
        try (Served server = new Served(story)) {
            String run = "/api/runs/"
                    + server.post("/api/runs", "").json().path("id").asText();
            List<Double> shares = new ArrayList<>();
            Servers.await("the last table", () -> {
                JsonNode progress = server.get(run).json().path("progress");
                shares.add(progress.path("share").asDouble());
                return progress.path("doing").asText().equals("endless");
            });
            assertThat(shares).isSorted().endsWith(0.75);
            assertThat(server.post(run + "/cancel", "").status()).isEqualTo(202);
            Servers.await("its end", () -> server.get(run).json().has("finished"));

            JsonNode ended = server.post(run + "/cancel", "").json();
            assertThat(ended.path("state").asText() + " " + ended.path("cancelled"))
                    .isEqualTo("failed true");
            assertThat(ended.at("/report/failed")).singleElement().asString().contains("endless", "was cancelled");
            assertThat(server.get("/api/runs?result=cancelled").json()).hasSize(1);
        }
        assertThat(story.staff(Story.D25)).hasSize(3);
    }

    @Test
    @Tag("slow")
    void aRunThatACrashCutOffShowsAsFailed() throws IOException {
        int port = Servers.freePort();
        try (Storage.Lease lease = holdTheLake()) {
            Process doomed = Servers.start(
                    "server",
                    Map.of(),
                    Servers.java(ApiTest.class.getName(), story.root().toString(), String.valueOf(port)));
            Servers.awaitPort(port);
            HttpURLConnection post = (HttpURLConnection)
                    URI.create("http://127.0.0.1:" + port + "/api/runs").toURL().openConnection();
            post.setRequestMethod("POST");
            post.setRequestProperty("Authorization", "Bearer " + Served.TOKEN);
            assertThat(post.getResponseCode()).isEqualTo(202);
            Servers.kill(doomed.toHandle());
        }
        try (Served server = new Served(story)) {
            assertThat(server.get("/api/runs").json())
                    .singleElement()
                    .asString()
                    .contains("\"failed\"", "The server stopped");
        }
    }

    @Test
    void anEditIsPickedUpAndABrokenOneStopsNothing() {
        try (Served server = new Served(story)) {
            story.model("added", "kind: table", "select 1 as n");
            assertThat(server.post(WAIT, "{`select`: `added`}").json().at("/report/built"))
                    .hasSize(1);
            story.model("added", "kind: table", "select n from nowhere");
            JsonNode run = server.post(WAIT, "").json();
            assertThat(run.path("state").asText() + run.at("/report/warnings"))
                    .startsWith("succeeded")
                    .contains("there is no table nowhere");
            assertThat(server.sql("select n from added").text()).isEqualTo("[{\"n\":1}]");
            assertThat(server.get("/").text()).contains("The last edit has a mistake");
            story.model("added", "kind: table", "select 2 as n");
            assertThat(server.get("/metrics").text()).contains("varve_project_broken 0");
        }
    }

    @Test
    void anEraseTakesAValueOutOfTheRunsReports() {
        story.run();
        story.model("picky", "expect: [{name: known, check: \"name <> 'People'\"}]", "from bronze.departments");
        try (Served server = new Served(story)) {
            assertThat(server.post(WAIT, "").text()).contains("People");
            story.varve().upkeep().erase("bronze.departments", "name", "People", Upkeep.Mode.CARRY_OUT);
            assertThat(server.get("/api/runs").text()).contains("picky").doesNotContain("People");
        }
    }

    @Test
    @Tag("slow")
    void clientsThatQueryWhileOthersRebuildSeeOnlyWholeSlices() {
        story.run();
        try (Served server = new Served(story)) {
            List<CompletableFuture<List<String>>> clients = IntStream.range(0, 20)
                    .mapToObj(client -> CompletableFuture.supplyAsync(
                            () -> IntStream.range(0, 5)
                                    .mapToObj(turn -> turn == client % 5
                                            ? server.post(WAIT, "{`select`: `silver.staff`, `force`: true}")
                                                    .json()
                                                    .path("state")
                                                    .asText()
                                            : server.sql("select count(*) as n from silver.staff")
                                                    .text())
                                    .toList(),
                            task -> new Thread(task).start()))
                    .toList();
            assertThat(clients.stream().flatMap(client -> client.join().stream()))
                    .containsOnly("succeeded", "[{\"n\":8}]");
        }
    }

    @Test
    void aServerInAnEnvironmentShowsThatAndRunsNoJob() {
        try (Story own =
                new Story().set("jobs", "{nightly: {cron: '0 2 * * *'}}").model("m", "", "select 1 as n")) {
            own.run();
            own.model("m", "", "select 2 as n").in("dev").run();

            try (Served dev = new Served(own, "VARVE_ENV", "dev")) {
                assertThat(dev.sql("select n from m").text()).contains("2").doesNotContain("1");
                assertThat(dev.get("/").text()).contains("environment dev").doesNotContain("nightly");
            }
        }
    }
}
