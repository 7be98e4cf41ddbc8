package dev.varve.lake.catalog;

import dev.varve.lake.storage.Storage;
import dev.varve.lake.table.ForeignSlices;
import dev.varve.lake.table.TableFolder;
import dev.varve.lake.table.TableSnapshot;
import dev.varve.project.ExternalTable;
import dev.varve.project.Project;
import dev.varve.project.TableDefinition;
import dev.varve.shared.error.Failure;
import dev.varve.shared.error.UserError;
import dev.varve.shared.schema.TableName;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;

/** Other people's tables, as one command sees them. They are only read. Safe for use by several threads. */
final class ExternalTables {
    private final Map<TableName, ExternalTable> definitions = new HashMap<>();
    private final Map<TableName, Storage> storages = new HashMap<>();
    private final Map<TableName, ForeignSlices> slices = new ConcurrentHashMap<>();
    private final Notes notes;

    ExternalTables(Project project, Function<String, Storage> storageAt, Notes notes) {
        this.notes = notes;
        for (TableDefinition definition : project.definitions().values()) {
            if (definition instanceof ExternalTable external) {
                definitions.put(external.name(), external);
                storages.put(external.name(), storageAt.apply(external.location()));
            }
        }
    }

    boolean has(TableName table) {
        return definitions.containsKey(table);
    }

    Optional<TableFolder> folder(TableName table) {
        return Optional.ofNullable(storages.get(table)).map(storage -> new TableFolder(storage, "."));
    }

    /** Gives a version its slices, if the project asks for them. The latest version must come first. */
    TableSnapshot sliced(TableSnapshot table) {
        Optional<ExternalTable.Slicing> by =
                Optional.ofNullable(definitions.get(table.name())).flatMap(ExternalTable::slicing);
        if (by.isEmpty() || !table.exists()) {
            return table;
        }
        try {
            return slices.computeIfAbsent(
                            table.name(),
                            name -> new ForeignSlices(
                                    table, by.get().column(), folder(name).orElseThrow(), notes.read(note(name))))
                    .of(table);
        } catch (UserError e) {
            throw by.get().place().error(Failure.messageOf(e));
        }
    }

    void remember() {
        slices.forEach((table, known) ->
                notes.writable().write(note(table), known.history().json()));
    }

    private static String note(TableName table) {
        return "foreign/" + table;
    }
}
