package dev.varve.maintain;

import dev.varve.project.Definition;
import dev.varve.project.Model;
import dev.varve.project.Mount;
import dev.varve.project.Project;
import dev.varve.project.ProjectReader;
import dev.varve.project.Source;
import dev.varve.table.TableSnapshot;
import dev.varve.value.Mistake;
import dev.varve.value.TableName;
import java.util.Optional;

/** Keeps sources, models and free tables from writing over each other. */
public final class Ownership {
    private Ownership() {}

    /** What the stored table is, if it is not what the definition would have written. */
    public static Optional<String> conflict(Definition definition, TableSnapshot stored) {
        if (!stored.exists() || definition instanceof Mount || (definition instanceof Model view && view.isView())) {
            return Optional.empty();
        }
        if (!stored.isManaged()) {
            return Optional.of("a free table");
        }
        boolean loaded = stored.settledColumns().isPresent();
        return loaded == definition instanceof Source
                ? Optional.empty()
                : Optional.of(loaded ? "a source's table" : "a model's table");
    }

    public static void requireOurs(Project project, TableName table) {
        if (project.definitions().get(table) instanceof Mount) {
            throw new Mistake(
                    table + " is someone else's table, which Varve only reads. Copy it with CREATE TABLE … AS.");
        }
    }

    /** Refuses to change by hand what a run would change back. */
    public static void requireFree(Project project, TableSnapshot table) {
        TableName name = table.name();
        requireOurs(project, name);
        project.writerOf(name).ifPresent(writer -> {
            throw new Mistake(
                    writer instanceof Source
                            ? name + " is loaded from files. To change it, correct or exclude a file and run again."
                            : "%s is built from its query. To change it, edit %s and run again."
                                    .formatted(name, writer.place().file()));
        });
        if (table.isManaged()) {
            throw new Mistake(
                    name
                            + " is an orphan: a source or model wrote it. Copy it with CREATE TABLE … AS, or remove it with DROP TABLE.");
        }
        ProjectReader.checkName(name);
    }

    /** An orphan may be dropped, and so may a table that stands in a definition's way. */
    public static void requireDroppable(Project project, TableSnapshot table) {
        if (project.writerOf(table.name())
                .filter(writer -> !(writer instanceof Model view && view.isView())
                        && (!writer.name().equals(table.name())
                                || conflict(writer, table).isEmpty()))
                .isPresent()) {
            throw new Mistake("%s is defined in %s. Remove that first; the table is then an orphan, and can be dropped."
                    .formatted(
                            table.name(),
                            project.writerOf(table.name()).orElseThrow().place().file()));
        }
    }
}
