package dev.varve.pipeline.plan;

import dev.varve.shared.receipt.Receipt;
import dev.varve.shared.receipt.TableState;
import dev.varve.shared.time.Slice;
import java.util.Collections;
import java.util.Optional;

/** Guards an undated export's slice, which is the only copy of it. The next export may take its place only as a correction of the same day. */
public final class ReplacedExport {
    private ReplacedExport() {}

    /**
     * Returns why a stored slice may not be replaced, if it may not.
     *
     * @param what names the export
     */
    public static Optional<String> refusal(
            TableState table, Receipt stored, Object what, PlanScope scope, SourceEvidence evidence) {
        if (scope.allowsLoss()
                || stored.rows() == 0
                || stored.isDropped()
                || stored.slice().isWhole()) {
            return Optional.empty();
        }
        Slice newest = Collections.max(table.slices());
        Optional<String> why = !stored.slice().equals(newest)
                ? Optional.of("which lies behind " + newest)
                : stored.slice().compareTo(Slice.of(scope.today())) > 0
                        ? Optional.of("which lies after the run's date")
                        : Optional.of("which was loaded on an earlier day")
                                .filter(any -> !evidence.wasLoadedToday(stored));
        return why.map(clause ->
                "%s has no date of its own, and would replace %s, %s. No run could bring those rows back, so nothing was changed. Check --date, or go ahead with: varve run %s --date %s --allow-loss"
                        .formatted(what, stored.slice(), clause, table.name(), scope.today()));
    }
}
