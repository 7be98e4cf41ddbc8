package dev.varve.lake.catalog;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.varve.lake.storage.Storage;
import dev.varve.shared.error.Failure;
import dev.varve.shared.text.Json;
import java.util.Optional;

/**
 * Small JSON files under {@code _varve/}, for caches and the last failures. All are disposable: without them a run is slower, or learns of a
 * failure by meeting it again.
 */
public final class Notes {
    private final Storage storage;
    private final boolean writable;

    private final Storage production;

    /** @param production has the notes that an environment has not written for itself */
    public Notes(Storage storage, Storage production, boolean writable) {
        this.production = production;
        this.storage = storage;
        this.writable = writable;
    }

    /** Reads a note. One that is missing or is not JSON reads as empty, since any note may be deleted. An I/O error is thrown. */
    public JsonNode read(String name) {
        Optional<byte[]> content = storage.read(key(name))
                .or(() -> storage.equals(production) ? Optional.empty() : production.read(key(name)));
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

    public Notes writable() {
        return new Notes(storage, production, true);
    }

    private static String key(String name) {
        return "_varve/" + name + ".json";
    }
}
