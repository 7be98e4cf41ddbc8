package dev.varve.catalog;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.varve.error.Failure;
import dev.varve.storage.Storage;
import dev.varve.text.Json;
import java.util.Optional;

/**
 * Small JSON files under {@code _varve/}, for caches and the last failures. All are disposable: without them a run is slower, or learns of a
 * failure by meeting it again.
 */
public final class Notes {
    private final Storage storage;
    private final boolean writable;

    Notes(Storage storage, boolean writable) {
        this.storage = storage;
        this.writable = writable;
    }

    /** Reads a note. One that is missing or is not JSON reads as empty, since any note may be deleted. An I/O error is thrown. */
    public JsonNode read(String name) {
        Optional<byte[]> content = storage.read(key(name));
        try {
            return content.map(bytes -> Json.parse(new String(bytes, UTF_8))).orElse(Json.array());
        } catch (Failure e) {
            return Json.array();
        }
    }

    /** A command that holds no lock writes nothing. */
    public void write(String name, JsonNode content) {
        if (writable && !read(name).toString().equals(content.toString())) {
            storage.put(key(name), content.toString().getBytes(UTF_8));
        }
    }

    private static String key(String name) {
        return "_varve/" + name + ".json";
    }
}
