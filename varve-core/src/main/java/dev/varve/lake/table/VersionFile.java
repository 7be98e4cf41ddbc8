package dev.varve.lake.table;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.varve.lake.storage.Storage;
import dev.varve.lake.table.kernel.LogState;
import dev.varve.shared.error.Failure;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.text.Json;
import java.util.Optional;

/** One version of a table that is kept outside its log, as a single file in the lines of a log entry. This is a stored format. */
public record VersionFile(Storage storage, String key) {
    /**
     * @param table may be absent
     * @param notes go into the first line
     */
    public void write(TableSnapshot table, ObjectNode notes) {
        JsonNode first = Json.object()
                .set(
                        "commitInfo",
                        Json.object().put("engineInfo", CommitFile.ENGINE).setAll(notes));
        storage.put(
                key,
                (first + "\n" + (table.exists() ? new String(CommitFile.whole(table), UTF_8) : "")).getBytes(UTF_8));
    }

    /** What such a file holds. */
    public static final class Content {
        private final JsonNode notes;
        private final OwnLogReplay replay;

        private Content(JsonNode notes, OwnLogReplay replay) {
            this.notes = notes;
            this.replay = replay;
        }

        public JsonNode notes() {
            return notes;
        }

        public TableSnapshot table(TableName name, long version) {
            LogState log = replay.sum(version);
            return log.metadata().id().isEmpty()
                    ? TableSnapshot.absent(name)
                    : DeltaTable.snapshot(name, log, ParsedReceipts.NONE);
        }
    }

    /** @param advice what to do if the file is damaged */
    public Optional<Content> read(String advice) {
        return storage.read(key).map(bytes -> {
            OwnLogReplay replay = new OwnLogReplay(Optional.empty());
            if (!replay.add(bytes)) {
                throw new Failure(storage.location(key) + " is damaged. " + advice);
            }
            return new Content(Json.lines(bytes).next().path("commitInfo"), replay);
        });
    }
}
