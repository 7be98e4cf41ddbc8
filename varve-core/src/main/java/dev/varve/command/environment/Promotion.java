package dev.varve.command.environment;

import static java.util.Objects.requireNonNull;

import dev.varve.lake.storage.Storage;
import dev.varve.lake.table.TableSnapshot;
import dev.varve.lake.workspace.ProductionLake;
import dev.varve.lake.workspace.Workspace;
import dev.varve.pipeline.execution.ProgressListener;
import dev.varve.pipeline.execution.RunLog;
import dev.varve.pipeline.plan.ModelPlan;
import dev.varve.pipeline.plan.PlanScope;
import dev.varve.pipeline.run.PlanExecutor;
import dev.varve.pipeline.run.RunSpec;
import dev.varve.pipeline.run.Runs;
import dev.varve.project.Model;
import dev.varve.project.Project;
import dev.varve.project.Selectors;
import dev.varve.project.Source;
import dev.varve.project.TableDefinition;
import dev.varve.project.model.ResolvedModel;
import dev.varve.shared.error.Failure;
import dev.varve.shared.receipt.Receipt;
import dev.varve.shared.receipt.TableState;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.text.Words;
import dev.varve.shared.time.Slice;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** A run in production that adopts each slice of an environment whose receipt still holds, and reports what it leaves behind. */
public final class Promotion {
    private final EnvironmentCatalog environment;
    private final Workspace production;
    private final RunLog runLog;

    private Promotion(Environment promoted, Workspace production, RunLog runLog) {
        this.environment = new EnvironmentCatalog(production.catalog().production(), promoted);
        this.production = production;
        this.runLog = runLog;
    }

    /** The environment is held still, after production's lock has been taken. */
    @SuppressWarnings("try")
    public static void run(
            ProductionLake lake, Environment promoted, RunSpec spec, RunLog runLog, ProgressListener listener) {
        Selectors.select(lake.project(), spec.selectors());
        lake.on(spec.date()).write(listener, writer -> {
            try (Storage.Lease ignored = promoted.storage().lease(listener)) {
                promoted.open(
                        lake.project(), writer.catalog(), writer.workspace().now(), lake.warnings());
                Promotion promotion = new Promotion(promoted, writer.workspace(), runLog);
                return Runs.inSession(
                        writer,
                        spec,
                        runLog,
                        listener,
                        (executor, planner) -> promotion.adopting(executor),
                        (runner, run) -> {
                            promotion.refuseToTakeBackEdits();
                            promotion.reportOtherProjects();
                            runner.run(
                                    writer,
                                    id -> promoted.rebase(id, writer.workspace().projectHistory()));
                            promotion.reportFrozen();
                            return runLog;
                        });
            }
        });
    }

    private PlanExecutor adopting(PlanExecutor executor) {
        return new AdoptingExecutor(executor, production.catalog(), production.zone(), runLog::add) {
            @Override
            Optional<Fork> forkOf(TableName table, PlanScope scope) {
                return environment.fork(table);
            }

            @Override
            public void build(ResolvedModel resolved, ModelPlan plan, PlanScope scope) {
                TableState stored = production.catalog().state(resolved.name());
                boolean edited = plan.builds().stream()
                        .flatMap(build -> stored.receipt(build.slice()).flatMap(Receipt::recipe).stream())
                        .distinct()
                        .anyMatch(hash -> !requireNonNull(stored.recipes().get(hash))
                                .undatedHash()
                                .equals(resolved.recipe().undatedHash()));
                super.build(
                        resolved,
                        edited ? plan.allOrNothing("an edited model is promoted with all of its slices at once") : plan,
                        scope);
            }
        };
    }

    /** Refuses a project that is behind production. */
    private void refuseToTakeBackEdits() {
        List<String> missing =
                environment.environment().editsMissingFrom(production.project(), production.projectHistory());
        if (!missing.isEmpty()) {
            throw new Failure(
                    "Production has had edits since %s began, and this project would take them back: %s. Nothing was changed. Bring the project up to date, and promote again. If it is meant, use varve run."
                            .formatted(environment.environment().name(), Words.list(missing)));
        }
    }

    /** Reports the tables that the project defines otherwise. Where it has no edit at all for one, the promotion has missed its purpose, and fails. */
    private void reportOtherProjects() {
        Project project = production.project();
        List<TableName> free = new ArrayList<>();
        List<TableName> other = new ArrayList<>();
        for (TableName table : environment.forked()) {
            Fork fork = environment.fork(table).orElseThrow();
            if (!fork.table().isManaged()) {
                free.add(table);
            } else if (table.equals(table.owner())
                    && project.definition(table)
                            .filter(definition -> isOf(fork, definition))
                            .isEmpty()) {
                other.add(table);
            }
        }
        String name = environment.environment().name();
        for (TableName table : List.copyOf(other)) {
            if (project.definition(table)
                    .filter(definition ->
                            hasWritten(definition, production.catalog().snapshot(table), receipt -> true, production))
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
    private void reportFrozen() {
        for (TableName table : environment.forked()) {
            if (production.project().definitions().get(table) instanceof Model model
                    && runLog.entries(RunLog.Outcome.FAILED).isEmpty()) {
                Fork fork = environment.fork(table).orElseThrow();
                TableState stored = production.catalog().state(table);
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

    private boolean isOf(Fork fork, TableDefinition definition) {
        return !definition.isView()
                && (fork.table().state().stored().noneMatch(fork::owns)
                        || hasWritten(definition, fork.table(), fork::owns, production));
    }

    /** Returns whether a definition, as it is today, has written any of some slices of a table. */
    static boolean hasWritten(
            TableDefinition definition, TableSnapshot table, Predicate<Receipt> among, Workspace workspace) {
        Stream<Receipt> receipts = table.state().stored().filter(among);
        if (definition instanceof Source source) {
            String settings = workspace.catalog().asStored(source, table).settingsHash(workspace.zone());
            return receipts.anyMatch(receipt -> !receipt.hasOtherSettingsThan(settings));
        }
        if (!(definition instanceof Model model) || model.isView()) {
            return false;
        }
        String recipe = ResolvedModel.of(workspace.project(), model).recipe().undatedHash();
        return receipts.flatMap(receipt -> receipt.recipe().stream())
                .distinct()
                .anyMatch(hash -> requireNonNull(table.state().recipes().get(hash))
                        .undatedHash()
                        .equals(recipe));
    }
}
