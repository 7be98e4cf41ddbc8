package dev.varve.run;

import com.fasterxml.jackson.databind.JsonNode;
import dev.varve.ingest.Ingested;
import dev.varve.ingest.typing.NoClue;
import dev.varve.maintain.Workbench;
import dev.varve.plan.SourcePlan;
import dev.varve.project.Source;
import dev.varve.table.Commit;
import dev.varve.table.DataFile;
import dev.varve.table.TableSnapshot;
import dev.varve.value.Failure;
import dev.varve.value.Json;
import dev.varve.value.Relation;
import dev.varve.value.Scan;
import dev.varve.value.Schema;
import dev.varve.value.Slice;
import dev.varve.value.Words;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Loads a source's deliveries. Each sees the columns as the one before left them, so in principle they go one by one.
 * But columns seldom change: several run side by side on that bet, and one that lost it runs again.
 */
final class SourceRun {
    private final Run run;
    private final Source source;
    private final SourcePlan plan;
    private final Batch batch;
    private final Map<String, List<String>> formerNames = new HashMap<>();
    private final List<Ingested.Notice> notices = new ArrayList<>();
    private JsonNode settled;
    private Optional<Schema> columns = Optional.empty();
    private boolean buildsOnStored;

    private record Attempt(SourcePlan.Load load, JsonNode settled, CompletableFuture<DeliveryLoader.Loaded> result) {}

    /** A delivery that must widen a column needs the rows of all before it. */
    private static final class OutOfTurn extends RuntimeException {}

    SourceRun(Run run, SourcePlan plan) {
        this.run = run;
        this.source = plan.source();
        this.plan = plan;
        this.batch = new Batch(
                run,
                source,
                plan.start() == SourcePlan.Start.EMPTY ? table().state().slices() : plan.drops(),
                this::commit);
        this.buildsOnStored = plan.start() == SourcePlan.Start.SETTLED;
        this.settled = storedColumns();
    }

    private TableSnapshot table() {
        return run.workspace().lake().snapshot(source.name());
    }

    private JsonNode storedColumns() {
        return table().settledColumns().filter(stored -> buildsOnStored).orElse(Json.array());
    }

    void run() {
        if (plan.start() != SourcePlan.Start.EMPTY
                && !Set.of(source.tableGrain()).containsAll(table().state().grains())) {
            return;
        }
        recordMoves();
        run.listener().planned(source.name(), plan.loads().size());
        Map<SourcePlan.Load, NoClue> undecided = load(plan.loads());
        // A delivery that had no clue may have got one from a later delivery, or from another that is tried again.
        for (int before = Integer.MAX_VALUE;
                !undecided.isEmpty() && undecided.size() < before && !settled.isEmpty(); ) {
            before = undecided.size();
            undecided = load(List.copyOf(undecided.keySet()));
        }
        undecided.forEach((load, failure) -> {
            run.fail(source, load.slice(), failure);
            run.listener().finished(source.name(), load.slice());
        });
        flush();
    }

    private void recordMoves() {
        if (!plan.moved().isEmpty()) {
            Commit commit = new Commit(table(), "MOVE");
            plan.moved().forEach(commit::put);
            run.workspace().lake().commit(commit);
            run.journal()
                    .warn("%s: the files of %s have moved, and are not loaded again."
                            .formatted(source.name(), Words.count(plan.moved().size(), "slice")));
        }
    }

    private Map<SourcePlan.Load, NoClue> load(List<SourcePlan.Load> loads) {
        Map<SourcePlan.Load, NoClue> undecided = new LinkedHashMap<>();
        Deque<SourcePlan.Load> waiting = new ArrayDeque<>(loads);
        Deque<Attempt> running = new ArrayDeque<>();
        while (true) {
            while (!waiting.isEmpty()
                    && !run.listener().wantsToStop()
                    && running.size() <= (settled.isEmpty() ? 0 : 2 * run.jobs() - 1)) {
                running.add(
                        running.isEmpty()
                                ? inTurn(waiting.remove())
                                : start(waiting.remove(), bench -> {
                                    throw new OutOfTurn();
                                }));
            }
            if (running.isEmpty()) {
                return undecided;
            }
            Attempt attempt = running.remove();
            try {
                accept(finish(attempt));
            } catch (NoClue e) {
                undecided.put(attempt.load, e);
                continue;
            } catch (DeliveryLoader.Unsettled e) {
                run.journal().warn(source.name() + ": " + e.getMessage());
            } catch (Failure e) {
                run.fail(source, attempt.load.slice(), e);
            }
            run.listener().finished(source.name(), attempt.load.slice());
            if (batch.isDue(
                    Stream.of(running.stream().map(Attempt::load), waiting.stream(), undecided.keySet().stream())
                            .flatMap(some -> some)
                            .map(SourcePlan.Load::slice))) {
                flush();
            }
        }
    }

