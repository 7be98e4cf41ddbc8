package dev.varve.catalog;

import dev.varve.error.UserError;
import dev.varve.project.Project;
import dev.varve.storage.ReadOnlyStorage;
import dev.varve.storage.Scratch;
import dev.varve.storage.Storage;
import java.time.LocalDate;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * A project and its lake, before any table has been read. A command either reads or writes. A writer gets its view of the
 * lake only once it holds the lock, so it cannot act on a table as it was while it waited.
 *
 * @param lake production's files
 * @param date the value of {@code $today}, if it is not the clock's
 * @param environment the one that the command works in, if it does not work in production
 */
public record Lakehouse(
        Project project,
        Storage lake,
        Services services,
        Consumer<String> warnings,
        Optional<LocalDate> date,
        Optional<Environment> environment) {
    public Lakehouse(Project project, Storage lake, Services services, Consumer<String> warnings) {
        this(project, lake, services, warnings, Optional.empty(), Optional.empty());
    }

    public static Lakehouse of(Project project, Services services, Consumer<String> warnings) {
        return new Lakehouse(project, services.storage(project.root(), project.lake()), services, warnings);
    }

    public Lakehouse on(Optional<LocalDate> other) {
        return new Lakehouse(project, lake, services, warnings, other, environment);
    }

    public Lakehouse in(Environment other) {
        return new Lakehouse(project, new ReadOnlyStorage(lake), services, warnings, date, Optional.of(other));
    }

    /** Returns where the command may write. */
    public Storage storage() {
        return environment.map(Environment::storage).orElse(lake);
    }

    /** Refuses, in an environment, what only production can do. */
    public Lakehouse requireProduction(String what) {
        environment.ifPresent(named -> {
            throw new UserError(
                    "%s only in production, and this is the environment %s. Leave out --env, and unset VARVE_ENV."
                            .formatted(what, named.name()));
        });
        return this;
    }

    /** A view that reads each table once. It takes no lock, unless an environment must first catch up with an erase. */
    public Workspace read() {
        Workspace production = production();
        if (environment
                .filter(named -> named.hasMissedAnErase(project, production.catalog()))
                .isPresent()) {
            write(() -> {}, writer -> writer);
        }
        return environment.map(production::beneath).orElse(production);
    }

    /** As {@link #read}, for a command whose answer a misspelt environment would make production's. */
    public Workspace query() {
        environment
                .filter(named -> !named.exists())
                .ifPresent(named -> warnings.accept(
                        "There is no environment %s yet, so this is what production has. Make it with: varve run --env %1$s"
                                .formatted(named.name())));
        return read();
    }

    private Workspace production() {
        ExternalTables externalTables = new ExternalTables(project, services, new Notes(lake, lake, false));
        Project dated =
                project.on(date.orElse(LocalDate.ofInstant(services.clock().instant(), project.zone())));
        Renames renames = new Renames(dated, lake, services.snapshots());
        return new Workspace(
                dated,
                lake,
                new LakeCatalog(lake, externalTables, renames, renames.places(), services.snapshots(), warnings),
                services);
    }

    /** Takes the lock of the environment, or else of the lake, and does the work. */
    public <T> T write(Runnable onWait, Function<WriteSession, T> work) {
        try (Storage.Lease lease = storage().lease(onWait)) {
            return environment.isPresent()
                    ? inEnvironment(environment.get(), lease.scratch(), work)
                    : inProduction(lease.scratch(), work);
        }
    }

    /** Asks something of a lake while no other writer is at work in it. */
    @SuppressWarnings("try")
    public static boolean atRest(Storage lake, Runnable onWait, BooleanSupplier question) {
        try (Storage.Lease ignored = lake.lease(onWait)) {
            return question.getAsBoolean();
        }
    }

    private <T> T inEnvironment(Environment named, Scratch scratch, Function<WriteSession, T> work) {
        Workspace production = production();
        named.open(project, production.catalog(), production.now(), warnings);
        Workspace workspace = production.beneath(named);
        T result = work.apply(new WriteSession(workspace, scratch, Optional.empty()));
        workspace.catalog().overlay().ifPresent(Overlay::sweep);
        return result;
    }

    private <T> T inProduction(Scratch scratch, Function<WriteSession, T> work) {
        new FolderMoves(lake).finish();
        Workspace workspace = production();
        LakeCatalog catalog = workspace.catalog().production();
        WriteSession writer = new WriteSession(
                catalog.renames().carryOut(catalog, workspace.now(), warnings) ? production() : workspace,
                scratch,
                Optional.empty());
        T result = work.apply(writer);
        writer.workspace().catalog().production().externalTables().remember();
        MetastoreSync.catchUp(writer, warnings);
        return result;
    }

    /** Writes to production with an environment's slices on offer. That environment is held still, after production's lock has been taken. */
    @SuppressWarnings("try")
    public <T> T promote(Environment promoted, Runnable onWait, Function<WriteSession, T> work) {
        return write(onWait, writer -> {
            try (Storage.Lease ignored = promoted.storage().lease(onWait)) {
                Workspace workspace = writer.workspace();
                promoted.open(project, workspace.catalog(), workspace.now(), warnings);
                return work.apply(new WriteSession(
                        workspace,
                        writer.scratch(),
                        workspace.beneath(promoted).catalog().overlay()));
            }
        });
    }
}
