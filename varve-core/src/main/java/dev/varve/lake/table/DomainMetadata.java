package dev.varve.lake.table;

import static java.util.stream.Collectors.toMap;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.varve.shared.receipt.AppliedSettings;
import dev.varve.shared.receipt.ColumnIds;
import dev.varve.shared.receipt.ColumnNotation;
import dev.varve.shared.receipt.InputStamp;
import dev.varve.shared.receipt.LandedFile;
import dev.varve.shared.receipt.LoadedFile;
import dev.varve.shared.receipt.Receipt;
import dev.varve.shared.receipt.Recipe;
import dev.varve.shared.receipt.Spills;
import dev.varve.shared.schema.SettledType;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.text.Json;
import dev.varve.shared.text.Words;
import dev.varve.shared.time.ClosedPeriod;
import dev.varve.shared.time.EventHours;
import dev.varve.shared.time.Slice;
import dev.varve.shared.time.TimeSpan;
import dev.varve.shared.time.Window;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.Comparator;
import java.util.HashSet;
import java.util.Locale;
import java.util.Set;
import java.util.TreeMap;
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
    static final String CLOSED = "varve.closed";
    static final String RENAMES = "varve.renames";

    private DomainMetadata() {}

    static String ancestors(Stream<TableName> tables) {
        ObjectNode json = StoredFormat.envelope();
        tables.distinct()
                .sorted()
                .forEach(table -> json.withArrayProperty("tables").add(table.toString()));
        return json.toString();
    }

    static String write(AppliedSettings settings) {
        ObjectNode json = StoredFormat.envelope();
        settings.files().ifPresent(files -> json.put("files", files));

        settings.freezeAfter().ifPresent(span -> json.put("freezeAfter", span.toString()));
        settings.frozenThrough().ifPresent(instant -> json.put("frozenThrough", instant.toString()));
        settings.editedAt().ifPresent(instant -> json.put("editedAt", instant.toString()));
        new TreeMap<>(settings.keep())
                .forEach((name, span) -> json.withObjectProperty("keep").put(name, span));
        settings.edit().accepted().ifPresent(hash -> json.put("accepted", hash));
        new TreeMap<>(settings.edit().keptStored())
                .forEach((slice, hash) -> json.withObjectProperty("keptStored").put(slice.key(), hash));
        return json.toString();
    }

    static AppliedSettings settings(JsonNode json) {
        return new AppliedSettings(
                Json.optional(json, "files", text -> text),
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

    static ObjectNode write(ClosedPeriod closed) {
        return Json.object()
                .put("until", closed.until().toString())
                .put("zone", closed.zone().getId());
    }

    static ClosedPeriod closed(JsonNode json) {
        return new ClosedPeriod(
                LocalDate.parse(json.path("until").asText()),
                ZoneId.of(json.path("zone").asText()));
    }

    static String write(Recipe recipe) {
        return StoredFormat.envelope()
                .<ObjectNode>set("parts", Json.object(recipe.parts()))
                .set("details", recipe.details())
                .toString();
    }

    static Recipe recipe(String domain, String configuration) {
        JsonNode json = StoredFormat.open(domain, configuration);
        return new Recipe(domain.substring(RECIPE.length()), Json.texts(json.path("parts")), json.path("details"));
    }

    static ObjectNode write(Receipt receipt) {
        ObjectNode json = StoredFormat.envelope()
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
        receipt.notations().stream()
                .sorted(Comparator.comparing(ColumnNotation::toString))
                .forEach(decision -> json.withObjectProperty("readings")
                        .withObjectProperty(Words.of(decision.basis()))
                        .withArrayProperty(Words.of((Enum<?>) decision.notation()))
                        .add(decision.column()));
        return json;
    }

    private static void write(Receipt.Computed computed, ObjectNode json) {
        ArrayNode inputs = json.put("recipe", computed.recipe()).putArray("inputs");
        computed.inputs().forEach(input -> write(input, inputs.addObject()));
        if (computed.requested()) {
            json.put("requested", true);
        }
        if (computed.unordered()) {
            json.put("unordered", true);
        }
        computed.previous().ifPresent(previous -> write(previous, json.putObject("previous")));
        computed.spills()
                .held()
                .forEach(slice -> json.withArrayProperty("spills").add(slice.key()));
        computed.spills()
                .unheld()
                .forEach(slice -> json.withArrayProperty("unheld").add(slice.key()));
    }

    private static Receipt.Computed computed(JsonNode json) {
        return new Receipt.Computed(
                json.path("recipe").asText(),
                Json.list(json.path("inputs"), DomainMetadata::input),
                json.path("requested").asBoolean(),
                json.optional("previous").map(DomainMetadata::input),
                new Spills(
                        Json.list(json.path("spills"), slice -> Slice.stored(slice.asText())),
                        Json.list(json.path("unheld"), slice -> Slice.stored(slice.asText())),
                        false),
                json.path("unordered").asBoolean());
    }

    private static Set<ColumnNotation> notations(JsonNode json) {
        if (json.isEmpty()) {
            return Set.of();
        }
        Set<ColumnNotation> notations = new HashSet<>();
        for (ColumnNotation.Basis basis : ColumnNotation.Basis.values()) {
            Stream.concat(Stream.of(SettledType.DecimalMark.values()), Stream.of(SettledType.DateOrder.values()))
                    .forEach(notation -> json.path(Words.of(basis))
                            .path(Words.of(notation))
                            .forEach(column -> notations.add(new ColumnNotation(column.asText(), notation, basis))));
        }
        return notations;
    }

    static Receipt receipt(String domain, JsonNode json) {
        Set<ColumnNotation> notations = notations(json.path("readings"));
        Receipt.Origin origin = new Receipt.Dropped(notations);
        if (json.has("files")) {
            origin = new Receipt.Delivered(
                    json.path("settings").asText(),
                    Json.list(json.path("files"), DomainMetadata::file),
                    notations,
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
                .ifPresent(newest -> json.put("newest", newest.key()).put("newestVersion", input.newestVersion()));
        input.pin().ifPresent(pin -> json.put("pin", pin.key()));
        input.eventKey().ifPresent(key -> key.columns().forEach(json.putArray("key")::add));
        input.eventKey().filter(key -> !key.applied()).ifPresent(key -> json.put("keyApplied", false));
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
                json.optional("key")
                        .map(key -> new InputStamp.EventKey(
                                Json.list(key, JsonNode::asText),
                                json.path("keyApplied").asBoolean(true))));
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
