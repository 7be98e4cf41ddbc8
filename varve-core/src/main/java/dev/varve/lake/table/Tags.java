package dev.varve.lake.table;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.varve.lake.storage.Storage;
import dev.varve.shared.error.UserError;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.text.Json;
import dev.varve.shared.text.Words;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.regex.Pattern;

/** Names for the versions that all tables had at one moment. Each is a small file under {@code _varve/tags}, in a stored format. */
public record Tags(Storage storage) {
    private static final String FOLDER = "_varve/tags";
    private static final Pattern NAME = Pattern.compile("[\\p{L}\\p{N}][\\p{L}\\p{N}_.-]{0,59}");

    /** @param id tells the table from a later one of the same name */
    public record TaggedVersion(String id, long version) {}

    /** The slices that were not up to date when a tag named them. */
    public record Unsettled(Map<String, List<String>> stale, Map<String, List<String>> blocked) {}

    /** @param definitions the id of the project's, if the tag has them */
    public record Tag(
            String name,
            Instant created,
            Map<TableName, TaggedVersion> tables,
            Optional<String> definitions,
            Unsettled unsettled) {
        public Optional<Long> versionOf(TableSnapshot table) {
            // The table may have had another name then.
            return tables.values().stream()
                    .filter(mark -> mark.id.equals(table.id()))
                    .findFirst()
                    .map(TaggedVersion::version);
        }
    }

    public List<Tag> all() {
        return storage.list(FOLDER, "").stream()
                .map(entry -> entry.key().substring(FOLDER.length() + 1))
                .filter(file -> file.endsWith(".json"))
                .flatMap(file -> find(file.substring(0, file.length() - ".json".length())).stream())
                .sorted(Comparator.comparing(Tag::created))
                .toList();
    }

    public Optional<Tag> find(String name) {
        if (!NAME.matcher(name).matches()) {
            return Optional.empty();
        }
        return storage.read(key(name))
                .map(bytes -> StoredFormat.open("the tag " + name, new String(bytes, UTF_8)))
                .map(json -> {
                    Map<TableName, TaggedVersion> tables = new TreeMap<>();
                    json.path("tables")
                            .properties()
                            .forEach(table -> tables.put(
                                    TableName.parse(table.getKey()),
                                    new TaggedVersion(
                                            table.getValue().path("id").asText(),
                                            table.getValue().path("version").asLong())));
                    return new Tag(
                            name,
                            Instant.parse(json.path("created").asText()),
                            tables,
                            Json.optional(json, "project", id -> id),
                            new Unsettled(slices(json.path("stale")), slices(json.path("blocked"))));
                });
    }

    private static Map<String, List<String>> slices(JsonNode byTable) {
        Map<String, List<String>> slices = new TreeMap<>();
        byTable.properties()
                .forEach(table -> slices.put(table.getKey(), Json.list(table.getValue(), JsonNode::asText)));
        return slices;
    }

    public Tag get(String name) {
        return find(name)
                .orElseThrow(() -> new UserError("There is no tag " + Words.quote(name) + "."
                        + Words.suggestOrList(
                                name, all().stream().map(Tag::name).toList())));
    }

    public Tag create(
            String name,
            List<TableSnapshot> tables,
            Supplier<Optional<String>> definitions,
            Unsettled unsettled,
            Instant now) {
        if (!NAME.matcher(name).matches() || name.matches("\\d{4}-\\d\\d-\\d\\d(T.*)?")) {
            throw new UserError(
                    Words.quote(name)
                            + " cannot name a tag. Use letters, digits and _.-, and not a date alone, which --at would read as a time.");
        }
        ObjectNode json = StoredFormat.envelope()
                .put("created", now.truncatedTo(ChronoUnit.MILLIS).toString());
        unsettled.stale.forEach((table, slices) ->
                slices.forEach(json.withObjectProperty("stale").putArray(table)::add));
        unsettled.blocked.forEach((table, slices) ->
                slices.forEach(json.withObjectProperty("blocked").putArray(table)::add));
        definitions.get().ifPresent(id -> json.put("project", id));
        tables.forEach(table -> json.withObjectProperty("tables")
                .putObject(table.name().toString())
                .put("id", table.identity().id())
                .put("version", table.version()));
        if (storage.putIfAbsent(key(name), json.toString().getBytes(UTF_8)) == Storage.Outcome.LOST) {
            throw new UserError("The tag %s exists already. Choose another name, or first use varve tag --delete %s."
                    .formatted(name, name));
        }
        return get(name);
    }

    public void delete(String name) {
        storage.delete(key(get(name).name()));
    }

    private static String key(String name) {
        return FOLDER + "/" + name + ".json";
    }
}
