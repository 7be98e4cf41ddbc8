package dev.varve.pipeline.load;

import dev.varve.pipeline.plan.SourcePlan;
import dev.varve.shared.receipt.ColumnNotation;
import dev.varve.shared.receipt.Receipt;
import dev.varve.shared.receipt.TableState;
import java.util.Comparator;
import java.util.Optional;
import java.util.Set;

/**
 * How a delivery was read before one of its files was corrected or withdrawn, and how the files that are read now were. The files that stay may have borrowed their notation from that one.
 *
 * @param before empty if no file has gone, or none stays
 */
record SiblingNotations(Set<ColumnNotation> before, Set<ColumnNotation> now) {
    static SiblingNotations of(TableState table, SourcePlan.Load load, Set<ColumnNotation> now) {
        return new SiblingNotations(
                table.receipt(load.slice())
                        .filter(old -> !load.kept().isEmpty()
                                && old.files().size() > load.kept().size())
                        .map(Receipt::notations)
                        .orElse(Set.of()),
                now);
    }

    boolean areInDoubt() {
        return contradicted().isPresent()
                || before.stream().anyMatch(old -> old.basis() == ColumnNotation.Basis.SHOWN && !now.contains(old));
    }

    /** Returns a column that is now read in the opposite way. */
    Optional<String> contradicted() {
        return now.stream()
                .filter(fresh -> before.stream()
                        .anyMatch(old -> old.column().equals(fresh.column())
                                && old.notation().equals(fresh.notation().other())))
                .map(ColumnNotation::column)
                .min(Comparator.naturalOrder());
    }
}
