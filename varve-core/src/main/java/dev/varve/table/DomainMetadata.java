package dev.varve.table;

import static java.util.stream.Collectors.toMap;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.varve.error.NewerFormat;
import dev.varve.receipt.AppliedSettings;
import dev.varve.receipt.ColumnIds;
import dev.varve.receipt.InputStamp;
import dev.varve.receipt.LandedFile;
import dev.varve.receipt.LoadedFile;
import dev.varve.receipt.Reading;
import dev.varve.receipt.Receipt;
import dev.varve.receipt.Recipe;
import dev.varve.receipt.Spills;
import dev.varve.schema.SettledType;
import dev.varve.schema.TableName;
import dev.varve.text.Json;
import dev.varve.text.Words;
import dev.varve.time.EventHours;
import dev.varve.time.Slice;
import dev.varve.time.TimeSpan;
import dev.varve.time.Window;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashSet;
import java.util.Locale;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;

/** How Varve's bookkeeping is spelled in Delta domain metadata. This is a stored format: see {@code docs/format.md}. */
final class DomainMetadata {
    static final String SLICE = "varve.slice.";
    static final String RECIPE = "varve.recipe.";
    static final String GENERATION = "varve.generation";
    static final String COLUMNS = "varve.columns";

    static final String POSITION = "varve.position";
    static final String ERASURES = "varve.erasures";

    static final String ANCESTORS = "varve.ancestors";
    static final String SETTINGS = "varve.settings";
    static final String RENAMES = "varve.renames";

    static final int FORMAT = 1;

    private DomainMetadata() {}

    static ObjectNode envelope() {
        return Json.object().put("format", FORMAT);
    }

    static JsonNode open(String domain, String configuration) {
        return requireFormat(domain, Json.parse(configuration), FORMAT);
    }

    static JsonNode requireFormat(String domain, JsonNode json, int newest) {
        if (json.path("format").asInt() > newest) {
            throw new NewerFormat(
                    "This lake was written by a newer Varve: %s has format %s, and this version reads up to %s. Upgrade Varve."
                            .formatted(domain, json.path("format"), newest));
        }
        return json;
    }

    static String ancestors(Stream<TableName> tables) {
        ObjectNode json = envelope();
        tables.distinct()
                .sorted()
                .forEach(table -> json.withArrayProperty("tables").add(table.toString()));
        return json.toString();
    }

    static String write(AppliedSettings settings) {
        ObjectNode json = envelope();
        settings.files().ifPresent(files -> json.put("files", files));
        new TreeSet<>(settings.zonedColumns())
                .forEach(column -> json.withArrayProperty("zonedColumns").add(column));
        settings.freezeAfter().ifPresent(span -> json.put("freezeAfter", span.toString()));
        settings.frozenThrough().ifPresent(instant -> json.put("frozenThrough", instant.toString()));
        settings.editedAt().ifPresent(instant -> json.put("editedAt", instant.toString()));
        new TreeMap<>(settings.keep())
                .forEach((name, span) -> json.withObjectProperty("keep").put(name, span));
        settings.edit().accepted().ifPresent(hash -> json.put("accepted", hash));
        new TreeMap<>(settings.edit().keptStored())
                .forEach((slice, hash) -> json.withObjectProperty("keptStored").put(slice.toString(), hash));
        return json.toString();
    }

    static AppliedSettings settings(JsonNode json) {
        return new AppliedSettings(
                Json.optional(json, "files", text -> text),
                Set.copyOf(Json.list(json.path("zonedColumns"), JsonNode::asText)),
                Json.optional(json, "freezeAfter", TimeSpan::parse),
                Json.optional(json, "frozenThrough", Instant::parse),
                Json.optional(json, "editedAt", Instant::parse),
                Json.texts(json.path("keep")),
                new AppliedSettings.SourceEdit(
                        Json.optional(json, "accepted", text -> text),
                        json.path("keptStored")
                                .propertyStream()
                                .collect(toMap(
                                        entry -> Slice.stored(entry.getKey()),
                                        entry -> entry.getValue().asText()))));
    }

    static String write(Recipe recipe) {
        return envelope()
                .<ObjectNode>set("parts", Json.object(recipe.parts()))
                .set("details", recipe.details())
                .toString();
    }

    static Recipe recipe(String domain, String configuration) {
        JsonNode json = open(domain, configuration);
        return new Recipe(domain.substring(RECIPE.length()), Json.texts(json.path("parts")), json.path("details"));
    }

    static ObjectNode write(Receipt receipt) {
        ObjectNode json = envelope()
                .put("id", receipt.contentId())
                .put("version", receipt.version())
                .put("rows", receipt.rows());
        if (!receipt.buildId().equals(receipt.contentId())) {
            json.put("build", receipt.buildId());
        }
        write(receipt.columnIds(), receipt.contentId(), json);
        if (receipt.origin() instanceof Receipt.Delivered delivered) {
            ArrayNode files = json.put("settings", delivered.settings()).putArray("files");
            delivered.files().forEach(file -> write(file, files.addObject()));
            delivered.checked().ifPresent(checked -> write(checked, json.putObject("checked")));
        } else if (receipt.origin() instanceof Receipt.Computed computed) {
            write(computed, json);
        } else {
            json.put("dropped", true);
        }
        receipt.readings().stream()
                .sorted(Comparator.comparing(Reading::toString))
                .forEach(reading -> json.withObjectProperty("readings")
                        .withObjectProperty(Words.of(reading.basis()))
                        .withArrayProperty(Words.of((Enum<?>) reading.way()))
                        .add(reading.column()));
        return json;
    }

