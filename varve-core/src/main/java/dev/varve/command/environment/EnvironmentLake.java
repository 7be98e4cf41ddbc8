package dev.varve.command.environment;

import dev.varve.lake.lock.Waiting;
import dev.varve.lake.lock.Writer;
import dev.varve.lake.storage.Storage;
import dev.varve.lake.workspace.Lakehouse;
import dev.varve.lake.workspace.ProductionLake;
import dev.varve.lake.workspace.Services;
import dev.varve.lake.workspace.Workspace;
import dev.varve.lake.workspace.WriteSession;
import dev.varve.project.Project;
import dev.varve.shared.error.UserError;
import java.time.LocalDate;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/** The lake as a command sees it that works in an environment. Production is only read. */
public record EnvironmentLake(ProductionLake production, Environment environment) implements Lakehouse {
    public EnvironmentLake {
        production = production.readOnly();
    }

    @Override
    public Project project() {
        return production.project();
    }

    @Override
    public Services services() {
        return production.services();
    }

    @Override
    public Storage storage() {
        return environment.storage();
    }

    @Override
    public Lakehouse on(Optional<LocalDate> date) {
        return new EnvironmentLake(production.on(date), environment);
    }

    @Override
    public ProductionLake requireProduction(String what) {
        throw new UserError(
                "%s only in production, and this is the environment %s. Leave out --env, and unset VARVE_ENV."
                        .formatted(what, environment.name()));
    }

    /** It takes no lock, unless the environment must first catch up with an erase. */
    @Override
    public Workspace read() {
        Workspace beneath = production.read();
        if (environment.hasMissedAnErase(project(), beneath.catalog())) {
            write(Waiting.SILENTLY, writer -> writer);
        }
        return over(beneath);
    }

    /** A misspelt name would give production's rows. */
    @Override
    public Workspace query() {
        Environment.existing(environment.name(), project(), services());
        return read();
    }

    @Override
    public Workspace inspect() {
        if (!environment.exists()) {
            production
                    .warnings()
                    .accept(
                            "There is no environment %s yet, so this is what production has. Make it with: varve run --env %1$s"
                                    .formatted(environment.name()));
        }
        return read();
    }

    @Override
    public <T> T write(Waiting waiting, Function<WriteSession, T> work) {
        return WriteSession.underLock(storage(), Writer.Access.ALONE, waiting, this::open, writer -> {
            T result = work.apply(writer);
            EnvironmentCatalog.of(writer.workspace()).sweep();
            return result;
        });
    }

    private Workspace open() {
        Workspace beneath = production.read();
        environment.open(project(), beneath.catalog(), beneath.now(), production.warnings());
        return over(beneath);
    }

    private Workspace over(Workspace beneath) {
        return new Workspace(
                beneath.project(),
                storage(),
                new EnvironmentCatalog(beneath.catalog().production(), environment),
                services());
    }

    /** Describes the deliveries that only the environment has, and whose files are gone. */
    public List<String> irreplaceableDeliveries() {
        Workspace workspace = read();
        EnvironmentCatalog catalog = EnvironmentCatalog.of(workspace);
        return catalog.forked().stream()
                .flatMap(table -> catalog.irreplaceableDeliveries(table, project(), workspace.lister()).stream())
                .toList();
    }
}
