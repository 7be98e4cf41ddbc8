package dev.varve.lake.workspace;

import dev.varve.lake.catalog.Catalog;
import dev.varve.lake.catalog.KnownTables;
import dev.varve.lake.catalog.LakeCatalog;
import dev.varve.lake.catalog.Notes;
import dev.varve.lake.catalog.ProjectHistory;
import dev.varve.lake.catalog.TimeTravel;
import dev.varve.lake.cluster.Cluster;
import dev.varve.lake.cluster.HashJob;
import dev.varve.lake.landing.FileLister;
import dev.varve.lake.migration.Migration;
import dev.varve.lake.storage.Storage;
import dev.varve.lake.table.Rename;
import dev.varve.lake.table.Tags;
import dev.varve.project.Definitions;
import dev.varve.project.Project;
import dev.varve.project.Source;
import dev.varve.project.TableDefinition;
import dev.varve.shared.error.UserError;
import dev.varve.shared.schema.TableName;
import dev.varve.spi.ServerRecords;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * A project and its lake, as one command sees them. Commands take from it what they hand on: the steps of the pipeline never see it.
 *
 * @param storage where the command may write
 */
public record Workspace(Project project, Storage storage, Catalog catalog, Services services) {

    public Workspace with(Project other) {
        return new Workspace(other, storage, catalog, services);
    }

    public KnownTables tables() {
        return new KnownTables(project, catalog);
    }

    public Engines engines() {
        return new Engines(project, catalog, services);
    }

    public Tags tags() {
        return catalog.production().tags();
    }

    public ProjectHistory projectHistory() {
        return catalog.production().projectHistory();
    }

    /** Returns production under earlier definitions, for reading. A table that has been renamed since answers to both names. */
    public Workspace definedBy(Definitions earlier, LocalDate today) {
        Project then = services.read(earlier, project).on(today);
        LakeCatalog lake = catalog.production();
        Map<TableName, TableName> formerNames = new HashMap<>();
        for (TableDefinition table : project.definitions().values()) {
            if (then.definition(table.name()).isEmpty()
                    && catalog.isReadable(table.name())
                    && (lake.snapshot(table.name()).exists() || table.isView())) {
                Stream.concat(
                                Rename.formerNames(lake.snapshot(table.name())).stream(),
                                table.rules().was().tables().stream())
                        .filter(former -> then.definition(former).isPresent())
                        .forEach(former -> formerNames.put(table.name(), former));
            }
        }
        return new Workspace(
                then.withAliases(formerNames), lake.storage(), lake.withFormerNames(formerNames), services);
    }

    /** Returns the lake as a tag among these specifications needs it, which is with the tables that have been dropped since. */
    public Workspace at(List<String> specifications) {
        return specifications.stream()
                .flatMap(text -> tags().find(text).stream())
                .map(catalog.production()::withDropped)
                .filter(lake -> !lake.equals(catalog.production()))
                .findFirst()
                .map(lake -> new Workspace(project, storage, lake, services))
                .orElse(this);
    }

    /** @param specifications as {@code --at} takes them */
    public TimeTravel timeTravel(List<String> specifications) {
        TimeTravel timeTravel = new TimeTravel(catalog, tags(), zone(), specifications);
        timeTravel.named().forEach(tables()::stored);
        return timeTravel;
    }

    /** Refuses a tag or a time from which nothing can have changed yet. */
    public void requirePast(String moment) {
        if (tags().find(moment).isEmpty()
                && timeTravel(List.of(moment))
                        .moment()
                        .filter(then -> then.time().isAfter(now()))
                        .isPresent()) {
            throw new UserError(
                    moment + " is in the future. --since takes the time at which the figures were reported.");
        }
    }

    public ZoneId zone() {
        return project.zone();
    }

    public FileLister lister() {
        return services.lister(project.root(), List.of(project.lake(), project.environments()));
    }

    /** Returns a lister that hashes a source's files where they are loaded. */
    public FileLister lister(Source source) {
        return !source.loadsOnSpark()
                ? lister()
                : lister().hashingBy(items -> {
                    Cluster cluster = services.cluster(project);
                    try {
                        return cluster.run(new HashJob(), items);
                    } finally {
                        cluster.session().close();
                    }
                });
    }

    public LocalDate today() {
        return LocalDate.ofInstant(now(), zone());
    }

    public Instant now() {
        return services.clock().instant();
    }

    public static ServerRecords serverRecords(Storage storage, Project project) {
        return new ServerRecords(storage, () -> Migration.schedule(storage, project));
    }

    public Notes notes() {
        return new Notes(storage, catalog.production().storage(), false);
    }
}
