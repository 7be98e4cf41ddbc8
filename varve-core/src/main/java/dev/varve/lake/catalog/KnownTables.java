package dev.varve.lake.catalog;

import static java.util.stream.Collectors.toCollection;

import dev.varve.lake.table.TableSnapshot;
import dev.varve.project.ExternalTable;
import dev.varve.project.FileLine;
import dev.varve.project.Model;
import dev.varve.project.Project;
import dev.varve.shared.error.Failure;
import dev.varve.shared.error.UserError;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.text.Words;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.Stream;

/** Looks up the tables that a user names, and explains those that are not there. */
public record KnownTables(Project project, Catalog catalog) {
    /** Every table that the project defines or the lake holds. */
    public SortedSet<TableName> all() {
        return Stream.concat(project.definitions().keySet().stream(), catalog.tables().stream())
                .collect(toCollection(TreeSet::new));
    }

    /** Returns a table that must exist in the lake, and explains why if it does not. */
    public TableSnapshot stored(TableName table) {
        project.unread().refuse(table);
        if (project.definitions().get(table) instanceof Model view && view.isView()) {
            throw new UserError("%s is a view, and stores nothing. It reads %s."
                    .formatted(table, Words.list(view.reads().inputs())));
        }
        TableSnapshot snapshot = catalog.snapshot(table);
        if (snapshot.exists()) {
            return snapshot;
        }
        if (project.definitions().get(table) instanceof ExternalTable external) {
            throw new Failure("%s: there is no Delta table in %s."
                    .formatted(external.place(), catalog.folder(table).location()));
        }
        if (project.writerOf(table).isPresent()) {
            throw new Failure(table + " has not been written yet. See varve status, or use varve run.");
        }
        throw new UserError(
                project.renamed(table).equals(table)
                        ? "There is no table " + table + "." + Words.suggestOrList(table, all())
                        : table + " is now called " + project.renamed(table) + ".");
    }

    /** Refuses a setting that names a view, or a table that neither exists nor will. */
    public void requireStorable(TableName table, FileLine place) {
        if (project.definitions().get(table) instanceof Model model && model.isView()) {
            throw place.error(table + " is a view, and has no rows of its own. Store it, with kind: table.");
        }
        if (project.writerOf(table).isEmpty() && !catalog.snapshot(table).exists()) {
            throw place.error("there is no table " + table + "." + Words.suggestOrList(table, all()));
        }
    }
}
