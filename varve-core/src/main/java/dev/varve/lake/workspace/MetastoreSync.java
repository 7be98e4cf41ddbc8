package dev.varve.lake.workspace;

import com.fasterxml.jackson.databind.JsonNode;
import dev.varve.lake.catalog.Catalog;
import dev.varve.lake.catalog.Notes;
import dev.varve.lake.table.TableMetadata;
import dev.varve.shared.error.Failure;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.text.Digest;
import dev.varve.shared.text.Json;
import dev.varve.spi.Metastore;
import dev.varve.spi.OptionalParts;
import java.net.URI;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * Keeps the project's metastore in step with the lake. A note records what is registered, so that the metastore is called only when something
 * has changed.
 */
final class MetastoreSync {
    private static final String NOTE = "cache/metastore";

    private MetastoreSync() {}

    /** Registers what has changed. If the metastore refuses, that is a warning, and the next writer tries again. */
    static void catchUp(WriteSession writer, Consumer<String> warnings) {
        writer.project()
                .metastore()
                .ifPresent(address -> writer.briefly("metastore", session -> {
                    Workspace workspace = session.workspace();
                    Notes notes = session.notes();
                    JsonNode noted = notes.read(NOTE);
                    Map<String, String> registered = new TreeMap<>(
                            noted.path("address").asText().equals(address.toString())
                                    ? Json.texts(noted.path("tables"))
                                    : Map.of());
                    try {
                        register(workspace.catalog(), address, registered, warnings);
                    } catch (Failure e) {
                        warnings.accept(e.getMessage() + " The tables are committed, and the next run registers them.");
                    }
                    notes.write(
                            NOTE,
                            Json.object().put("address", address.toString()).set("tables", Json.object(registered)));
                    return registered;
                }));
    }

    private static void register(
            Catalog catalog, URI address, Map<String, String> registered, Consumer<String> warnings) {
        Map<String, String> wanted = new HashMap<>();
        for (TableName table : catalog.tables()) {
            try {
                TableMetadata metadata = catalog.snapshot(table).metadata();
                wanted.put(
                        table.toString(),
                        Digest.of(
                                catalog.folder(table).location(),
                                metadata.schema().toString(),
                                metadata.description()
                                        + (metadata.comments().isEmpty() ? "" : new TreeMap<>(metadata.comments()))));
            } catch (Failure e) {
                // A table that cannot be read stays registered as it is, and holds up no other.
                wanted.compute(table.toString(), (name, none) -> registered.get(name));
            }
        }
        List<String> changed = Stream.concat(wanted.keySet().stream(), registered.keySet().stream())
                .distinct()
                .filter(table -> !Objects.equals(wanted.get(table), registered.get(table)))
                .sorted()
                .toList();
        if (changed.isEmpty()) {
            return;
        }
        try (Metastore metastore = OptionalParts.find("hive", Metastore.Provider.class, any -> true)
                .connect(address)) {
            for (String name : changed) {
                TableName table = TableName.parse(name);
                try {
                    if (wanted.containsKey(name)) {
                        metastore.register(
                                table,
                                catalog.folder(table).uri(),
                                catalog.snapshot(table).metadata());
                    } else {
                        metastore.unregister(table, catalog.folder(table).uri());
                    }
                    registered.compute(name, (key, before) -> wanted.get(key));
                } catch (Failure e) {
                    warnings.accept(Failure.messageOf(e));
                }
            }
        }
    }
}
