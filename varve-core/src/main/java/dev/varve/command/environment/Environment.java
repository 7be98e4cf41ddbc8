package dev.varve.command.environment;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.varve.lake.catalog.Catalog;
import dev.varve.lake.catalog.ProjectHistory;
import dev.varve.lake.lock.Waiting;
import dev.varve.lake.storage.Storage;
import dev.varve.lake.workspace.Services;
import dev.varve.project.Definitions;
import dev.varve.project.Project;
import dev.varve.project.TableDefinition;
import dev.varve.shared.error.Failure;
import dev.varve.shared.error.UserError;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.text.Digest;
import dev.varve.shared.text.Json;
import dev.varve.shared.text.Words;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The folder of one environment. Its manifest says when it was last written to, what had been erased from production by then, and how its definitions differ from production's. */
public record Environment(String name, Storage storage) {
    private static final String MANIFEST = "environment.json";
    private static final Pattern NAME = Pattern.compile("[a-z0-9][a-z0-9_-]{0,62}");

    /** @throws UserError if the name is not a plain word */
    public static Environment of(String given, Project project, Services services) {
        String name = given.toLowerCase(Locale.ROOT);
        if (!NAME.matcher(name).matches()) {
            throw new UserError(Words.quote(given)
                    + " cannot name an environment. Use up to 63 letters, digits, _ and -, such as dev or pr-42.");
        }
        if (name.equals("prod") || name.equals("production")) {
            throw new UserError("Production is no environment. To work there, leave out --env, and unset VARVE_ENV.");
        }
        return new Environment(
                name, services.storage(project.root(), project.environments().replaceFirst("/*$", "/") + name));
    }

    public static List<Environment> all(Project project, Services services) {
        return services.storage(project.root(), project.environments()).folders("").stream()
                .filter(name -> NAME.matcher(name).matches() && !name.matches("prod|production"))
                .map(name -> of(name, project, services))
                .filter(Environment::exists)
                .toList();
    }

    /** Returns an environment that must exist. */
    public static Environment existing(String name, Project project, Services services) {
        Environment environment = of(name, project, services);
        if (!environment.exists()) {
            List<String> names =
                    all(project, services).stream().map(Environment::name).toList();
            throw new UserError("There is no environment %s.%s"
                    .formatted(
                            environment.name,
                            names.isEmpty()
                                    ? " Make one with varve run --env " + environment.name + "."
                                    : Words.suggestOrList(environment.name, names)));
        }
        return environment;
    }

    public boolean exists() {
        return storage.find(MANIFEST).isPresent();
    }

    public ForkStore forks() {
        return new ForkStore(storage);
    }

    private JsonNode manifest() {
        return storage.read(MANIFEST)
                .map(bytes -> Json.parse(new String(bytes, UTF_8)))
                .orElse(Json.object());
    }

    public Instant used() {
        return Json.optional(manifest(), "used", Instant::parse).orElse(Instant.EPOCH);
    }

    public long bytes() {
        return storage.walk(".").stream().mapToLong(Storage.Entry::size).sum();
    }

    /** Returns, for each source that the project has or that the manifest knows of, a digest of its erasures. */
    private Map<String, String> erasures(Project project, Catalog production, Map<String, String> known) {
        Map<String, String> digests = new TreeMap<>();
        Stream.concat(
                        known.keySet().stream().map(TableName::parse),
                        project.sources().stream().map(TableDefinition::name))
                .forEach(source -> {
                    try {
                        digests.put(
                                source.toString(),
                                production
                                        .snapshot(source)
                                        .erasures()
                                        .map(JsonNode::toString)
                                        .map(Digest::of)
                                        .orElse(""));
                    } catch (Failure e) {
                        // A table whose log cannot be read has taken no erase either.
                        digests.put(source.toString(), known.getOrDefault(source.toString(), ""));
                    }
                });
        return digests;
    }

