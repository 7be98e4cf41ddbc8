package dev.varve.load;

import dev.varve.catalog.QueryContext;
import dev.varve.commit.CommitBatch;
import dev.varve.commit.CutOff;
import dev.varve.commit.Offer;
import dev.varve.commit.SliceResult;
import dev.varve.commit.TableUpdate;
import dev.varve.error.Failure;
import dev.varve.error.Futures;
import dev.varve.ingest.IngestResult;
import dev.varve.ingest.typing.AmbiguousFormat;
import dev.varve.landing.FileStillChanging;
import dev.varve.parquet.Scan;
import dev.varve.plan.PlanScope;
import dev.varve.plan.SourcePlan;
import dev.varve.project.Source;
import dev.varve.receipt.Clues;
import dev.varve.receipt.ReadingHistory;
import dev.varve.receipt.Receipt;
import dev.varve.run.context.RunContext;
import dev.varve.run.context.RunLog;
import dev.varve.run.context.SliceQueue;
import dev.varve.schema.Schema;
import dev.varve.schema.SettledColumn;
import dev.varve.sql.Relation;
import dev.varve.table.Commit;
import dev.varve.table.DataFile;
import dev.varve.table.TableSnapshot;
import dev.varve.time.Slice;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Loads a source's deliveries. Each one starts from the columns that the previous one settled, so in principle they load in turn. Since
 * columns seldom change, several load side by side, and one that started from outdated columns is loaded again.
 */
public final class SourceLoad {
    private final RunContext run;
    private final Source source;
    private final SourcePlan plan;
    private final Optional<Offer> offer;
    private final CommitBatch batch;
    private final Map<String, List<String>> formerNames = new HashMap<>();
    private final LoadNotices notices;
    private List<SettledColumn> settled;
    private ReadingHistory readings;
    private final Set<Slice> unloaded = new HashSet<>();
    private Optional<Schema> columns = Optional.empty();
    private boolean buildsOnStored;

    private record Attempt(
            SourcePlan.Load load,
            List<SettledColumn> settled,
            Clues clues,
            CompletableFuture<DeliveryLoader.Loaded> result) {}

    /** Thrown when a delivery must widen a column. That needs the rows of all earlier deliveries, so it is loaded again in its turn. */
    private static final class OutOfTurn extends RuntimeException {}

    public SourceLoad(RunContext run, SourcePlan plan, PlanScope scope, Optional<Offer> offer) {
        this.offer = offer;
        this.run = run;
        this.source = plan.source();
        this.plan = plan;
        this.notices = new LoadNotices(run, source);
        this.batch = new CommitBatch(
                run,
                source,
                scope,
                plan.start() == SourcePlan.Start.REPLACE_TABLE ? table().state().slices() : plan.drops(),
                this::commit);
        this.buildsOnStored = plan.start() == SourcePlan.Start.KEEP_COLUMNS;
        this.settled = storedColumns();
        this.readings = storedReadings();
    }

    private TableSnapshot table() {
        return run.workspace().catalog().snapshot(source.name());
    }

    private List<SettledColumn> storedColumns() {
        return table().settledColumns().filter(stored -> buildsOnStored).orElse(List.of());
    }

    private ReadingHistory storedReadings() {
        return new ReadingHistory(
                settled,
                table().state().receipts().values().stream()
                        .filter(receipt -> receipt.slice().grain() == source.tableGrain()
                                && !plan.drops().contains(receipt.slice()))
                        .toList());
    }

    private Clues cluesFor(SourcePlan.Load load) {
        return readings.cluesFor(load.slice(), !load.kept().isEmpty());
    }

    public void run() {
        if (plan.start() != SourcePlan.Start.REPLACE_TABLE
                && !Set.of(source.tableGrain()).containsAll(table().state().grains())) {
            return;
        }
        recordMoves();
        run.listener().planned(source.name(), plan.loads().size());
        Map<SourcePlan.Load, AmbiguousFormat> undecided = load(adopt());
        Set<Slice> reread = new HashSet<>();
        // What has just been loaded may decide a delivery that was ambiguous, or contradict one that followed another's
        // reading.
        for (boolean learned = !plan.loads().isEmpty() || !plan.drops().isEmpty(); learned && !settled.isEmpty(); ) {
            List<SourcePlan.Load> again = Stream.concat(undecided.keySet().stream(), contradicted(reread).stream())
                    .sorted(Comparator.comparing(SourcePlan.Load::slice))
                    .toList();
            // One commit cannot write a slice twice.
            if (batch.results().stream().map(SliceResult::slice).anyMatch(reread::contains)) {
                flush();
            }
            undecided = load(again);
            learned = undecided.size() < again.size();
        }
        undecided.forEach((load, failure) -> {
            run.fail(source, load.slice(), failure);
            run.listener().finished(source.name(), load.slice());
        });
        flush();
        notices.finish();
    }

