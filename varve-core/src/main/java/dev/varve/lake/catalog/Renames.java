package dev.varve.lake.catalog;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;

import dev.varve.lake.storage.Storage;
import dev.varve.lake.table.Commit;
import dev.varve.lake.table.DeltaTable;
import dev.varve.lake.table.Rename;
import dev.varve.lake.table.SnapshotCache;
import dev.varve.lake.table.TableFolder;
import dev.varve.lake.table.TableSnapshot;
import dev.varve.project.Model;
import dev.varve.project.Project;
import dev.varve.project.TableDefinition;
import dev.varve.project.model.RenamedRecipe;
import dev.varve.project.model.ResolvedModel;
import dev.varve.shared.error.Failure;
import dev.varve.shared.error.UserError;
import dev.varve.shared.receipt.Recipe;
import dev.varve.shared.schema.TableName;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * What {@code was} means for one lake. Any command sees a renamed table under its new name at once, and the receipts of its readers with that name in them.
 * The first command that writes to production makes it so in the lake.
 */
final class Renames {
    private final Project project;
    private final Storage storage;
    private final SnapshotCache snapshots;
    private final List<Rename> inForce = new ArrayList<>();
    private final Map<TableName, TableName> unmoved = new TreeMap<>();
    private final List<UserError> conflicts = new ArrayList<>();

    Renames(Project project, Storage storage, SnapshotCache snapshots) {
        this.project = project;
        this.storage = storage;
        this.snapshots = snapshots;
        project.renames()
                .forEach((from, to) -> consider(from, project.definition(to).orElseThrow()));
    }

    private TableFolder folder(TableName table) {
        return new TableFolder(storage, LakeCatalog.usualPlace(table));
    }

    private void consider(TableName from, TableDefinition definition) {
        TableName to = definition.name();
        if (folder(from).hasLog()) {
            TableSnapshot old = new DeltaTable(from, folder(from), snapshots, false).read(OptionalLong.empty());
            boolean taken = unmoved.containsKey(to) || isTaken(from, to);
            if (taken && !old.isManaged()) {
                return;
            }
            Optional<String> other = definition instanceof Model model && model.isView()
                    ? Optional.of("a stored table, and this is a view")
                    : Ownership.conflict(definition, old);
            if (taken || other.isPresent()) {
                conflicts.add(definition
                        .placeOf("was")
                        .error(other.map(what -> "was names %s, which is %s. Remove was.".formatted(from, what))
                                .orElse(
                                        "was names %s, but the lake has both that and %s. To go on with the history of %1$s, use DROP TABLE %2$s. To give it up, use DROP TABLE %1$s."
                                                .formatted(from, unmoved.getOrDefault(to, to)))));
                return;
            }
            unmoved.put(to, from);
        }
        // The rejects are moved after their table.
        if (folder(from.rejects()).hasLog() && !isTaken(from.rejects(), to.rejects())) {
            unmoved.put(to.rejects(), from.rejects());
        }
        inForce.addAll(List.of(new Rename(from, to), new Rename(from.rejects(), to.rejects())));
    }

    private boolean isTaken(TableName from, TableName to) {
        return folder(to).hasLog() && !new FolderMoves(storage).isLeaving(LakeCatalog.usualPlace(from));
    }

    /** Returns the folders of the tables that still lie under their old names. */
    Map<TableName, String> places() {
        return unmoved.entrySet().stream()
                .collect(toMap(Map.Entry::getKey, table -> LakeCatalog.usualPlace(table.getValue())));
    }

    /** Refuses a {@code was} that cannot be followed. */
    void check() {
        if (!conflicts.isEmpty()) {
            throw conflicts.get(0);
        }
    }

    /** @param recorded those that the table's log has taken in since this version */
    TableSnapshot applyTo(TableSnapshot table, List<Rename> recorded) {
        TableSnapshot renamed = table;
        for (Rename rename : Stream.concat(recorded.stream(), inForce.stream()).toList()) {
            boolean own =
                    rename.to().equals(table.name()) && (recorded.contains(rename) || unmoved.containsKey(rename.to()));
            if (table.isManaged() && (own || concerns(rename, renamed))) {
                Optional<Recipe> today = project.model(table.name())
                        .map(model -> ResolvedModel.of(project, model).recipe());
                renamed = rename.applyTo(
                        renamed, recipe -> new RenamedRecipe(rename.from(), rename.to()).of(recipe, own, today));
            }
        }
        return renamed;
    }

    private static boolean concerns(Rename rename, TableSnapshot table) {
        return rename.concerns(table)
                || table.state().recipes().values().stream()
                        .anyMatch(recipe -> RenamedRecipe.reads(recipe, rename.from()));
    }

    /** Returns whether a table's log still has a name that a rename is to replace. */
    boolean isDue(TableSnapshot logged) {
        return inForce.stream().anyMatch(rename -> concerns(rename, logged));
    }

    boolean areDue(LakeCatalog catalog) {
        return !unmoved.isEmpty()
                || (!inForce.isEmpty()
                        && catalog.tables().stream().anyMatch(table -> {
                            try {
                                return isDue(catalog.asLogged(table));
                            } catch (Failure e) {
                                return false;
                            }
                        }));
    }

    /** Commits the new names, and then moves the folders. Each step can be repeated. Returns whether there was anything to do. */
    boolean carryOut(LakeCatalog catalog, Instant now, Consumer<String> warnings) {
        boolean committed = false;
        for (TableName table : inForce.isEmpty() ? List.<TableName>of() : catalog.tables()) {
            TableSnapshot stored;
            try {
                stored = catalog.asLogged(table);
            } catch (Failure e) {
                // It takes no commit either, and follows once it is mended.
                continue;
            }
            List<Rename> due = inForce.stream()
                    .filter(rename -> concerns(rename, stored)
                            || (rename.to().equals(table)
                                    && rename.from().equals(unmoved.get(table))
                                    && !Rename.since(stored.version() - 1, stored)
                                            .contains(rename)))
                    .toList();
            if (!due.isEmpty()) {
                catalog.commit(new Commit(applyTo(stored, List.of()), "RENAME", now)
                        .bookkeeping(update -> update.noteRenames(due))
                        .parameter("renamed", due.stream().map(Rename::toString).collect(joining(", "))));
                committed = true;
            }
        }
        unmoved.forEach((to, from) -> {
            new FolderMoves(storage).move(LakeCatalog.usualPlace(from), LakeCatalog.usualPlace(to));
            if (to.equals(to.owner())) {
                warnings.accept("%s is renamed to %s. Readers outside Varve find it in %s."
                        .formatted(from, to, folder(to).location()));
            }
        });
        return committed || !unmoved.isEmpty();
    }
}
