package dev.varve.dbt;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.varve.shared.error.Failure;
import dev.varve.shared.error.UserError;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** dbt's {@code manifest.json}, in the versions 11 and 12 of its schema, which dbt 1.7 and later write. */
record Manifest(Path file, JsonNode json) {
    static final String COMPILE = "Run dbt compile --full-refresh for the whole project, and import again.";

    private static final int OLDEST = 11;
    private static final int NEWEST = 12;
    private static final Pattern SCHEMA = Pattern.compile(".*/dbt/manifest/v(\\d{1,4})\\.json");

    static Manifest read(Path given) {
        Path file = Files.isDirectory(given) ? given.resolve("manifest.json") : given;
        if (!Files.isRegularFile(file)) {
            throw new UserError(
                    "There is no file %s. dbt compile --full-refresh writes target/manifest.json.".formatted(file));
        }
        Manifest manifest = new Manifest(file, parse(file));
        Matcher schema = SCHEMA.matcher(manifest.metadata("dbt_schema_version"));
        if (!schema.matches()) {
            throw new UserError(file + " is not a manifest of dbt's. Name its target/manifest.json.");
        }
        int version = Integer.parseInt(schema.group(1));
        if (version < OLDEST || version > NEWEST) {
            throw new UserError(
                    "%s is from dbt %s, in version %s of its format, and Varve reads the versions %s and %s. %s"
                            .formatted(
                                    file,
                                    manifest.metadata("dbt_version"),
                                    version,
                                    OLDEST,
                                    NEWEST,
                                    version < OLDEST
                                            ? "Compile it with dbt 1.7 or later."
                                            : "Upgrade Varve, or compile it with an earlier dbt."));
        }
        manifest.requireFields();
        return manifest;
    }

    private static JsonNode parse(Path file) {
        try {
            return new ObjectMapper()
                    .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
                    .readTree(file.toFile());
        } catch (JsonProcessingException e) {
            throw new UserError("%s is cut off, or is not JSON. %s".formatted(file, COMPILE), e);
        } catch (IOException e) {
            throw Failure.cannot("read " + file, e);
        }
    }

    private void requireFields() {
        for (String section : List.of("nodes", "sources")) {
            if (!json.path(section).isObject()) {
                throw new UserError("%s has no %s. %s".formatted(file, section, COMPILE));
            }
            for (Node node : all(section)) {
                for (String field : List.of("resource_type", "name", "schema")) {
                    if (!node.json().path(field).isTextual()) {
                        throw new UserError("In %s, %s has no %s. %s".formatted(file, node.id(), field, COMPILE));
                    }
                }
            }
        }
    }

    String metadata(String field) {
        return json.path("metadata").path(field).asText("");
    }

    /** The entries of a section that are enabled, by their ids. */
    List<Node> all(String section) {
        return json.path(section).properties().stream()
                .map(entry -> new Node(entry.getKey(), entry.getValue()))
                .filter(node -> node.config("enabled").asBoolean(true))
                .sorted(Comparator.comparing(Node::id))
                .toList();
    }

    List<Node> nodes(String... types) {
        return all("nodes").stream()
                .filter(node -> Stream.of(types).anyMatch(node::is))
                .toList();
    }

    /** Returns whether the command that wrote it had {@code --full-refresh}, if its results lie beside it. */
    Optional<Boolean> isFullRefresh() {
        return arguments().map(given -> given.path("full_refresh").asBoolean(false));
    }

    /** Returns whether it is known to come from a command that built the models. */
    boolean isOfABuild() {
        return arguments()
                .filter(given -> given.path("which").asText().matches("run|build"))
                .isPresent();
    }

    private Optional<JsonNode> arguments() {
        Path results = file.resolveSibling("run_results.json");
        try {
            return Optional.of(parse(results))
                    .filter(run ->
                            run.at("/metadata/invocation_id").asText("none").equals(metadata("invocation_id")))
                    .map(run -> run.path("args"));
        } catch (UserError | Failure e) {
            return Optional.empty();
        }
    }

    /** Returns where a seed's file may be, the likeliest place first. The manifest may come from another machine. */
    List<Path> placesOf(Node seed, Path root) {
        String path = seed.text("original_file_path").replace('\\', '/');
        String within = seed.text("package_name").equals(metadata("project_name"))
                ? ""
                : "dbt_packages/" + seed.text("package_name");
        Path project = file.resolve("../..").normalize();
        return Stream.of(project.resolve(within), project.resolve(seed.text("root_path")), root.resolve(within))
                .map(folder -> folder.resolve(path).normalize())
                .toList();
    }

    Optional<String> ownerOf(Node node) {
        String group = node.config("group").asText(node.text("group"));
        return Stream.concat(
                        Stream.of(node.meta("owner")),
                        json.path("groups")
                                .valueStream()
                                .filter(each -> each.path("name").asText().equals(group))
                                .map(each -> each.path("owner")))
                .flatMap(owner -> Stream.of(owner, owner.path("name"), owner.path("email")))
                .flatMap(owner -> owner.isObject() ? Stream.empty() : Node.texts(owner).stream())
                .findFirst();
    }
}
