package dev.varve.run;

import dev.varve.catalog.Overlay;
import dev.varve.catalog.Workspace;
import dev.varve.error.Failure;
import dev.varve.plan.Edits;
import dev.varve.project.Model;
import dev.varve.project.Project;
import dev.varve.project.TableDefinition;
import dev.varve.receipt.Receipt;
import dev.varve.receipt.TableState;
import dev.varve.run.context.RunLog;
import dev.varve.schema.TableName;
import dev.varve.table.Fork;
import dev.varve.text.Words;
import dev.varve.time.Slice;
import java.util.ArrayList;
import java.util.List;

/** Finds what an environment has, and a promotion from this project will leave behind. */
record Unpromoted(Overlay environment, Workspace production, RunLog runLog) {
    /** Refuses a project that is behind production. */
    void refuseToTakeBackEdits() {
        List<String> missing =
                environment.environment().editsMissingFrom(production.project(), production.projectHistory());
        if (!missing.isEmpty()) {
            throw new Failure(
                    "Production has had edits since %s began, and this project would take them back: %s. Nothing was changed. Bring the project up to date, and promote again. If it is meant, use varve run."
                            .formatted(environment.environment().name(), Words.list(missing)));
        }
    }

    /** Reports the tables that the project defines otherwise. Where it has no edit at all for one, the promotion has missed its purpose, and fails. */
    void reportOtherProjects() {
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
        for (TableName table : List.copyOf(other)) {
            if (project.definition(table)
                    .filter(definition -> isStored(
                            definition, production.catalog().snapshot(table).state(), project))
                    .isPresent()) {
                other.remove(table);
                runLog.add(
                        RunLog.Outcome.FAILED,
                        table,
                        Slice.WHOLE,
                        "%s has an edit to it that this project lacks, so that is not promoted. Promote from the project that has the edit."
                                .formatted(name));
            }
        }
        if (!other.isEmpty()) {
            runLog.warn(
                    "%s has %s as another project defines it, so nothing of that is adopted. Promote from the project that has the edit."
                            .formatted(name, Words.list(other)));
        }
        if (!free.isEmpty()) {
            runLog.warn("What statements have done to %s in %s is not promoted. Give them again in production."
                    .formatted(Words.list(free), name));
        }
    }

    /** Reports the frozen slices that were forced in the environment, and that the promotion has left as they were. */
    void reportFrozen() {
        for (TableName table : environment.forked()) {
            if (production.project().definitions().get(table) instanceof Model model
                    && runLog.entries(RunLog.Outcome.FAILED).isEmpty()) {
                Fork fork = environment.fork(table).orElseThrow();
                TableState stored = production.catalog().snapshot(table).state();
                List<Slice> left = fork.table().state().receipts().values().stream()
                        .filter(receipt -> fork.owns(receipt)
                                && model.schedule().freezeAfter().isPresent())
                        .filter(receipt -> receipt.recipe()
                                        .filter(stored.recipes()::containsKey)
                                        .isPresent()
                                && stored.receipt(receipt.slice())
                                        .filter(old -> !old.isDropped()
                                                && !old.recipe().equals(receipt.recipe()))
                                        .isPresent())
                        .map(Receipt::slice)
                        .toList();
                if (!left.isEmpty()) {
                    runLog.warn(
                            "%s keeps its old rows for %s, which %s has rebuilt. To promote frozen slices too, give --force."
                                    .formatted(
                                            table,
                                            Slice.fold(left),
                                            environment.environment().name()));
                }
            }
        }
    }

    private static boolean isStored(TableDefinition definition, TableState state, Project project) {
        return Edits.isApplied(definition, state, state.receipts().values(), project);
    }

    private static boolean isOf(Fork fork, TableDefinition definition, Project project) {
        TableState state = fork.table().state();
        List<Receipt> own = state.receipts().values().stream()
                .filter(receipt -> fork.owns(receipt) && !receipt.isDropped())
                .toList();
        return !(definition instanceof Model view && view.isView())
                && (own.isEmpty() || Edits.isApplied(definition, state, own, project));
    }
}
