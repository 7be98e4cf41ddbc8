package dev.varve.dbt;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import dev.varve.shared.text.Json;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** An entry of the manifest: a model, a seed, a source, a snapshot, a test or something else. The fields are those of dbt's JSON Schema. */
record Node(String id, JsonNode json) {
    String text(String field) {
        return json.path(field).asText("");
    }

    boolean is(String type) {
        return text("resource_type").equals(type);
    }

    String name() {
        return is("source") ? text("source_name") + "." + text("name") : text("name");
    }

    /** Its name in the database. */
    String alias() {
        return Stream.of("identifier", "alias", "name")
                .map(this::text)
                .filter(name -> !name.isEmpty())
                .findFirst()
                .orElse("");
    }

    JsonNode config(String setting) {
        return json.path("config").path(setting);
    }

    String materialized() {
        return config("materialized").asText("view");
    }

    boolean isPython() {
        return text("language").equals("python");
    }

    String code() {
        return text("compiled_code").replace("\r\n", "\n");
    }

    /** An entry of {@code meta}, which has moved into {@code config} over the versions. */
    JsonNode meta(String key) {
        return Stream.of(config("meta"), json.path("meta"), json.path("source_meta"))
                .map(meta -> meta.path(key))
                .filter(Node::isSet)
                .findFirst()
                .orElse(MissingNode.getInstance());
    }

    List<String> dependencies() {
        return texts(json.path("depends_on").path("nodes"));
    }

    List<String> macros() {
        return texts(json.path("depends_on").path("macros"));
    }

    static boolean isSet(JsonNode value) {
        return value.isContainerNode() ? !value.isEmpty() : !value.asText("").isEmpty();
    }

    /** A setting that is one text, or a list of them. */
    static List<String> texts(JsonNode value) {
        return value.isArray()
                ? Json.list(value, JsonNode::asText)
                : isSet(value) ? List.of(value.asText()) : List.of();
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Node node && node.id.equals(id);
    }

    @Override
    public int hashCode() {
        return id.hashCode();
    }
}
