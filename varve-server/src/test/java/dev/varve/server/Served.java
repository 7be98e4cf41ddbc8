package dev.varve.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.varve.Story;
import dev.varve.shared.text.Json;
import dev.varve.spi.Server;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Clock;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.concurrent.CopyOnWriteArrayList;

/** A story's project, served on loopback. */
final class Served implements AutoCloseable {
    static final String TOKEN = "owner-token";
    private static final HttpClient CLIENT =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    final List<String> log = new CopyOnWriteArrayList<>();
    final String base;
    private final Server server;

    record Answer(HttpResponse<byte[]> response) {
        int status() {
            return response.statusCode();
        }

        String text() {
            return new String(response.body(), UTF_8);
        }

        JsonNode json() {
            assertThat(status()).as(text()).isBetween(200, 202);
            return Json.parse(text());
        }

        List<JsonNode> lines() {
            assertThat(status()).as(text()).isEqualTo(200);
            return text().lines().map(Json::parse).toList();
        }

        String header(String name) {
            return response.headers().firstValue(name).orElse("");
        }
    }

    /** @param variables names and values, in turn */
    Served(Story story, String... variables) {
        this(story, Map.of(), variables);
    }

    Served(Story story, Map<String, String> given, String... variables) {
        Map<String, String> environment = new HashMap<>(given);
        environment.put("VARVE_TOKEN", TOKEN);
        for (int i = 0; i < variables.length; i += 2) {
            environment.put(variables[i], variables[i + 1]);
        }
        server = Server.start(new Server.Options(
                story.root(), environment, "127.0.0.1", 0, OptionalInt.empty(), Clock.systemUTC(), log::add));
        base = server.link().replaceFirst("/(\\?.*)?$", "");
    }

    String link() {
        return server.link();
    }

    Answer get(String path) {
        return call("GET", path, "", "Authorization", "Bearer " + TOKEN);
    }

    /** In the body, ` stands for a double quote. */
    Answer post(String path, String body) {
        return call("POST", path, body.replace('`', '"'), "Authorization", "Bearer " + TOKEN);
    }

    Answer sql(String query) {
        return call(
                "POST", "/api/sql", Json.object().put("query", query).toString(), "Authorization", "Bearer " + TOKEN);
    }

    Answer call(String method, String path, String body, String... headers) {
        HttpRequest.Builder request = HttpRequest.newBuilder(URI.create(base + path.replace(base, "")))
                .method(
                        method,
                        body.isEmpty()
                                ? HttpRequest.BodyPublishers.noBody()
                                : HttpRequest.BodyPublishers.ofString(body));
        return new Answer(CLIENT.sendAsync(
                        (headers.length == 0 ? request : request.headers(headers)).build(),
                        HttpResponse.BodyHandlers.ofByteArray())
                .join());
    }

    @Override
    public void close() {
        server.close();
    }
}
