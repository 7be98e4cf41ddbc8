package dev.varve.lake.catalog;

import dev.varve.lake.table.TableSnapshot;
import dev.varve.project.ExternalTable;
import dev.varve.project.Project;
import dev.varve.project.ProjectReader;
import dev.varve.project.Source;
import dev.varve.project.TableDefinition;
import dev.varve.shared.error.Failure;
import dev.varve.shared.error.UserError;
import dev.varve.shared.receipt.Receipt;
import dev.varve.shared.receipt.TableState;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.time.Slice;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Stream;

/** Keeps sources, models and free tables from writing over each other. */
public final class Ownership {
    private Ownership() {}

    /** Describes the stored table if the definition could not have written it, and otherwise returns empty. */
    public static Optional<String> conflict(TableDefinition definition, TableSnapshot stored) {
        if (!stored.exists() || definition instanceof ExternalTable || definition.isView()) {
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

    static void requireOpen(TableState table, Function<String, UserError> error) {
        List<Slice> closed = table.closedSlices();
        if (!closed.isEmpty()) {
            throw error.apply("%s is closed. Take the edit back, or first use: varve reopen %s %s"
                    .formatted(
                            Slice.in(table.name(), closed),
                            closed.get(0).first().toLocalDate(),
                            table.name()));
        }
    }

    /** Refuses to restore a version in which a closed slice has other values, is there alone, or is not there. */
    public static void requireSameClosedSlices(TableState latest, TableState older) {
        BiFunction<TableState, Slice, Optional<String>> values =
                (table, slice) -> table.stored(slice).map(Receipt::valuesId);
        List<Slice> changed = Stream.concat(latest.slices().stream(), older.slices().stream())
                .filter(slice -> latest.isClosed(slice)
                        && !values.apply(latest, slice).equals(values.apply(older, slice))
                        && latest.receipt(slice).filter(Receipt::isDropped).isEmpty())
                .sorted()
                .toList();
        if (!changed.isEmpty()) {
            throw new Failure(
                    "%s is closed, and version %s has other rows there. Nothing was changed. To restore it, first use: varve reopen %s %s"
                            .formatted(
                                    Slice.in(latest.name(), changed),
                                    older.version(),
                                    changed.get(0).first().toLocalDate(),
                                    latest.name()));
        }
    }

    public static void requireOurs(Project project, TableName table) {
        if (project.isExternal(table)) {
            throw new UserError(
                    table
                            + " is someone else's table, which Varve only reads. Have its owner make the change, and then run.");
        }
    }

    /** Refuses to change by hand what a run would change back. */
    public static void requireFree(Project project, TableSnapshot table) {
        TableName name = table.name();
        requireOurs(project, name);
        project.writerOf(name).ifPresent(writer -> {
            throw new UserError(
                    writer instanceof Source
                            ? name + " is loaded from files. To change it, correct or exclude a file and run again."
                            : "%s is built from its query. To change it, edit %s and run again."
                                    .formatted(name, writer.place().file()));
        });
        if (table.isManaged()) {
            throw new UserError(
                    name
                            + " is an orphan: a source or model wrote it. Copy it with CREATE TABLE … AS, or remove it with DROP TABLE.");
        }
        ProjectReader.checkName(name);
    }

    /** An orphan may be dropped, and so may a table that stands in the way of a definition, or of a rename. */
    public static void requireDroppable(Project project, Catalog catalog, TableSnapshot table) {
        boolean standsInTheWayOfARename = project.renames().entrySet().stream()
                .anyMatch(rename -> rename.getValue().equals(table.name())
                        && catalog.snapshot(rename.getKey()).isManaged());
        if (project.writerOf(table.name())
                .filter(writer -> !standsInTheWayOfARename
                        && !writer.isView()
                        && (!writer.name().equals(table.name())
                                || conflict(writer, table).isEmpty()))
                .isPresent()) {
            throw new UserError(
                    "%s is defined in %s. Remove that first; the table is then an orphan, and can be dropped."
                            .formatted(
                                    table.name(),
                                    project.writerOf(table.name())
                                            .orElseThrow()
                                            .place()
                                            .file()));
        }
        if (catalog.isProduction()) {
            requireOpen(
                    catalog.state(table.name().owner()),
                    why -> new UserError(why.replace("Take the edit back, or", "To drop the table,")));
        }
    }
}
