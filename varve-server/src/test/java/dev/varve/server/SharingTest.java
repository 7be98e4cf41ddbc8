package dev.varve.server;

import static dev.varve.Story.D23;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.varve.Servers;
import dev.varve.Story;
import dev.varve.shared.text.Digest;
import dev.varve.shared.text.Json;
import java.time.Instant;
import java.util.List;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class SharingTest {
    private static final String STAFF = "/shares/Partners/schemas/SILVER/tables/staff";
    private static final String SHARES =
            "{partners: {tables: [silver.staff, bronze.departments, bronze.employees], recipients: {acme: guest}}, others: {tables: [bronze.employees], recipients: {zeta: stranger}}}";

    @RegisterExtension
    final Story story = new Story()
            .hr()
            .set("shares", SHARES)
            .model("silver.staff", "kind: snapshot; key: id; change_feed: true", "from bronze.employees");

    private static Served.Answer ask(Served server, String path, String body) {
        return server.call(
                body.isEmpty() ? "GET" : "POST",
                "/delta-sharing" + path,
                body.replace('`', '"'),
                "Authorization",
                "Bearer guest");
    }

    /** Fetches an answer's files, as a client would, and reads them. */
    private List<String> rows(Served server, Served.Answer answer, String columns) {
        return answer.lines().stream()
                .skip(2)
                .flatMap(line -> {
                    JsonNode file = line.elements().next();
                    byte[] bytes = server.call("GET", file.path("url").asText(), "")
                            .response()
                            .body();
                    assertThat(bytes).hasSize(file.path("size").asInt());
                    return story
                            .rows("select '%s', '%s', %s from read_parquet('%s')"
                                    .formatted(
                                            line.fieldNames().next(),
                                            file.at("/partitionValues/_slice").asText(),
                                            columns,
                                            story.write(Digest.randomId() + ".parquet", bytes)))
                            .stream();
                })
                .sorted()
                .toList();
    }

    @Test
    void listingsComeInPagesAndShowOnlyTheRecipientsOwn() {
        try (Served server = new Served(story)) {
            JsonNode profile = server.get("/api/recipients/acme/profile").json();
            assertThat(profile.path("endpoint").asText() + " "
                            + profile.path("bearerToken").asText())
                    .isEqualTo(server.base + "/delta-sharing guest");
            assertThat(ask(server, "/shares", "").text()).isEqualTo("{\"items\":[{\"name\":\"partners\"}]}");
            assertThat(ask(server, "/shares/partners/schemas", "").json().findValuesAsText("name"))
                    .containsExactly("bronze", "silver");
            JsonNode first =
                    ask(server, "/shares/partners/all-tables?maxResults=2", "").json();
            JsonNode second = ask(
                            server,
                            "/shares/partners/all-tables?maxResults=2&pageToken="
                                    + first.path("nextPageToken").asText(),
                            "")
                    .json();
            assertThat(first.findValuesAsText("name")).containsExactly("departments", "employees");
            assertThat(second.findValuesAsText("name")).containsExactly("staff");
            assertThat(second.has("nextPageToken")).isFalse();
            assertThat(Stream.of(
                                    "/shares/others",
                                    "/shares/others/schemas/bronze/tables/employees/metadata",
                                    "/shares/partners/schemas/bronze/tables/staff/version")
                            .map(path -> ask(server, path, "").status()))
                    .containsOnly(404);
            Served.Answer owner = server.get("/delta-sharing/shares");
            assertThat(owner.status() + owner.text()).startsWith("401").contains("errorCode");
        }
    }

    @Test
    void aTableIsReadAsItIsAsItWasAndAsItChanged() {
        story.run();
        Instant between = story.varve().history("silver.staff").get(0).timestamp();
        story.deliver("employees", D23, "id,code", "1,HR", "2,OPS").run();
        try (Served server = new Served(story)) {
            assertThat(ask(server, STAFF + "/version", "").header("Delta-Table-Version"))
                    .isEqualTo("1");
            assertThat(ask(server, STAFF + "/version?startingTimestamp=2020-01-01T00:00:00Z", "")
                            .header("Delta-Table-Version"))
                    .isEqualTo("0");
            assertThat(ask(server, STAFF + "/metadata", "")
                            .lines()
                            .get(1)
                            .at("/metaData/partitionColumns/0")
                            .asText())
                    .isEqualTo("_slice");
            assertThat(rows(server, ask(server, STAFF + "/query", "{}"), "id, code"))
                    .hasSize(5)
                    .contains("file " + D23 + " 2 OPS");
            for (String past : List.of("{`version`: 0}", "{`timestamp`: `" + between + "`}")) {
                assertThat(rows(server, ask(server, STAFF + "/query", past), "id, code"))
                        .hasSize(5)
                        .contains("file " + D23 + " 2 IT");
            }
            assertThat(rows(server, ask(server, STAFF + "/changes?startingVersion=1", ""), "code, _change_type"))
                    .containsExactly("cdf " + D23 + " IT update_preimage", "cdf " + D23 + " OPS update_postimage");
            assertThat(rows(server, ask(server, STAFF + "/query", "{`startingVersion`: 1}"), "code"))
                    .contains("add " + D23 + " OPS", "remove " + D23 + " IT");
            assertThat(Stream.of(
                            ask(server, STAFF + "/query", "{`version`: 2}"),
                            ask(server, STAFF + "/changes", ""),
                            ask(
                                    server,
                                    "/shares/partners/schemas/bronze/tables/employees/changes?startingVersion=0",
                                    "")))
                    .allMatch(answer -> answer.status() == 400);
        }
    }

    @Test
    void aLinkHonoursRangesAndEndsWithItsTimeOrItsShare() {
        story.run();
        try (Served server = new Served(story)) {
            JsonNode file = ask(server, STAFF + "/query", "{}").lines().get(2).path("file");
            String url = file.path("url").asText();
            int size = file.path("size").asInt();
            assertThat(Stream.of("0-3", "-4", (size - 4) + "-", (size - 4) + "-999999")
                            .map(range -> server.call("GET", url, "", "Range", "bytes=" + range)))
                    .allMatch(part -> part.status() == 206 && part.text().equals("PAR1"));
            assertThat(server.call("GET", url, "", "Range", "bytes=" + size + "-")
                            .status())
                    .isEqualTo(416);
            assertThat(server.call("HEAD", url, "").header("Content-Length")).isEqualTo(String.valueOf(size));
            assertThat(server.call("GET", url.replace("/files/W", "/files/X"), "")
                            .status())
                    .isEqualTo(403);
            story.set("shares", SHARES.replace("guest", "another"));
            assertThat(server.call("GET", url, "").status()).isEqualTo(403);
        }
        story.set("shares", SHARES);
        try (Served server = new Served(story, "VARVE_LINK_SECONDS", "1")) {
            String url = ask(server, STAFF + "/query", "{}")
                    .lines()
                    .get(2)
                    .at("/file/url")
                    .asText();
            Servers.await(
                    "the link's end", () -> server.call("GET", url, "").text().contains("expired"));
        }
    }

    @Test
    void partitionsAndFormatsAreSpelledAsEachClientWants() {
        story.model(
                        "silver.staff",
                        "kind: merge; key: id; partition_by: [ts, region]; change_feed: true",
                        "select id, timestamptz '2020-06-23 14:00:00Z' as ts, null::text as region from bronze.employees")
                .run();
        try (Served server = new Served(story)) {
            BiFunction<String, String, Served.Answer> query = (header, value) -> server.call(
                    "POST", "/delta-sharing" + STAFF + "/query", "{}", "Authorization", "Bearer guest", header, value);
            assertThat(query.apply("User-Agent", "Delta-Sharing-Python/1.0.5")
                            .lines()
                            .get(2)
                            .at("/file/partitionValues"))
                    .isEqualTo(Json.object().put("ts", "2020-06-23 14:00:00").putNull("region"));
            assertThat(query.apply("User-Agent", "Delta-Sharing-Spark/1.0.5")
                            .lines()
                            .get(2)
                            .at("/file/partitionValues/ts")
                            .asText())
                    .isEqualTo("2020-06-23T14:00:00Z");

            String header = "delta-sharing-capabilities";
            Served.Answer delta = query.apply(header, "readerFeatures=deletionVectors; responseFormat=Delta");
            assertThat(delta.header(header)).isEqualTo("responseformat=delta");
            assertThat(delta.lines()
                            .get(0)
                            .at("/protocol/deltaProtocol/minReaderVersion")
                            .asInt())
                    .isOne();
            assertThat(delta.lines().get(1).at("/metaData/deltaMetadata/partitionColumns"))
                    .hasSize(2);
            JsonNode add = delta.lines().get(2).at("/file/deltaSingleAction/add");
            assertThat(server.call("GET", add.path("path").asText(), "")
                            .response()
                            .body())
                    .hasSize(add.path("size").asInt());
            assertThat(query.apply(header, "responseformat=delta,parquet").header(header))
                    .isEqualTo("responseformat=parquet");
            assertThat(query.apply(header, "responseformat=iceberg").status()).isEqualTo(400);
        }
    }
}
