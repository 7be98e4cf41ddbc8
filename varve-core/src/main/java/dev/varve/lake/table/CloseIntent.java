package dev.varve.lake.table;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.varve.lake.storage.Storage;
import dev.varve.shared.receipt.TableState;
import dev.varve.shared.text.Json;
import dev.varve.shared.time.ClosedPeriod;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * A close or a reopen that is on its way into the tables, one commit each. It counts for all of them from the moment that it is stored, or for a close, that its tag
 * is. So a crash leaves it whole or not at all. This is a stored format.
 *
 * @param tables what is closed of each, by its id
 */
public record CloseIntent(Map<String, Optional<ClosedPeriod>> tables, Optional<String> tag) {
    private static final String KEY = "_varve/closing.json";

    /** Returns the one that a crash has left, if there is one. It has no tables if it never came to count. */
    public static Optional<CloseIntent> read(Storage lake) {
        return lake.read(KEY).map(bytes -> {
            JsonNode json = StoredFormat.open(KEY, new String(bytes, UTF_8));
            Optional<String> tag = Json.optional(json, "tag", name -> name);
            Map<String, Optional<ClosedPeriod>> tables = new TreeMap<>();
            if (tag.isEmpty() || new Tags(lake).find(tag.get()).isPresent()) {
                json.path("tables")
                        .properties()
                        .forEach(table -> tables.put(
                                table.getKey(),
                                Optional.of(table.getValue())
                                        .filter(JsonNode::isObject)
                                        .map(DomainMetadata::closed)));
            }
            return new CloseIntent(tables, tag);
        });
    }

    public void write(Storage lake) {
        ObjectNode json = StoredFormat.envelope();
        tag.ifPresent(name -> json.put("tag", name));
        tables.forEach((id, closed) -> json.withObjectProperty("tables")
                .set(id, closed.map(DomainMetadata::write).orElse(null)));
        lake.put(KEY, json.toString().getBytes(UTF_8));
    }

    public static void delete(Storage lake) {
        lake.delete(KEY);
    }

    /** Returns a table's state as it will be. */
    public TableState applyTo(TableSnapshot table) {
        return tables.containsKey(table.id())
                ? table.state().withClosed(requireNonNull(tables.get(table.id())))
                : table.state();
    }
}
