package dev.varve.lake.table;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.varve.shared.error.NewerFormat;
import dev.varve.shared.text.Json;

/** The number that each of Varve's JSON documents in a lake carries, so that an older Varve refuses what it would misread. */
public final class StoredFormat {
    public static final int FIRST = 1;

    private StoredFormat() {}

    /** Returns a new document. */
    public static ObjectNode envelope() {
        return Json.object().put("format", FIRST);
    }

    static JsonNode open(String what, String text) {
        return require(what, Json.parse(text), FIRST);
    }

    public static JsonNode require(String what, JsonNode json, int newest) {
        if (json.path("format").asInt() > newest) {
            throw new NewerFormat(
                    "This lake was written by a newer Varve: %s has format %s, and this version reads up to %s. Upgrade Varve."
                            .formatted(what, json.path("format"), newest));
        }
        return json;
    }
}
