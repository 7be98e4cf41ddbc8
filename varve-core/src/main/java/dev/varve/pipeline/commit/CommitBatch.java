package dev.varve.pipeline.commit;

import dev.varve.lake.table.CommitConflict;
import dev.varve.pipeline.execution.RunContext;
import dev.varve.pipeline.plan.PlanScope;
import dev.varve.pipeline.quality.DropCheck;
import dev.varve.project.TableDefinition;
import dev.varve.shared.error.Failure;
import dev.varve.shared.receipt.TableState;
import dev.varve.shared.time.Slice;
import dev.varve.shared.time.SliceLayout;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.stream.Stream;

/** Finished slices that wait for their commit. A backfill puts many slices into one commit, and a crash loses at most one batch. */
public final class CommitBatch {
    private static final int MOST_SLICES = 512;
    /** A history folds the slices of a commit in one statement, which names each. */
    private static final int MOST_FOLDED = 64;

    private static final Duration LONGEST_WAIT = Duration.ofSeconds(10);

    private final RunContext run;
    private final TableDefinition definition;
    private final PlanScope scope;
    private final BiConsumer<List<SliceResult>, List<Slice>> committer;
    private final List<SliceResult> results = new ArrayList<>();
    private final List<Slice> drops;
    private Instant opened;

    /** @param committer stores the results and removes the dropped slices, in one commit */
    public CommitBatch(
            RunContext run,
            TableDefinition definition,
            PlanScope scope,
            Collection<Slice> drops,
            BiConsumer<List<SliceResult>, List<Slice>> committer) {
        this.run = run;
        this.definition = definition;
        this.scope = scope;
        this.drops = new ArrayList<>(drops);
        this.committer = committer;
        this.opened = run.writer().clock().instant();
    }

    /** @throws Failure if the slice has fewer rows than {@code max_drop} allows. One from a cache has passed that check already */
    public void add(SliceResult result) {
        if (definition.rules().maxDrops().isEmpty() || result.rows().cache().isPresent()) {
            results.add(result);
            return;
        }
        results.add(result.plus(new DropCheck(definition, run.catalog().state(definition.name()), run.runLog()::warn)
                .apply(
                        result.rows().receipt(),
                        results.stream().map(each -> each.rows().receipt()).toList(),
                        drops,
                        scope.acceptsDrop(result.slice(), run.project().zone()))));
    }

    /** The stored slices that the next commit removes. */
    public List<Slice> drops() {
        return List.copyOf(drops);
    }

    public List<SliceResult> results() {
        return List.copyOf(results);
    }

    /**
     * Returns whether it is time to commit. If a column's type has changed, the batch waits for the stored slices that will be rebuilt anyway,
     * since casting them would be wasted work, and might fail.
     */
    public boolean isDue(Stream<Slice> toCome) {
        if (results.isEmpty()
                || (results.size() < (definition.layout() == SliceLayout.HISTORY ? MOST_FOLDED : MOST_SLICES)
                        && run.writer().clock().instant().isBefore(opened.plus(LONGEST_WAIT)))) {
            return false;
        }
        TableState stored = run.catalog().state(definition.name());
        return SchemaChange.keepsFiles(stored.schema(), SliceResult.columns(results))
                || toCome.noneMatch(stored.receipts()::containsKey);
    }

    /** Commits the batch, and returns whether that succeeded. If it did not, its slices are reported as failed. */
    public boolean commit() {
        try {
            results.forEach(result -> run.runLog().forgetUnmet(definition.name(), result.slice()));
            committer.accept(List.copyOf(results), List.copyOf(drops));
            results.forEach(result -> run.runLog().addUnmet(definition.name(), result.slice(), result.unmet()));
            drops.clear();
            return true;
        } catch (CommitConflict e) {
            throw e;
        } catch (Failure e) {
            (results.isEmpty() ? Stream.of(Slice.WHOLE) : results.stream().map(SliceResult::slice))
                    .forEach(slice -> run.fail(definition, slice, e));
            return false;
        } finally {
            results.forEach(SliceResult::discard);
            results.clear();
            opened = run.writer().clock().instant();
        }
    }
}