    private Attempt start(SourcePlan.Load load, Function<Workbench, Optional<Relation>> stored) {
        JsonNode base = settled;
        return new Attempt(
                load,
                base,
                run.start(
                        source,
                        bench -> new DeliveryLoader(run.workspace(), source, bench)
                                .load(load, base, () -> stored.apply(bench))));
    }

    private Attempt inTurn(SourcePlan.Load load) {
        TableSnapshot table = table();
        List<Product> pending = batch.products();
        List<DataFile> stored = buildsOnStored ? table.files() : List.of();
        Schema schema = columns.orElse(table.definition().fileSchema());
        return start(load, bench -> {
            List<Scan.File> files = Stream.concat(
                            bench.lake().scan(table, stored).files().stream(),
                            pending.stream()
                                    .flatMap(product -> product.rows().portions().stream())
                                    .flatMap(portion -> Scan.of(portion.written()).files().stream()))
                    .toList();
            return files.isEmpty()
                    ? Optional.empty()
                    : Optional.of(bench.session().scan(new Scan(schema, List.of(), files)));
        });
    }

    private DeliveryLoader.Loaded finish(Attempt attempt) {
        boolean current = attempt.settled.equals(settled);
        try {
            DeliveryLoader.Loaded loaded = Run.await(attempt.result);
            if (current) {
                return loaded;
            }
            loaded.product().discard();
        } catch (Failure | OutOfTurn e) {
            if (current && e instanceof Failure) {
                throw e;
            }
        }
        return Run.await(inTurn(attempt.load).result);
    }

    private void accept(DeliveryLoader.Loaded loaded) {
        batch.add(loaded.product());
        loaded.ingested().ifPresent(ingested -> {
            settled = ingested.settled();
            columns = Optional.of(loaded.product().schema());
            ingested.formerNames()
                    .forEach((name, former) -> formerNames.merge(
                            name,
                            former,
                            (one, other) -> Stream.concat(one.stream(), other.stream())
                                    .distinct()
                                    .toList()));
            notices.addAll(loaded.notices());
        });
    }

    private void flush() {
        boolean hasRows = !batch.products().isEmpty();
        if (batch.commit()) {
            buildsOnStored |= hasRows;
            notices.forEach(notice -> run.journal().notice(source.name(), notice));
        } else {
            settled = storedColumns();
            columns = Optional.empty();
        }
        notices.clear();
    }

    private void commit(List<Product> products, List<Slice> drops) {
        if (plan.start() == SourcePlan.Start.EMPTY
                && !buildsOnStored
                && products.isEmpty()
                && !plan.loads().isEmpty()) {
            return;
        }
        JsonNode decided = settled;
        boolean settles = columns.isPresent();
        Revision revision = new Revision(
                "LOAD",
                columns.orElse(table().definition().fileSchema()),
                products.stream().map(Product::rows).toList(),
                products.stream().map(Product::rejects).toList(),
                drops,
                formerNames,
                commit -> Optional.of(decided).filter(json -> settles).ifPresent(commit::settleColumns));
        revision.with(commit -> {
                    // A table that has no record of its settings gets one with its next change, and not for that alone.
                    if (!commit.isEmpty() || table().state().settings().files().isPresent()) {
                        commit.recordSettings(plan.settings());
                    }
                })
                .commit(run, source, Optional.empty());
        products.forEach(product -> run.journal()
                .add(new Journal.Entry(
                        Journal.Outcome.LOADED,
                        source.name(),
                        product.slice(),
                        product.reason(),
                        Optional.of(product.counts()))));
        drops.forEach(slice -> run.journal().add(Journal.Outcome.DROPPED, source.name(), slice, SourcePlan.WITHDRAWN));
    }
}
