package dev.varve.run;

import static java.util.Objects.requireNonNull;

import dev.varve.model.Blueprint;
import dev.varve.model.Obstacle;
import dev.varve.plan.ModelPlan;
import dev.varve.plan.Scope;
import dev.varve.plan.SourcePlan;
import dev.varve.project.Definition;
import dev.varve.project.Feed;
import dev.varve.project.Model;
import dev.varve.project.Mount;
import dev.varve.project.Project;
import dev.varve.project.Selectors;
import dev.varve.project.Source;
import dev.varve.table.CommitConflict;
import dev.varve.value.Failure;
import dev.varve.value.Grain;
import dev.varve.value.Slice;
import dev.varve.value.TableName;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;

/** Loads what is new and builds what is stale. A table is planned when its inputs are done, so that its plan rests on facts. */
public final class Runner {
    private static final int ATTEMPTS = 3;

    private final Run run;
    private final Planning planning;
    private final Map<TableName, Failure> unreadable;

    private Runner(Run run, Map<TableName, Failure> unreadable) {
        this.run = run;
        this.unreadable = unreadable;
        this.planning = Planning.ofStored(run.workspace(), run.obstacles(), Notes.Access.WRITE);
    }

    /** @param workspace nothing may have been read through it yet, since the lake can change until it is this run's turn */
    public static void run(Workspace workspace, Order order, Journal journal, Listener listener) {
        Selectors.select(workspace.project(), order.selectors());
        with(workspace, order.jobs(), journal, listener, runner -> {
            Map<TableName, Scope> scopes = order.scopes(workspace);
            journal.orderBy(scopes.keySet());
            ExecutorService tables = Executors.newFixedThreadPool(order.jobs());
            try {
                runner.all(scopes, tables);
            } finally {
                stop(tables);
            }
            return journal;
        });
    }

    /** Takes the lake's lock for some work, and notes the failures that it leaves. */
    static <T> T with(Workspace workspace, int jobs, Journal journal, Listener listener, Function<Runner, T> work) {
        return workspace.writing(listener::waiting, journal::warn, scratch -> {
            Map<TableName, Failure> unreadable = workspace.check();
            ExecutorService slices = Executors.newFixedThreadPool(jobs);
            try {
                Runner runner = new Runner(
                        new Run(workspace, scratch, journal, Obstacles.of(workspace), listener, slices, jobs),
                        unreadable);
                T result = work.apply(runner);
                runner.run.obstacles().save(runner.planning.notes());
                return result;
            } finally {
                stop(slices);
            }
        });
    }

    Run run() {
        return run;
    }

    Planning planning() {
        return planning;
    }

    /** Brings one table up to date. What goes wrong goes into the journal. */
    void update(Definition definition, Scope scope) {
        attempt(definition, () -> planAndDo(definition, scope));
    }

    /** Nothing may still write to the scratch folder when the lease ends. */
    private static void stop(ExecutorService threads) {
        threads.shutdown();
        try {
            threads.awaitTermination(Long.MAX_VALUE, TimeUnit.DAYS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private void all(Map<TableName, Scope> scopes, ExecutorService threads) {
        Project project = run.workspace().project();
        project.withInputs(scopes.keySet()).stream()
                .filter(unreadable::containsKey)
                .forEach(table -> run.fail(table, Failure.messageOf(requireNonNull(unreadable.get(table)))));
        Map<TableName, CompletableFuture<Void>> done = new HashMap<>();
        for (Definition definition : project.definitions().values()) {
            CompletableFuture<Void> inputs = CompletableFuture.allOf(
                    project.parents(definition.name()).stream().map(done::get).toArray(CompletableFuture<?>[]::new));
            Scope scope = scopes.get(definition.name());
            done.put(
                    definition.name(),
                    scope == null || unreadable.containsKey(definition.name())
                            ? inputs
                            : inputs.thenRunAsync(() -> update(definition, scope), threads));
        }
        Run.await(CompletableFuture.allOf(done.values().toArray(CompletableFuture<?>[]::new)));
        scopes.forEach((table, scope) -> project.definition(table)
                .ifPresent(definition -> attempt(definition, () -> new Keeper(planning, scope).drop(run, definition))));
    }

    /** The lock keeps Varve's own writers apart. A race that is lost all the same means planning again. */
    private void attempt(Definition definition, Runnable work) {
        for (int attempt = 1; !run.listener().wantsToStop(); attempt++) {
            try {
                work.run();
                return;
            } catch (RuntimeException | StackOverflowError e) {
                if (attempt == ATTEMPTS || !(e instanceof CommitConflict)) {
                    run.fail(definition, Slice.WHOLE, Failure.of(e));
                    return;
                }
            }
        }
    }

    private void planAndDo(Definition definition, Scope scope) {
        Optional<Feed> feed = definition instanceof Source source ? source.feed() : Optional.empty();
        if (feed.isPresent()
                && !run.workspace().services().isDue((Source) definition, feed.get())
                && scope.effort() == Scope.Effort.WATCH) {
            return;
        }
        run.obstacles()
                .clear(
                        definition.name(),
                        slice -> definition instanceof Source
                                || scope.covers(slice, run.workspace().zone()));
        if (definition instanceof Source source) {
            SourcePlan plan = planning.plan(source, scope);
            heed(plan.warnings(), plan.refusal(), run.journal());
            feed.ifPresentOrElse(
                    given -> new FeedRun(run, plan, given, scope).run(), () -> new SourceRun(run, plan).run());
        } else if (definition instanceof Mount) {
            run.workspace().stored(definition.name());
        } else if (definition instanceof Model model) {
            Blueprint blueprint = Blueprint.of(run.workspace().project(), model);
            ModelPlan plan = planning.plan(blueprint, scope);
            heed(plan.warnings(), plan.refusal(), run.journal());
            noteBlocked(model, plan, run.obstacles(), run.journal());
            new ModelRun(run, blueprint, plan).run();
        }
    }

    static void heed(List<String> warnings, Optional<String> refusal, Journal journal) {
        warnings.forEach(journal::warn);
        refusal.ifPresent(message -> {
            throw new Failure(message);
        });
    }

    static void noteBlocked(Model model, ModelPlan plan, Obstacles obstacles, Journal journal) {
        plan.blocked().forEach((slice, obstacle) -> {
            obstacles.block(model.name(), slice, obstacle);
            if (obstacle.cause() != Obstacle.Cause.GONE
                    && (!slice.isWhole() || plan.blocked().size() == 1)) {
                journal.add(
                        Journal.Outcome.BLOCKED,
                        model.name(),
                        model.tableGrain() == Grain.WHOLE ? Slice.WHOLE : slice,
                        obstacle.why());
            }
        });
    }
}