    /** Adopts the deliveries that an environment has loaded, with the columns that it has settled, and returns the others. */
    private List<SourcePlan.Load> adopt() {
        Map<SourcePlan.Load, Receipt> found = new LinkedHashMap<>();
        offer.ifPresent(slices -> plan.loads()
                .forEach(load -> slices.receiptFor(load, plan, run.workspace().zone())
                        .ifPresent(receipt -> found.put(load, receipt))));
        if (!found.isEmpty()) {
            TableSnapshot fork = offer.orElseThrow().table();
            settled = fork.settledColumns().orElse(List.of());
            columns = Optional.of(fork.metadata().fileSchema());
            readings = storedReadings();
            found.forEach((load, receipt) -> {
                batch.adopt(offer.orElseThrow().adopt(receipt, fork.metadata().fileSchema(), load.reason()));
                readings.put(load.slice(), receipt.readings());
                run.listener().finished(source.name(), load.slice());
            });
        }
        return plan.loads().stream().filter(load -> !found.containsKey(load)).toList();
    }

    /** Returns the loads for the slices that would now be read differently, less those that have been tried. */
    private List<SourcePlan.Load> contradicted(Set<Slice> tried) {
        List<SourcePlan.Load> loads = new ArrayList<>();
        for (Slice slice : readings.slices()) {
            Optional<String> column = readings.contradicted(slice);
            if (column.isEmpty() || unloaded.contains(slice) || !tried.add(slice)) {
                continue;
            }
            SourcePlan.Load again = plan.rereads().get(slice);
            if (again == null) {
                run.runLog()
                        .warn(
                                "%s: another delivery contradicts how %s was read in %s, whose files are gone. Deliver them again."
                                        .formatted(source.name(), column.get(), slice));
            } else {
                loads.add(again.becauseOfContradiction(column.get()));
                run.listener().planned(source.name(), 1);
            }
        }
        return loads;
    }

    private void recordMoves() {
        if (!plan.moved().isEmpty()) {
            Commit commit = run.writer().begin(table(), "MOVE");
            plan.moved().forEach(commit::put);
            run.writer().commit(commit);
        }
    }

    private Map<SourcePlan.Load, AmbiguousFormat> load(List<SourcePlan.Load> loads) {
        loads.forEach(load -> unloaded.add(load.slice()));
        Map<SourcePlan.Load, AmbiguousFormat> undecided = new LinkedHashMap<>();
        SliceQueue<SourcePlan.Load, Attempt> queue = new SliceQueue<>(run, loads);
        Function<SourcePlan.Load, Attempt> start = load -> queue.isIdle()
                ? inTurn(load)
                : start(load, context -> {
                    throw new OutOfTurn();
                });
        // The first delivery settles the columns, so it goes alone.
        for (Attempt attempt = queue.next(!settled.isEmpty(), start);
                attempt != null;
                attempt = queue.next(!settled.isEmpty(), start)) {
            try {
                accept(withItsSiblings(attempt.load, finish(attempt)));
            } catch (AmbiguousFormat e) {
                undecided.put(attempt.load, e);
                continue;
            } catch (FileStillChanging e) {
                run.runLog().warn(source.name() + ": " + e.getMessage());
            } catch (Failure e) {
                run.fail(source, attempt.load.slice(), e);
            }
            run.listener().finished(source.name(), attempt.load.slice());
            if (batch.isDue(
                    Stream.concat(queue.toCome(), undecided.keySet().stream()).map(SourcePlan.Load::slice))) {
                flush();
            }
        }
        return undecided;
    }

    private Attempt start(SourcePlan.Load load, Function<QueryContext, Optional<Relation>> stored) {
        List<SettledColumn> base = settled;
        Clues clues = cluesFor(load);
        Optional<Receipt.Computed> checked = plan.checks().usedBy(load.slice());
        return new Attempt(
                load,
                base,
                clues,
                run.start(
                        source,
                        context -> new DeliveryLoader(run.workspace(), source, context, checked)
                                .load(load, base, clues, () -> stored.apply(context))
                                .comparedBy(new CutOff(context.shuffling(), source, true))));
    }

