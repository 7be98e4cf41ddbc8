package dev.varve.project;

import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.networknt.schema.InputFormat;
import com.networknt.schema.JsonSchema;
import com.networknt.schema.JsonSchemaFactory;
import com.networknt.schema.SpecVersion;
import dev.varve.lake.engine.duckdb.DuckDbEngine;
import dev.varve.lake.engine.duckdb.EngineLimits;
import dev.varve.shared.error.UserError;
import dev.varve.shared.text.EnvironmentVariables;
import dev.varve.shared.text.Json;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Holds the JSON Schema for editors to the parser, from the outside. */
class SchemaTest {
    private static final String TEXT = read(Path.of("src/main/resources/dev/varve/command/scaffold/varve.schema.json"));
    private static final JsonNode SCHEMA = Json.parse(TEXT);

    @AutoClose
    private static final DuckDbEngine ENGINE =
            new DuckDbEngine(EngineLimits.ofTheLake(new EnvironmentVariables(Map.of()), false, 1));

    private static final String SOURCE = "sources: {t: {files: 'x{date}', %s}}";

    /** For each mapping of the schema, a project with a place for one more of its settings. */
    private static final Map<String, String> PLACES = Map.ofEntries(
            Map.entry("", "%s"),
            Map.entry("/properties/spark", "spark: {%s}"),
            Map.entry("/properties/calendar", "calendar: {%s}"),
            Map.entry("/properties/metastore", "metastore: {%s}"),
            Map.entry("/definitions/source", "sources: {t: {%s}}"),
            Map.entry("/definitions/source/properties/kafka", "sources: {t: {kafka: {%s}}}"),
            Map.entry("/definitions/source/properties/jdbc", "sources: {t: {jdbc: {%s}}}"),
            Map.entry(
                    "/definitions/source/properties/watermark",
                    "sources: {t: {jdbc: {url: u, table: t}, watermark: {%s}}}"),
            Map.entry("/definitions/source/properties/keep", SOURCE.formatted("keep: {%s}")),
            Map.entry("/definitions/column", SOURCE.formatted("columns: {c: {%s}}")),
            Map.entry("/definitions/layout", SOURCE.formatted("layouts: [{%s}]")),
            Map.entry("/definitions/expectation", SOURCE.formatted("expect: [{%s}]")),
            Map.entry("/definitions/job", "jobs: {j: {%s}}"),
            Map.entry("/definitions/share", "shares: {s: {%s}}"),
            Map.entry("/definitions/target", "publish: {p: {%s}}"),
            Map.entry("/definitions/target/properties/bigquery", "publish: {p: {bigquery: {%s}}}"));

    private static String read(Path file) {
        try {
            return Files.readString(file);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static Stream<String> texts(String folder, String pattern) {
        return FileUtils.listFiles(Path.of(folder).toFile(), null, true).stream()
                .filter(file -> file.getName().matches(pattern))
                .map(file -> read(file.toPath()));
    }

    private static String complaint(String yaml) {
        try {
            Map<String, String> variables = Stream.of("DB_URL", "DB_PASSWORD", "KAFKA_PASSWORD", "REGISTRY_PASSWORD")
                    .collect(toMap(name -> name, name -> "x"));
            ProjectReader.parse(Path.of(""), Map.of(Project.FILE, yaml), variables, ENGINE);
            return "";
        } catch (UserError e) {
            return e.getMessage();
        }
    }

    /** Every word that stands in quotes in the parser's code is tried as a setting. */
    @Test
    void bothKnowTheSameSettings() {
        Set<String> words = texts("src/main/java/dev/varve/project", ".*")
                .flatMap(code -> Pattern.compile("\"([a-z_]+)\"").matcher(code).results())
                .map(word -> word.group(1))
                .collect(toSet());
        PLACES.forEach((pointer, place) -> assertThat(words.stream()
                        .filter(word ->
                                !complaint(place.formatted(word + ": x")).contains("unknown setting \"" + word)))
                .as(pointer)
                .containsExactlyInAnyOrderElementsOf(
                        Json.texts(SCHEMA.at(pointer + "/properties")).keySet()));
    }

    @Test
    void bothKnowTheSameChoices() {
        Map<String, String> places = Map.of(
                "",
                "%s",
                "/properties/calendar",
                "calendar: {%s}",
                "/definitions/source",
                SOURCE,
                "/definitions/expectation",
                SOURCE.formatted("expect: [{check: c, %s}]"));
        places.forEach((pointer, place) -> SCHEMA.at(pointer + "/properties")
                .properties()
                .forEach(setting -> {
                    String complaint = complaint(place.formatted(setting.getKey() + ": nonsense"));
                    assertThat(
                                    complaint.contains("is not one of")
                                            ? complaint.replaceFirst(".*is not one of (.*?)\\..*", "$1")
                                            : "")
                            .as(setting.getKey())
                            .isEqualTo(String.join(
                                    ", ", Json.list(setting.getValue().at("/anyOf/0/enum"), JsonNode::asText)));
                }));
    }

    @Test
    void everyProjectInTheManualPassesBoth() {
        JsonSchema schema =
                JsonSchemaFactory.getInstance(SpecVersion.VersionFlag.V7).getSchema(TEXT);
        List<String> projects = Stream.of(
                        texts("../examples", "varve.yaml"),
                        texts("src/main/resources", "varve.yaml"),
                        Stream.concat(texts("../docs", ".*\\.md"), Stream.of(read(Path.of("../README.md"))))
                                .flatMap(page -> Pattern.compile("(?s)```yaml\n(?!- name:)(.*?)```")
                                        .matcher(page)
                                        .results())
                                .map(block -> block.group(1).startsWith(" ")
                                        ? "sources:\n  t:\n    files: x\n" + block.group(1)
                                        : block.group(1)))
                .flatMap(some -> some)
                .toList();
        assertThat(projects).hasSizeGreaterThan(10).allSatisfy(yaml -> {
            assertThat(schema.validate(yaml, InputFormat.YAML)).isEmpty();
            assertThat(complaint(yaml)).isEmpty();
        });
        assertThat(schema.validate(SOURCE.formatted("delivery: ful, keys: id"), InputFormat.YAML))
                .hasSizeGreaterThanOrEqualTo(2);
    }
}
