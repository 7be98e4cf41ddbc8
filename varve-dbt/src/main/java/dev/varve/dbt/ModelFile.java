package dev.varve.dbt;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.varve.shared.schema.ColumnNames;
import dev.varve.shared.text.Json;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/** Gives a table the settings that all have, and writes them. */
record ModelFile(Manifest manifest, Table table) {
    private static final List<String> ORDER =
            List.of("kind", "sparse", "files", "delivery", "description", "owner", "tags", "key");

    static String pathOf(Table table) {
        return "models/%s/%s.sql".formatted(table.name.schema(), table.name.table());
    }

    /** A view takes no checks and no columns. So one that has tests is stored, and the others describe their columns in comments. */
    String ofModel() {
        boolean isView = table.node.materialized().matches("view|ephemeral")
                && Stream.of("key", "expect")
                        .allMatch(setting -> table.setting(setting).isMissingNode());
        if (!table.settings.has("kind")) {
            table.settings.put("kind", isView ? "view" : table.keepsDays ? "snapshot" : "table");
        }
        String kind = table.setting("kind").asText();
        if (kind.equals("snapshot") && table.keepsDays) {
            table.settings.put("sparse", true);
        }
        if (kind.equals("merge") && Node.isSet(table.node.config("unique_key"))) {
            table.settings.set("key", table.node.config("unique_key"));
        }
        ObjectNode settings = settings(text -> text);
        String remarks = !kind.equals("view")
                ? ""
                : Optional.ofNullable(settings.remove("columns")).stream()
                        .flatMap(JsonNode::propertyStream)
                        .map(column -> "%s: %s"
                                .formatted(
                                        column.getKey(),
                                        column.getValue().path("description").asText()))
                        .map(text -> "# "
                                + text.replaceAll("[\\s\\p{Cc}\\p{Z}]+", " ").replace("*/", "* /") + "\n")
                        .collect(joining());
        return "/*---\n" + Yaml.write(settings) + remarks + "---*/\n" + table.sql + "\n";
    }

    /** In {@code varve.yaml}, a dollar before a brace would read the environment. Only {@code meta.varve} may. */
    String ofSource() {
        ObjectNode entry = Json.object();
        entry.set(table.name.toString(), settings(text -> text.replace("${", "${VARVE_NOTHING:-$}{")));
        return Yaml.write(entry);
    }

    private ObjectNode settings(UnaryOperator<String> literal) {
        Node node = table.node;
        ObjectNode own = table.settings.deepCopy();
        Optional.of(node.text("description").strip())
                .filter(text -> !text.isEmpty())
                .ifPresent(text -> own.put("description", text));
        manifest.ownerOf(node).ifPresent(owner -> own.put("owner", owner));
        Node.texts(node.json().path("tags")).stream()
                .map(tag -> tag.replaceAll("[\\s,+!*]+", " ").strip())
                .filter(tag -> !tag.isEmpty())
                .distinct()
                .forEach(tag -> own.withArrayProperty("tags").add(tag));
        node.json()
                .path("columns")
                .properties()
                .forEach(column -> describe(
                        own,
                        column.getKey(),
                        column.getValue().path("description").asText("").strip()));

        ObjectNode all = Json.object();
        Stream.concat(
                        ORDER.stream(),
                        own.propertyStream()
                                .map(Map.Entry::getKey)
                                .sorted(Comparator.comparing(key -> key.matches("columns|expect"))))
                .filter(own::has)
                .forEach(key -> all.set(key, mapTexts(own.path(key), literal)));
        node.meta("varve")
                .properties()
                .forEach(setting -> all.set(setting.getKey(), merged(all.path(setting.getKey()), setting)));
        return all;
    }

    private void describe(ObjectNode settings, String column, String description) {
        String name = table.isSource()
                ? ColumnNames.declared(column)
                : StringUtils.strip(column, "\"`").toLowerCase(Locale.ROOT);
        if (!description.isEmpty() && !name.isEmpty() && table.setting("delta").isMissingNode()) {
            ObjectNode columns = settings.withObjectProperty("columns");
            JsonNode before = columns.path(name);
            ObjectNode entry = columns.putObject(name);
            if (!before.isMissingNode()) {
                entry.set(before.isTextual() ? "type" : "was", before.isTextual() ? before : Json.array());
            }
            entry.put("description", description);
        }
    }

    /** What {@code meta.varve} says of columns and checks is added to dbt's. Any other setting takes the place of what was gathered. */
    private static JsonNode merged(JsonNode gathered, Map.Entry<String, JsonNode> given) {
        JsonNode value = given.getValue();
        if (given.getKey().equals("expect") && gathered instanceof ArrayNode checks) {
            return value instanceof ArrayNode more ? checks.addAll(more) : checks.add(value);
        }
        return gathered instanceof ObjectNode columns && value instanceof ObjectNode more
                ? columns.setAll(more)
                : value;
    }

    private static JsonNode mapTexts(JsonNode value, UnaryOperator<String> change) {
        if (value.isArray()) {
            return Json.array().addAll(Json.list(value, item -> mapTexts(item, change)));
        }
        if (value.isObject()) {
            ObjectNode changed = Json.object();
            value.properties().forEach(entry -> changed.set(entry.getKey(), mapTexts(entry.getValue(), change)));
            return changed;
        }
        return value.isTextual() ? TextNode.valueOf(change.apply(value.asText())) : value;
    }
}
