package dev.varve.run;

import static java.util.Objects.requireNonNull;

import dev.varve.catalog.Overlay;
import dev.varve.catalog.Workspace;
import dev.varve.model.ResolvedModel;
import dev.varve.project.Model;
import dev.varve.project.Project;
import dev.varve.project.Source;
import dev.varve.project.TableDefinition;
import dev.varve.receipt.Receipt;
import dev.varve.receipt.TableState;
import dev.varve.schema.TableName;
import dev.varve.table.Fork;
import dev.varve.text.Words;
import java.util.ArrayList;
import java.util.List;

/** Finds what an environment has, and a promotion from this project will leave behind. */
final class Unpromoted {
    private Unpromoted() {}

    static List<String> in(Overlay environment, Workspace production) {
        Project project = production.project();
        List<TableName> free = new ArrayList<>();
        List<TableName> other = new ArrayList<>();
        for (TableName table : environment.forked()) {
            Fork fork = environment.fork(table).orElseThrow();
            if (!fork.table().isManaged()) {
                free.add(table);
            } else if (table.equals(table.owner())
                    && project.definition(table)
                            .filter(definition -> isOf(fork, definition, project))
                            .isEmpty()) {
                other.add(table);
            }
        }
        String name = environment.environment().name();
        List<String> warnings = new ArrayList<>();
        if (!other.isEmpty()) {
            warnings.add(
                    "%s has %s as another project defines it, so nothing of that is adopted. Promote from the project that has the edit."
                            .formatted(name, Words.list(other)));
        }
        if (!free.isEmpty()) {
            warnings.add("What statements have done to %s in %s is not promoted. Give them again in production."
                    .formatted(Words.list(free), name));
        }
        return warnings;
    }

    private static boolean isOf(Fork fork, TableDefinition definition, Project project) {
        TableState state = fork.table().state();
        List<Receipt> own = state.receipts().values().stream()
                .filter(fork::owns)
                .filter(receipt -> !receipt.isDropped())
                .toList();
        if (definition instanceof Source source) {
            String settings = source.withZoned(source.zonedColumns(state)).settingsHash(project.zone());
            return own.isEmpty() || own.stream().anyMatch(receipt -> !receipt.hasOtherSettingsThan(settings));
        }
        if (!(definition instanceof Model model) || model.isView()) {
            return false;
        }
        String recipe = ResolvedModel.of(project, model).recipe().undatedHash();
        return own.isEmpty()
                || own.stream()
                        .flatMap(receipt -> receipt.recipe().stream())
                        .distinct()
                        .anyMatch(hash -> requireNonNull(state.recipes().get(hash))
                                .undatedHash()
                                .equals(recipe));
    }
}
