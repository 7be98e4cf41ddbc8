package dev.varve.pipeline.commit;

import dev.varve.pipeline.execution.RunLog;
import dev.varve.project.Expectation;
import dev.varve.shared.schema.Schema;
import dev.varve.shared.time.Slice;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * A slice that has been loaded or built, and awaits its commit.
 *
 * @param schema its columns, less {@code _slice}
 * @param unmet for each expectation, how many rows did not meet it
 */
public record SliceResult(
        PendingSlice rows, PendingSlice rejects, Schema schema, Map<Expectation, Long> unmet, String reason) {
    public Slice slice() {
        return rows.slice();
    }

    public RunLog.Counts counts() {
        return new RunLog.Counts(rows.receipt().rows(), rejects.receipt().rows());
    }

    /** The columns of all the results. Where they disagree on a type, the newest slice decides. */
    public static Schema columns(List<SliceResult> results) {
        Schema columns = Schema.EMPTY;
        for (Schema schema : results.stream()
                .sorted(Comparator.comparing(SliceResult::slice).reversed())
                .map(SliceResult::schema)
                .distinct()
                .toList()) {
            columns = columns.plus(schema.columns());
        }
        return columns;
    }

    /** Returns this result with the counts of more expectations. */
    public SliceResult plus(Map<Expectation, Long> more) {
        Map<Expectation, Long> all = new LinkedHashMap<>(unmet);
        all.putAll(more);
        return new SliceResult(rows, rejects, schema, all, reason);
    }

    public void discard() {
        rows.discard();
        rejects.discard();
    }
}
