package dev.varve.run;

import com.fasterxml.jackson.databind.JsonNode;
import dev.varve.table.Lake;
import dev.varve.table.Metastore;
import dev.varve.table.TableDefinition;
import dev.varve.value.Digest;
import dev.varve.value.Failure;
import dev.varve.value.Json;
import dev.varve.value.TableName;
import java.net.URI;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Keeps the project's metastore in step with the lake. A note says what it has been told, so that it is called only when there is news. */
final class Registrar {
    private static final String NOTE = "cache/metastore";

    private Registrar() {}

    /** Only for the lake's writer. What the metastore does not take is a warning, and is tried again by the next writer. */
    static void catchUp(Workspace workspace, Consumer<String> warnings) {
        workspace.project().metastore().ifPresent(address -> {
            Notes notes = new Notes(workspace.storage(), Notes.Access.WRITE);
            JsonNode noted = notes.read(NOTE);
            Map<String, String> told = new TreeMap<>(
                    noted.path("address").asText().equals(address.toString())
                            ? Json.texts(noted.path("tables"))
                            : Map.of());
            try {
                tell(workspace.lake(), address, told, warnings);
            } catch (Failure e) {
                warnings.accept(e.getMessage() + " The tables are committed, and the next run registers them.");
            }
            notes.write(NOTE, Json.object().put("address", address.toString()).set("tables", Json.object(told)));
        });
    }

    private static void tell(Lake lake, URI address, Map<String, String> told, Consumer<String> warnings) {
        Map<String, String> wanted = new HashMap<>();
        for (TableName table : lake.tables()) {
            try {
                TableDefinition definition = lake.snapshot(table).definition();
                wanted.put(
                        table.toString(),
                        Digest.of(
                                lake.folder(table).location(),
                                definition.schema().toString(),
                                definition.description()));
            } catch (Failure e) {
                // A table that cannot be read stays registered as it is, and holds up no other.
                wanted.compute(table.toString(), (name, none) -> told.get(name));
            }
        }
        List<String> news = Stream.concat(wanted.keySet().stream(), told.keySet().stream())
                .distinct()
                .filter(table -> !Objects.equals(wanted.get(table), told.get(table)))
                .sorted()
                .toList();
        if (news.isEmpty()) {
            return;
        }
        try (Metastore metastore =
                Parts.find("hive", Metastore.Provider.class, any -> true).connect(address)) {
            for (String name : news) {
                TableName table = TableName.parse(name);
                try {
                    if (wanted.containsKey(name)) {
                        metastore.register(
                                table,
                                lake.folder(table).uri(),
                                lake.snapshot(table).definition());
                    } else {
                        metastore.unregister(table, lake.folder(table).uri());
                    }
                    told.compute(name, (key, before) -> wanted.get(key));
                } catch (Failure e) {
                    warnings.accept(Failure.messageOf(e));
                }
            }
        }
    }
}