    private static void write(Receipt.Computed computed, ObjectNode json) {
        ArrayNode inputs = json.put("recipe", computed.recipe()).putArray("inputs");
        computed.inputs().forEach(input -> write(input, inputs.addObject()));
        if (computed.requested()) {
            json.put("requested", true);
        }
        computed.previous().ifPresent(previous -> write(previous, json.putObject("previous")));
        computed.spills()
                .held()
                .forEach(slice -> json.withArrayProperty("spills").add(slice.toString()));
        computed.spills()
                .unheld()
                .forEach(slice -> json.withArrayProperty("unheld").add(slice.toString()));
    }

    private static Receipt.Computed computed(JsonNode json) {
        return new Receipt.Computed(
                json.path("recipe").asText(),
                Json.list(json.path("inputs"), DomainMetadata::input),
                json.path("requested").asBoolean(),
                json.optional("previous").map(DomainMetadata::input),
                new Spills(
                        Json.list(json.path("spills"), slice -> Slice.parse(slice.asText())),
                        Json.list(json.path("unheld"), slice -> Slice.parse(slice.asText())),
                        false));
    }

    private static Set<Reading> readings(JsonNode json) {
        if (json.isEmpty()) {
            return Set.of();
        }
        Set<Reading> readings = new HashSet<>();
        for (Reading.Basis basis : Reading.Basis.values()) {
            Stream.concat(Stream.of(SettledType.DecimalMark.values()), Stream.of(SettledType.DateOrder.values()))
                    .forEach(way -> json.path(Words.of(basis))
                            .path(Words.of(way))
                            .forEach(column -> readings.add(new Reading(column.asText(), way, basis))));
        }
        return readings;
    }

    static Receipt receipt(String domain, JsonNode json) {
        Set<Reading> readings = readings(json.path("readings"));
        Receipt.Origin origin = new Receipt.Dropped(readings);
        if (json.has("files")) {
            origin = new Receipt.Delivered(
                    json.path("settings").asText(),
                    Json.list(json.path("files"), DomainMetadata::file),
                    readings,
                    json.optional("checked").map(DomainMetadata::computed));
        } else if (json.has("inputs")) {
            origin = computed(json);
        }
        return new Receipt(
                Slice.stored(domain.substring(SLICE.length())),
                json.path("id").asText(),
                json.path("version").asLong(),
                json.path("rows").asLong(),
                origin,
                json.path("build").asText(json.path("id").asText()),
                columnIds(json, json.path("id").asText()));
    }

    private static void write(LoadedFile loaded, ObjectNode json) {
        LandedFile file = loaded.file();
        json.put("path", file.path())
                .put("size", file.size())
                .put("stamp", file.etag())
                .put("hash", file.hash())
                .put("id", loaded.contentId())
                .put("rows", loaded.rows());
        write(loaded.columnIds(), loaded.contentId(), json);
        if (file.hasMoved()) {
            json.put("location", file.location());
        }
        if (loaded.seenGone()) {
            json.put("gone", true);
        }
        if (loaded.unended()) {
            json.put("unended", true);
        }
        if (loaded.rejected() > 0) {
            json.put("rejected", loaded.rejected());
        }
        if (!loaded.eventHours().equals(EventHours.NONE)) {
            json.put("hours", loaded.eventHours().toString());
        }
    }

    private static LoadedFile file(JsonNode json) {
        LandedFile file = new LandedFile(
                json.path("path").asText(),
                json.path("location").asText(json.path("path").asText()),
                json.path("size").asLong(),
                json.path("stamp").asText(),
                json.path("hash").asText());
        return new LoadedFile(
                file,
                json.path("id").asText(),
                json.path("rows").asLong(),
                json.path("rejected").asLong(),
                EventHours.parse(json.path("hours").asText()),
                columnIds(json, json.path("id").asText()),
                json.path("gone").asBoolean(),
                json.path("unended").asBoolean());
    }

    private static void write(InputStamp input, ObjectNode json) {
        Window window = input.window();
        json.put("table", input.table().toString())
                .put("tableVersion", input.tableVersion())
                .put("digest", input.digest())
                .put("read", Words.of(window.mode()));
        if (window.hasStart()) {
            json.put("from", window.from().toString());
        }
        if (window.hasEnd()) {
            json.put("until", window.until().toString());
        }
        input.newest()
                .ifPresent(newest -> json.put("newest", newest.toString()).put("newestVersion", input.newestVersion()));
        input.pin().ifPresent(pin -> json.put("pin", pin.toString()));
        input.eventKey().ifPresent(key -> key.forEach(json.putArray("key")::add));
    }

    private static InputStamp input(JsonNode json) {
        Window window = new Window(
                Window.Mode.valueOf(json.path("read").asText().toUpperCase(Locale.ROOT)),
                Json.optional(json, "from", Instant::parse).orElse(Instant.MIN),
                Json.optional(json, "until", Instant::parse).orElse(Instant.MAX));
        return new InputStamp(
                TableName.parse(json.path("table").asText()),
                json.path("tableVersion").asLong(),
                window,
                json.path("digest").asText(),
                Json.optional(json, "newest", Slice::stored),
                json.path("newestVersion").asLong(-1),
                Json.optional(json, "pin", Slice::stored),
                json.optional("key").map(key -> Json.list(key, JsonNode::asText)));
    }

    /** Adds the ids to a document, unless they are all the same as its own. */
    static void write(ColumnIds ids, String own, ObjectNode json) {
        if (!ids.equals(ColumnIds.of(own))) {
            json.putObject("columnIds").put("base", ids.base()).set("changed", Json.object(ids.changed()));
        }
    }

    static ColumnIds columnIds(JsonNode json, String own) {
        JsonNode ids = json.path("columnIds");
        return ids.isMissingNode()
                ? ColumnIds.of(own)
                : new ColumnIds(ids.path("base").asText(), new TreeMap<>(Json.texts(ids.path("changed"))));
    }
}
