package dev.varve.lake.catalog;

import dev.varve.lake.table.TableSnapshot;
import dev.varve.project.ExternalTable;
import dev.varve.project.Project;
import dev.varve.project.TableDefinition;
import dev.varve.shared.error.Failure;
import dev.varve.shared.error.Futures;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.text.Words;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.Stream;

/** Checks a project against its lake. */
public record ProjectValidation(Project project, Catalog catalog) {
    private static final ExecutorService READERS = Executors.newWorkStealingPool();

    /**
     * Refuses a project that reads what it may not, or would write over what is not its own.
     *
     * @return why each of the tables that it writes or reads cannot be read, if any cannot
     */
    public Map<TableName, Failure> check() {
        return check(project.definitions().keySet());
    }

    /** As {@link #check()}, for some of the project's tables. */
    public Map<TableName, Failure> check(Set<TableName> among) {
        catalog.production().checkRenames();
        List<TableDefinition> definitions = project.definitions().values().stream()
                .filter(table -> among.contains(table.name()))
                .toList();
        Map<TableName, Failure> unreadable = new ConcurrentHashMap<>();
        // The logs are read side by side. An external table is read later, in its turn.
        Stream.concat(among.stream(), definitions.stream().flatMap(reader -> reader.references().keySet().stream()))
                .distinct()
                .filter(table -> !project.isExternal(table))
                .map(table -> CompletableFuture.runAsync(
                        () -> catalog.tryToRead(table).ifPresent(failure -> unreadable.put(table, failure)), READERS))
                .toList()
                .forEach(Futures::await);
        for (TableDefinition definition : definitions) {
            if (definition instanceof ExternalTable external
                    && external.slicing().isPresent()) {
                try {
                    // A slice_by that does not fit is a mistake in the project, and is thrown.
                    catalog.snapshot(external.name());
                } catch (Failure e) {
                    unreadable.put(external.name(), e);
                }
            }
        }
        for (TableDefinition reader : definitions) {
            reader.references().forEach((table, line) -> {
                if (project.writerOf(table).isEmpty() && !unreadable.containsKey(table)) {
                    requireFreeTable(table, reader, line);
                }
            });
        }
        for (TableDefinition definition : definitions) {
            if (!(definition instanceof ExternalTable) && !unreadable.containsKey(definition.name())) {
                if (definition.isView()) {
                    Ownership.requireOpen(
                            catalog.state(definition.name()),
                            why -> definition.place().error("a view would hide its stored rows, and " + why));
                }
                Ownership.conflict(definition, catalog.snapshot(definition.name()))
                        .ifPresent(what -> {
                            throw definition
                                    .place()
                                    .error(
                                            "the lake already holds %s as %s. Choose another name, or remove it with DROP TABLE."
                                                    .formatted(definition.name(), what));
                        });
            }
        }
        return unreadable;
    }

    private void requireFreeTable(TableName table, TableDefinition reader, int line) {
        TableSnapshot stored = catalog.snapshot(table);
        if (stored.isManaged()) {
            throw reader.place()
                    .atLine(line)
                    .error(
                            table
                                    + " is an orphan: nothing defines it any more, so it is not kept up to date. Restore its definition, or read another table.");
        }
        if (!stored.exists()) {
            throw reader.place()
                    .atLine(line)
                    .error("there is no table " + table + "."
                            + Words.suggestOrList(
                                    table,
                                    new KnownTables(project, catalog)
                                            .all().stream()
                                                    .filter(other -> !other.equals(reader.name()))
                                                    .toList()));
        }
    }
}
