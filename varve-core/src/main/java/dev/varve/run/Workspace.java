package dev.varve.run;

import static java.util.stream.Collectors.toCollection;

import dev.varve.engine.Engine;
import dev.varve.engine.Session;
import dev.varve.ingest.Lister;
import dev.varve.maintain.Ownership;
import dev.varve.maintain.Workbench;
import dev.varve.project.Definition;
import dev.varve.project.Model;
import dev.varve.project.Project;
import dev.varve.storage.LocalStorage;
import dev.varve.storage.Scratch;
import dev.varve.storage.Storage;
import dev.varve.table.Lake;
import dev.varve.table.TableSnapshot;
import dev.varve.value.Failure;
import dev.varve.value.Mistake;
import dev.varve.value.TableName;
import dev.varve.value.Words;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.Optional;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;

/** A project and its lake, as one command sees them. */
public record Workspace(Project project, Storage storage, Lake lake, Engine engine) {
    public static Workspace of(Project project, Engine engine, Consumer<String> warnings) {
        Storage storage = new LocalStorage(project.root().resolve(project.lake()));
        return new Workspace(project, storage, new Lake(storage, warnings), engine);
    }

    public ZoneId zone() {
        return project.zone();
    }

    public Session session() {
        return engine.open(zone());
    }

    public Lister lister() {
        return new Lister(project.root(), Optional.of(project.root().resolve(project.lake())));
    }

    public LocalDate today() {
        return LocalDate.now(zone());
    }

    /** Does something with a session of its own. */
    public <T> T work(Scratch scratch, Function<Workbench, T> task) {
        try (Session session = session()) {
            return task.apply(new Workbench(lake, session, scratch));
        }
    }

    /** Every table that the project defines or the lake holds. */
    public SortedSet<TableName> tables() {
        return Stream.concat(project.definitions().keySet().stream(), lake.tables().stream())
                .collect(toCollection(TreeSet::new));
    }

    /** A table that exists in the lake. */
    public TableSnapshot stored(TableName table) {
        if (project.definitions().get(table) instanceof Model view && view.isView()) {
            throw new Mistake("%s is a view, and stores nothing. It reads %s."
                    .formatted(table, Words.list(view.reads().inputs())));
        }
        TableSnapshot snapshot = lake.snapshot(table);
        if (snapshot.exists()) {
            return snapshot;
        }
        if (project.writerOf(table).isPresent()) {
            throw new Failure(table + " has not been written yet. See varve status, or use varve run.");
        }
        throw new Mistake("There is no table " + table + "." + Words.suggest(table, tables()));
    }

    /** Refuses a project that reads what it may not, or would write over what is not its own. */
    public void check() {
        for (Model model : project.models()) {
            model.references().forEach((table, line) -> {
                if (project.writerOf(table).isEmpty()
                        && (!lake.snapshot(table).exists()
                                || lake.snapshot(table).isManaged())) {
                    throw model.place()
                            .atLine(line)
                            .mistake(
                                    lake.snapshot(table).exists()
                                            ? table
                                                    + " is an orphan: nothing defines it any more, so it is not kept up to date. Restore its definition, or read another table."
                                            : "there is no table " + table + "."
                                                    + Words.suggest(
                                                            table,
                                                            tables().stream()
                                                                    .filter(other -> !other.equals(model.name()))
                                                                    .toList()));
                }
            });
        }
        for (Definition definition : project.definitions().values()) {
            Ownership.conflict(definition, lake.snapshot(definition.name())).ifPresent(what -> {
                throw definition
                        .place()
                        .mistake("the lake already holds %s as %s. Choose another name, or remove it with DROP TABLE."
                                .formatted(definition.name(), what));
            });
        }
    }
}