    /** Returns whether production has erased something since the environment was last written to. */
    boolean hasMissedAnErase(Project project, Catalog production) {
        JsonNode manifest = manifest();
        Map<String, String> known = Json.texts(manifest.path("erasures"));
        return !manifest.isEmpty()
                && erasures(project, production, known).values().stream()
                        .anyMatch(digest -> !digest.isEmpty() && !known.containsValue(digest));
    }

    /** Gets the environment ready for a command that holds its lease. */
    void open(Project project, Catalog production, Instant now, Consumer<String> warnings) {
        if (!exists()
                && !(storage.list(".", "").stream().allMatch(file -> file.key().endsWith(".tmp"))
                        && List.of("_varve").containsAll(storage.folders("")))) {
            throw new UserError(storage.location(".") + " holds files, and is no environment. Choose another name.");
        }
        if (hasMissedAnErase(project, production)) {
            clear();
            warnings.accept(
                    "The environment %s is cleared, since rows have been erased from production. Build it again with: varve run --env %1$s"
                            .formatted(name));
        }
        ObjectNode json = manifest()
                .<ObjectNode>deepCopy()
                .put("format", 1)
                .put("used", now.truncatedTo(ChronoUnit.MILLIS).toString());
        json.set(
                "erasures",
                Json.object(erasures(project, production, Json.texts(manifest().path("erasures")))));
        storage.put(MANIFEST, json.toString().getBytes(UTF_8));
    }

    /** Returns the definitions that it was last run under, if it has any. */
    public Optional<Definitions> definitions(ProjectHistory history) {
        return manifest()
                .optional("edits")
                .map(edits -> base(history).orElse(Definitions.NONE).edited(Json.texts(edits)));
    }

    /** Returns production's definitions as they were when the environment began, or when it last had all of production's edits. */
    private Optional<Definitions> base(ProjectHistory history) {
        return Json.optional(manifest(), "base", id -> id).flatMap(history::read);
    }

    /** Names what production has had edited since then in a way that a project lacks. */
    public List<String> editsMissingFrom(Project project, ProjectHistory history) {
        return base(history)
                .flatMap(base -> history.latest()
                        .flatMap(history::read)
                        .map(production -> project.text().lacking(base, production, project.renames())))
                .orElse(List.of());
    }

    void record(Project project, ProjectHistory history) {
        keep(
                project.text(),
                editsMissingFrom(project, history).isEmpty()
                        ? history.latest()
                        : Json.optional(manifest(), "base", id -> id),
                history);
    }

    /** Begins anew from what a promotion has made of production. */
    void rebase(String id, ProjectHistory history) {
        definitions(history).ifPresent(own -> keep(own, Optional.of(id), history));
    }

    private void keep(Definitions definitions, Optional<String> base, ProjectHistory history) {
        ObjectNode json = manifest().deepCopy();
        base.ifPresent(id -> json.put("base", id));
        json.set(
                "edits",
                Json.object(definitions.editsSince(base.flatMap(history::read).orElse(Definitions.NONE))));
        if (!json.equals(manifest())) {
            storage.put(MANIFEST, json.toString().getBytes(UTF_8));
        }
    }

    /** Removes all that may hold a row or quote one. The caller holds the lease. */
    private void clear() {
        forks().clear();
        storage.walk("_varve").stream()
                .map(Storage.Entry::key)
                .filter(key -> !key.startsWith("_varve/lock"))
                .forEach(storage::delete);
    }

    /** Empties the environment for an erase, once its writer has finished. */
    @SuppressWarnings("try")
    public void clear(Waiting waiting) {
        try (Storage.Lease ignored = storage.lease(waiting)) {
            clear();
        }
    }

    /** The manifest goes last, so that a drop which is cut short can be given again. */
    @SuppressWarnings("try")
    public void drop(Waiting waiting) {
        try (Storage.Lease ignored = storage.lease(waiting)) {
            clear();
            storage.delete(MANIFEST);
        }
        if (!exists()) {
            storage.locate(".").discard();
        }
    }
}
