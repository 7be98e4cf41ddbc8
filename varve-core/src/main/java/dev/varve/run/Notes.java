package dev.varve.run;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.varve.storage.Storage;
import dev.varve.value.Failure;
import dev.varve.value.Json;
import java.util.Optional;

/** Small JSON files under {@code _varve/}. None holds state: without them a run is only slower, or learns of a failure by meeting it again. */
record Notes(Storage storage, Access access) {
    enum Access {
        READ,
        WRITE
    }

    /** A note that is not there is empty, and so is one that is no JSON, since any note may be deleted. An I/O error is neither. */
    JsonNode read(String name) {
        Optional<byte[]> content = storage.read(key(name));
        try {
            return content.map(bytes -> Json.parse(new String(bytes, UTF_8))).orElse(Json.array());
        } catch (Failure e) {
            return Json.array();
        }
    }

    void write(String name, JsonNode content) {
        if (access == Access.WRITE && !read(name).toString().equals(content.toString())) {
            storage.put(key(name), content.toString().getBytes(UTF_8));
        }
    }

    private static String key(String name) {
        return "_varve/" + name + ".json";
    }
}
