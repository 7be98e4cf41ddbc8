package dev.varve.pipeline.run;

import dev.varve.lake.catalog.ProjectHistory;
import dev.varve.lake.workspace.Workspace;
import dev.varve.project.Model;
import dev.varve.project.Project;
import dev.varve.project.Source;
import dev.varve.project.TableDefinition;
import dev.varve.project.model.ResolvedModel;
import dev.varve.shared.receipt.Receipt;
import dev.varve.shared.receipt.TableState;
import dev.varve.shared.schema.TableName;
import java.util.Comparator;
import java.util.Optional;

/** Keeps a long run from taking back an edit that was made, and built, after it had read the project. */
final class NewerEdits {
    private NewerEdits() {}

    /** @param now the lake at the table's turn, after another command has written to it */
    static boolean supersede(TableDefinition table, Workspace now) {
        Project ours = now.project();
        ProjectHistory history = now.projectHistory();
        if (!now.catalog().isProduction() || history.ifLatest(ours.text()).isPresent()) {
            return false;
        }
        Optional<Project> newer = history.latest()
                .flatMap(history::read)
                .map(definitions -> now.services().read(definitions, ours).on(now.today()));
        TableState stored = now.catalog().state(table.name());
        if (table instanceof Model model) {
            Optional<String> built = stored.stored()
                    .filter(receipt -> receipt.recipe().isPresent())
                    .max(Comparator.comparing(Receipt::version))
                    .map(receipt -> stored.recipeOf(receipt).undatedHash());
            return built.isPresent()
                    && !built.equals(recipeOf(model.name(), ours))
                    && built.equals(newer.flatMap(project -> recipeOf(model.name(), project)));
        }
        return table instanceof Source source
                && newer.flatMap(project -> project.source(source.name()))
                        .map(edited -> edited.settingsHash(now.zone()))
                        .filter(hash -> !hash.equals(source.settingsHash(now.zone())))
                        .filter(hash -> stored.stored().anyMatch(receipt -> !receipt.hasOtherSettingsThan(hash)))
                        .isPresent();
    }

    private static Optional<String> recipeOf(TableName table, Project project) {
        return project.model(table)
                .map(model -> ResolvedModel.of(project, model).recipe().undatedHash());
    }
}
