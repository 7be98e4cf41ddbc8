package dev.varve.catalog;

import static java.util.stream.Collectors.toMap;

import dev.varve.project.ExternalTable;
import dev.varve.project.Project;
import dev.varve.schema.TableName;
import dev.varve.storage.Storage;
import java.time.LocalDate;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * A project and its lake, before any table has been read. A command either reads or writes. A writer gets its view of the
 * lake only once it holds the lock, so it cannot act on a table as it was while it waited.
 *
 * @param date the value of {@code $today}, if it is not the clock's
 */
public record Lakehouse(
        Project project, Storage storage, Services services, Consumer<String> warnings, Optional<LocalDate> date) {
    public Lakehouse(Project project, Storage storage, Services services, Consumer<String> warnings) {
        this(project, storage, services, warnings, Optional.empty());
    }

    public static Lakehouse of(Project project, Services services, Consumer<String> warnings) {
        return new Lakehouse(project, services.storage(project.root(), project.lake()), services, warnings);
    }

    public Lakehouse on(Optional<LocalDate> other) {
        return new Lakehouse(project, storage, services, warnings, other);
    }

    /** A view that reads each table once, and takes no lock. */
    public Workspace read() {
        Map<TableName, Storage> externalTables = project.definitions().values().stream()
                .filter(ExternalTable.class::isInstance)
                .map(ExternalTable.class::cast)
                .collect(toMap(ExternalTable::name, external -> services.storage(project.root(), external.location())));
        return new Workspace(
                project.on(date.orElse(LocalDate.ofInstant(services.clock().instant(), project.zone()))),
                storage,
                new Catalog(storage, externalTables, services.snapshots(), warnings),
                services);
    }

    /** Takes the lake's lock, does the work, and then brings the metastore up to date. */
    public <T> T write(Runnable onWait, Function<WriteSession, T> work) {
        try (Storage.Lease lease = storage.lease(onWait)) {
            WriteSession writer = new WriteSession(read(), lease.scratch());
            T result = work.apply(writer);
            MetastoreSync.catchUp(writer, warnings);
            return result;
        }
    }
}
