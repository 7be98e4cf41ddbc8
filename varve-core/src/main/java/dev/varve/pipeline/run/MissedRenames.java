package dev.varve.pipeline.run;

import dev.varve.lake.catalog.Catalog;
import dev.varve.lake.table.Rename;
import dev.varve.lake.table.TableSnapshot;
import dev.varve.project.Model;
import dev.varve.project.Project;
import dev.varve.project.Source;
import dev.varve.project.TableDefinition;
import dev.varve.project.model.RenamedRecipe;
import dev.varve.project.model.ResolvedModel;
import dev.varve.shared.error.Failure;
import dev.varve.shared.receipt.Recipe;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.text.Words;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * Finds the tables that are new to the lake, and may be an orphan under another name.
 *
 * @param refused those that an orphan has been renamed from, so that the project is older than the lake, and those that would take the place of a closed one
 * @param warnings suggest {@code was}
 */
record MissedRenames(Map<TableName, Failure> refused, List<String> warnings) {

    /** @param among tables whose logs can be read */
    static MissedRenames in(Project project, Catalog catalog, Predicate<TableName> among) {
        List<TableDefinition> fresh = project.definitions().values().stream()
                .filter(TableDefinition::isWrittenByRuns)
                .filter(table -> among.test(table.name())
                        && !catalog.snapshot(table.name()).exists())
                .toList();
        if (fresh.isEmpty()) {
            return new MissedRenames(Map.of(), List.of());
        }
        List<TableSnapshot> orphans = catalog.tables().stream()
                .filter(table -> project.lacks(table) && table.equals(table.owner()) && catalog.isReadable(table))
                .map(catalog::snapshot)
                .filter(TableSnapshot::isManaged)
                .toList();
        List<TableName> names = orphans.stream().map(TableSnapshot::name).toList();
        List<String> warnings = new ArrayList<>();
        Map<TableName, Failure> refused = new HashMap<>();
        for (TableDefinition table : fresh) {
            orphans.stream()
                    .filter(orphan -> Rename.formerNames(orphan).contains(table.name()))
                    .forEach(orphan -> refused.put(
                            table.name(),
                            new Failure(
                                    "It has been renamed to %s, and this project is from before that. Run the newer project, or go back with was: %1$s. To start anew, use DROP TABLE %1$s."
                                            .formatted(orphan.name()))));
            orphans.stream()
                    .filter(any -> !refused.containsKey(table.name()))
                    .filter(orphan -> isAlike(table, orphan, project)
                            || table.rules().was().tables().stream()
                                    .anyMatch(
                                            typed -> Words.suggest(typed, names).contains(" " + orphan.name() + "?")))
                    .findFirst()
                    .ifPresent(orphan -> {
                        if (orphan.state().closed().isPresent()) {
                            refused.put(
                                    table.name(),
                                    new Failure(
                                            "It is new, and looks like the orphan %s, which is closed. If it is that table renamed, say was: %1$s. Otherwise, first reopen the orphan."
                                                    .formatted(orphan.name())));
                        } else {
                            warnings.add(
                                    "%s is new, and looks like the orphan %s. If it is that table renamed, keep its history with was: %2$s. Where %1$s has been written by then, use DROP TABLE %1$s."
                                            .formatted(table.name(), orphan.name()));
                        }
                    });
        }
        List<TableName> closed = orphans.stream()
                .filter(orphan -> orphan.state().closed().isPresent())
                .map(TableSnapshot::name)
                .toList();
        List<TableName> open = fresh.stream()
                .filter(Model.class::isInstance)
                .map(TableDefinition::name)
                .toList();
        if (!closed.isEmpty() && !open.isEmpty() && refused.isEmpty()) {
            warnings.add(
                    "What is new is not closed: %s. If it takes the place of the closed %s, which the project no longer has, drop the new table and give its model a was."
                            .formatted(Words.list(open), Words.list(closed)));
        }
        return new MissedRenames(refused, warnings);
    }

    private static boolean isAlike(TableDefinition table, TableSnapshot orphan, Project project) {
        if (table instanceof Source source) {
            return orphan.state()
                    .settings()
                    .files()
                    .filter(files -> !files.isEmpty()
                            && files.equals(source.landing().files().toString()))
                    .isPresent();
        }
        Recipe today = ResolvedModel.of(project, (Model) table).recipe();
        return orphan.state().recipes().values().stream()
                .anyMatch(recipe -> new RenamedRecipe(orphan.name(), table.name())
                        .of(recipe, true, Optional.of(today))
                        .undatedHash()
                        .equals(today.undatedHash()));
    }
}