    private Attempt inTurn(SourcePlan.Load load) {
        TableSnapshot table = table();
        List<SliceResult> pending = batch.results();
        List<DataFile> stored = buildsOnStored ? table.files() : List.of();
        Schema schema = columns.orElse(table.metadata().fileSchema());
        return start(load, context -> {
            List<Scan.File> files = Stream.concat(
                            context.catalog().scan(table, stored).files().stream(),
                            pending.stream()
                                    .flatMap(result -> result.rows().parts().stream())
                                    .flatMap(part -> Scan.of(part.written()).files().stream()))
                    .toList();
            return files.isEmpty()
                    ? Optional.empty()
                    : Optional.of(context.session().scan(new Scan(schema, List.of(), files)));
        });
    }

    private DeliveryLoader.Loaded finish(Attempt attempt) {
        boolean current = attempt.settled.equals(settled) && attempt.clues.equals(cluesFor(attempt.load));
        try {
            DeliveryLoader.Loaded loaded = Futures.await(attempt.result);
            // A commit that renames a column rewrites the files that an attempt under way means to keep.
            if (current
                    && Set.copyOf(table().files(attempt.load.slice()))
                            .containsAll(loaded.result().rows().untouched())) {
                return loaded;
            }
            loaded.result().discard();
        } catch (Failure | OutOfTurn e) {
            if (current && e instanceof Failure) {
                throw e;
            }
        }
        return Futures.await(inTurn(attempt.load).result);
    }

    /** Reads the whole delivery again where the files that stay may have lost the clue that they were read by. */
    private DeliveryLoader.Loaded withItsSiblings(SourcePlan.Load load, DeliveryLoader.Loaded loaded) {
        SiblingClues clues = SiblingClues.of(
                table().state(),
                load,
                loaded.ingested().map(IngestResult::readings).orElse(Set.of()));
        SourcePlan.Load all = plan.rereads().get(load.slice());
        if (all == null || !clues.areInDoubt()) {
            clues.contradicted()
                    .ifPresent(column -> run.runLog()
                            .warn(
                                    "%s: a corrected file contradicts how %s was read in the other files of %s, some of which are gone. Deliver them again."
                                            .formatted(source.name(), column, load.slice())));
            return loaded;
        }
        loaded.result().discard();
        return Futures.await(inTurn(new SourcePlan.Load(load.slice(), all.read(), List.of(), load.reason())).result);
    }

    private void accept(DeliveryLoader.Loaded loaded) {
        batch.add(loaded.result());
        unloaded.remove(loaded.result().slice());
        readings.put(loaded.result().slice(), loaded.result().rows().receipt().readings());
        loaded.ingested().ifPresent(ingested -> {
            settled = ingested.settled();
            columns = Optional.of(loaded.result().schema());
            ingested.formerNames()
                    .forEach((name, former) -> formerNames.merge(
                            name,
                            former,
                            (one, other) -> Stream.concat(one.stream(), other.stream())
                                    .distinct()
                                    .toList()));
            notices.add(loaded);
        });
    }

    private void flush() {
        boolean hasRows = !batch.results().isEmpty();
        boolean committed = batch.commit();
        if (committed) {
            buildsOnStored |= hasRows;
        } else {
            settled = storedColumns();
            readings = storedReadings();
            columns = Optional.empty();
        }
        notices.flush(committed);
    }

    private void commit(List<SliceResult> results, List<Slice> drops) {
        if (plan.start() == SourcePlan.Start.REPLACE_TABLE
                && !buildsOnStored
                && results.isEmpty()
                && !plan.loads().isEmpty()) {
            return;
        }

        TableUpdate update = new TableUpdate(
                "LOAD",
                columns.orElse(table().metadata().fileSchema()),
                results.stream().map(SliceResult::rows).toList(),
                results.stream().map(SliceResult::rejects).toList(),
                drops,
                formerNames,
                this::remember);
        update.commit(run.writer(), source);
        for (SliceResult result : results) {
            if (offer.filter(slices -> slices.gave(result)).isPresent()) {
                run.adopted(RunLog.Outcome.LOADED, source.name(), result.slice(), result.reason(), result.counts());
            } else {
                run.runLog()
                        .add(new RunLog.Entry(
                                RunLog.Outcome.LOADED,
                                source.name(),
                                result.slice(),
                                result.reason(),
                                Optional.of(result.counts())));
            }
        }
        drops.forEach(slice -> run.runLog().add(RunLog.Outcome.DROPPED, source.name(), slice, SourcePlan.WITHDRAWN));
    }

    private void remember(Commit commit) {
        if (columns.isPresent()) {
            commit.settleColumns(settled);
        }
        // A table from before settings were recorded gets the record with its next change, and no commit just for
        // that.
        if (!commit.isEmpty() || table().state().settings().files().isPresent()) {
            commit.recordSettings(plan.settings());
        }
    }
}
