package dev.varve.lake.catalog;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.varve.lake.storage.Storage;
import dev.varve.shared.text.Json;
import java.util.Optional;

/** Moves a table's folder. In a bucket that takes many steps, so a marker tells the next writer to finish what a crash has cut short. */
public record FolderMoves(Storage storage) {
    private static final String MARKER = "_varve/move.json";

    void move(String from, String to) {
        storage.put(
                MARKER, Json.object().put("from", from).put("to", to).toString().getBytes(UTF_8));
        finish();
    }

    public void finish() {
        marker().ifPresent(move -> {
            storage.moveFolder(move.path("from").asText(), move.path("to").asText());
            storage.delete(MARKER);
        });
    }

    boolean isUnderWay() {
        return marker().isPresent();
    }

    boolean isLeaving(String folder) {
        return marker().filter(move -> move.path("from").asText().equals(folder))
                .isPresent();
    }

    private Optional<JsonNode> marker() {
        return storage.read(MARKER).map(bytes -> Json.parse(new String(bytes, UTF_8)));
    }
}
