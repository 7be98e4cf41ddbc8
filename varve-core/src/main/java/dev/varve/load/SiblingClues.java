package dev.varve.load;

import dev.varve.plan.SourcePlan;
import dev.varve.receipt.Reading;
import dev.varve.receipt.Receipt;
import dev.varve.receipt.TableState;
import java.util.Comparator;
import java.util.Optional;
import java.util.Set;

/**
 * How a delivery was read before one of its files was corrected or withdrawn, and how the files that are read now were. The files that stay may have gone by a clue in that one.
 *
 * @param before empty if no file has gone, or none stays
 */
record SiblingClues(Set<Reading> before, Set<Reading> now) {
    static SiblingClues of(TableState table, SourcePlan.Load load, Set<Reading> now) {
        return new SiblingClues(
                table.receipt(load.slice())
                        .filter(old -> !load.kept().isEmpty()
                                && old.files().size() > load.kept().size())
                        .map(Receipt::readings)
                        .orElse(Set.of()),
                now);
    }

    boolean areInDoubt() {
        return contradicted().isPresent()
                || before.stream().anyMatch(old -> old.basis() == Reading.Basis.SHOWN && !now.contains(old));
    }

    /** Returns a column that is now read in the opposite way. */
    Optional<String> contradicted() {
        return now.stream()
                .filter(fresh -> before.stream()
                        .anyMatch(old -> old.column().equals(fresh.column())
                                && old.way().equals(fresh.way().other())))
                .map(Reading::column)
                .min(Comparator.naturalOrder());
    }
}
