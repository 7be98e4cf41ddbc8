package dev.varve.lake.catalog;

import dev.varve.lake.storage.Location;
import dev.varve.lake.storage.Storage;
import dev.varve.shared.error.Failure;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.text.Digest;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Compacted change logs, one for each model and input. A file's name says what it stands for and what its bytes are, so a stale or damaged one is never read. */
public record CachedStates(Storage storage) {
    private static final String FOLDER = "_varve/cache/states";

    public Slot slot(TableName reader, TableName input) {
        return new Slot(storage, FOLDER + "/" + reader + "/" + input);
    }

    /** They hold rows, so an erase must do this. */
    public void clear() {
        storage.walk(FOLDER).forEach(file -> storage.delete(file.key()));
    }

    /** Removes those that a table has made, or that were made of it. */
    public void clear(TableName table) {
        storage.walk(FOLDER).stream()
                .filter(file -> file.key().contains("/" + table + "/"))
                .forEach(file -> storage.delete(file.key()));
    }

    /** The place of one. */
    public record Slot(Storage storage, String folder) {
        /** Returns the file, if it is whole and stands for one of these ids, with that id's position. */
        public Optional<Map.Entry<Integer, Location>> find(List<String> ids) {
            for (Storage.Entry file : storage.list(folder, "")) {
                int position =
                        ids.indexOf(file.key().substring(folder.length() + 1).replaceFirst("-.*", ""));
                Location location = storage.locate(file.key());
                if (position >= 0 && key(ids.get(position), location).equals(Optional.of(file.key()))) {
                    return Optional.of(Map.entry(position, location));
                }
            }
            return Optional.empty();
        }

        public void keep(String id, Location file) {
            storage.list(folder, "").forEach(old -> storage.delete(old.key()));
            key(id, file).ifPresent(key -> storage.moveIn(Map.of(key, file)));
        }

        private Optional<String> key(String id, Location file) {
            try (Location.LocalCopy copy = file.hold();
                    InputStream content = Files.newInputStream(copy.path())) {
                return Optional.of("%s/%s-%s.parquet".formatted(folder, id, Digest.of(content)));
            } catch (IOException | Failure e) {
                return Optional.empty();
            }
        }
    }
}
