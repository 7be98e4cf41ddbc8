package dev.varve.run;

import dev.varve.catalog.Workspace;
import dev.varve.error.Failure;
import dev.varve.model.RenamedRecipe;
import dev.varve.model.ResolvedModel;
import dev.varve.project.Model;
import dev.varve.project.Project;
import dev.varve.project.Source;
import dev.varve.project.TableDefinition;
import dev.varve.receipt.Recipe;
import dev.varve.schema.TableName;
import dev.varve.table.Rename;
import dev.varve.table.TableSnapshot;
import dev.varve.text.Words;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Finds the tables that are new to the lake, and may be an orphan under another name.
 *
 * @param refused those that an orphan has been renamed from, so that the project is older than the lake
 * @param warnings suggest {@code was}
 */
record LostNames(Map<TableName, Failure> refused, List<String> warnings) {

    /** @param unreadable tables whose logs are not to be asked for */
    static LostNames in(Workspace workspace, Set<TableName> unreadable) {
        Project project = workspace.project();
        List<TableDefinition> fresh = project.definitions().values().stream()
                .filter(table -> table instanceof Source || (table instanceof Model model && !model.isView()))
                .filter(table -> !unreadable.contains(table.name())
                        && !workspace.catalog().snapshot(table.name()).exists())
                .toList();
        if (fresh.isEmpty()) {
            return new LostNames(Map.of(), List.of());
        }
        List<TableSnapshot> orphans = workspace.catalog().tables().stream()
                .filter(table -> project.definition(table.owner()).isEmpty()
                        && table.equals(table.owner())
                        && workspace.tryToRead(table).isEmpty())
                .map(workspace.catalog()::snapshot)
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
                    .ifPresent(orphan -> warnings.add(
                            "%s is new, and looks like the orphan %s. If it is that table renamed, keep its history with was: %2$s. Where %1$s has been written by then, use DROP TABLE %1$s."
                                    .formatted(table.name(), orphan.name())));
        }
        return new LostNames(refused, warnings);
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
