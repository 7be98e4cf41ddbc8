package dev.varve.gcp;

import static dev.varve.Story.D23;
import static dev.varve.Story.D24;
import static dev.varve.Story.D25;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.varve.Story;
import dev.varve.shared.text.Json;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CloudStorageTest {
    private record Stored(long generation, String text) {}

    private final NavigableMap<String, Stored> objects = new ConcurrentSkipListMap<>();
    private final AtomicLong generations = new AtomicLong();

    /** The bucket drop, which lists two objects to a page. */
    @AutoClose
    final StandIn service = new StandIn() {
        @Override
        Object answer(Request request) {
            if (request.is("GET /storage/v1/b/drop/o").isPresent()) {
                String prefix = request.query().getOrDefault("prefix", "");
                List<String> names = objects.tailMap(request.query().getOrDefault("pageToken", "")).keySet().stream()
                        .filter(name -> name.startsWith(prefix)
                                && !(request.query().containsKey("delimiter")
                                        && name.indexOf('/', prefix.length()) >= 0))
                        .toList();
                ObjectNode page = names.size() > 2 ? Json.object().put("nextPageToken", names.get(2)) : Json.object();
                names.stream()
                        .limit(2)
                        .forEach(name -> page.withArrayProperty("items").add(facts(name)));
                return page;
            }
            String name = request.is("GET (?:/download)?/storage/v1/b/drop/o/([^/]*)")
                    .map(parts -> parts.get(0))
                    .filter(objects::containsKey)
                    .orElseThrow(() -> new Rejection(404, "notFound", "The bucket or object does not exist."));
            String generation = String.valueOf(objects.get(name).generation);
            require(
                    request.query()
                            .getOrDefault("ifGenerationMatch", generation)
                            .equals(generation),
                    412,
                    "conditionNotMet",
                    "A pre-condition did not hold.");
            return "media".equals(request.query().get("alt"))
                    ? objects.get(name).text.getBytes(UTF_8)
                    : facts(name);
        }
    };

    private ObjectNode facts(String name) {
        return Json.object()
                .put("name", name)
                .put("size", String.valueOf(objects.get(name).text.length()))
                .put("generation", String.valueOf(objects.get(name).generation));
    }

    private void put(String day, String text) {
        objects.put("in box/a+b/t_" + day + ".csv", new Stored(generations.incrementAndGet(), text));
    }

    @Test
    void filesAreListedInPagesLoadedAndCorrected(@TempDir Path cache) {
        try (Story story = new Story(Map.of(
                "STORAGE_EMULATOR_HOST",
                service.url(),
                "GOOGLE_OAUTH_ACCESS_TOKEN",
                StandIn.TOKEN,
                "VARVE_CACHE",
                cache.toString()))) {
            Stream.of(D23, D24, D25).forEach(day -> put(day, "id\n1\n"));
            service.refuse("GET .*/o/.*", new StandIn.Rejection(503, "backendError", "Backend Error"));
            assertThat(story.source("t", "files: 'gs://drop/in box/*/t_{date}.csv'")
                            .run()
                            .loaded())
                    .hasSize(3);
            put(D23, "id\n1\n");
            assertThat(story.run().isIdle()).isTrue();
            put(D24, "id\n2\n");
            assertThat(story.run().loaded()).hasSize(1);
            assertThat(story.rows("select _file from bronze.t where id = 2"))
                    .containsExactly("gs://drop/in box/a+b/t_" + D24 + ".csv");
            assertThat(story.source("u", "files: 'gs://other/*.csv'").failure())
                    .contains("Cannot list gs://other/", "notFound");
            assertThatThrownBy(story.set("lake", "gs://drop/lake")::run).hasMessageContaining("but no table");
        }
        assertThat(cache.resolve("files")).isEmptyDirectory();
    }
}
