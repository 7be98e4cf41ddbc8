package dev.varve.lake.workspace;

import dev.varve.lake.catalog.FolderMoves;
import dev.varve.lake.catalog.LakeCatalog;
import dev.varve.lake.lock.Waiting;
import dev.varve.lake.lock.Writer;
import dev.varve.lake.migration.Migration;
import dev.varve.lake.storage.ReadOnlyStorage;
import dev.varve.lake.storage.Storage;
import dev.varve.project.Project;
import java.time.LocalDate;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;

/** The lake itself. */
public record ProductionLake(
        Project project, Storage storage, Services services, Consumer<String> warnings, Optional<LocalDate> date)
        implements Lakehouse {
    public static ProductionLake of(Project project, Services services, Consumer<String> warnings) {
        return new ProductionLake(
                project, services.storage(project.root(), project.lake()), services, warnings, Optional.empty());
    }

    @Override
    public ProductionLake on(Optional<LocalDate> other) {
        return new ProductionLake(project, storage, services, warnings, other);
    }

    public ProductionLake readOnly() {
        return new ProductionLake(project, new ReadOnlyStorage(storage), services, warnings, date);
    }

    @Override
    public ProductionLake requireProduction(String what) {
        return this;
    }

    @Override
    public Workspace read() {
        Project dated = project.on(today());
        LakeCatalog catalog = new LakeCatalog(
                dated,
                storage,
                location -> services.storage(project.root(), location),
                services.snapshots(),
                new Migration(dated, dialect -> services.engine(dialect, project)),
                warnings);
        return new Workspace(dated, storage, catalog, services);
    }

    @Override
    public <T> T write(Waiting waiting, Function<WriteSession, T> work) {
        return WriteSession.underLock(storage, Writer.Access.ALONE, waiting, this::readRenamed, writer -> {
            writer.catalog().production().closing().ifPresent(writer::carryOut);
            return andCatchUp(writer, work);
        });
    }

    /** A rename, or a close that was cut short, is first carried out in a still lake. */
    @Override
    public <T> T share(Waiting waiting, Function<WriteSession, T> work) {
        ProductionLake dated = on(Optional.of(today()));
        return WriteSession.underLock(
                        storage,
                        Writer.Access.SHARED,
                        waiting,
                        dated::read,
                        writer -> Optional.of(writer)
                                .filter(any -> !writer.catalog().production().needsStillLake())
                                .map(any -> andCatchUp(writer, work)))
                .orElseGet(() -> {
                    write(waiting, writer -> writer);
                    return WriteSession.underLock(
                            storage, Writer.Access.SHARED, waiting, dated::read, writer -> andCatchUp(writer, work));
                });
    }

    private <T> T andCatchUp(WriteSession writer, Function<WriteSession, T> work) {
        T result = work.apply(writer);
        writer.catalog().production().rememberExternalTables();
        MetastoreSync.catchUp(writer, warnings);
        return result;
    }

    private LocalDate today() {
        return date.orElse(LocalDate.ofInstant(services.clock().instant(), project.zone()));
    }

    private Workspace readRenamed() {
        new FolderMoves(storage).finish();
        Workspace workspace = read();
        return workspace.catalog().production().carryOutRenames(workspace.now()) ? read() : workspace;
    }
}
