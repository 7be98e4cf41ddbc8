package dev.varve.pipeline.quality;

import dev.varve.project.Expectation;
import dev.varve.project.TableDefinition;
import dev.varve.shared.receipt.Receipt;
import dev.varve.shared.receipt.TableState;
import dev.varve.shared.text.Words;
import dev.varve.shared.time.Slice;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * Applies {@code max_drop}. It compares with whatever is stored at the time, so it is no part of a recipe, and the law makes an exception for it.
 *
 * @param stored the table before this commit
 * @param warnings gets a word of each drop that is accepted
 */
public record DropCheck(TableDefinition table, TableState stored, Consumer<String> warnings) {
    /**
     * Returns the counts for the report.
     *
     * @param batched the slices that wait for the same commit
     * @param going the stored slices that this commit removes
     * @param accepted whether a drop is known to be real
     * @throws ExpectationFailure if the slice has too few rows
     */
    public Map<Expectation, Long> apply(
            Receipt fresh, List<Receipt> batched, Collection<Slice> going, boolean accepted) {
        Map<Expectation, Long> unmet = new LinkedHashMap<>();
        for (Expectation.MaxDrop expectation : table.rules().maxDrops()) {
            Optional<Receipt> before = before(fresh, batched, going)
                    .filter(other -> expectation.limit().isExceededBy(other.rows() - fresh.rows(), other.rows()));
            // A slice that was stored with no more rows than it has now has been accepted before.
            boolean met = before.isEmpty()
                    || stored.receipt(fresh.slice())
                            .filter(own -> own.rows() <= fresh.rows())
                            .isPresent();
            unmet.put(expectation, met || accepted ? 0L : 1L);
            if (!met) {
                report(expectation, fresh, before.get(), accepted, unmet);
            }
        }
        return unmet;
    }

    private void report(
            Expectation.MaxDrop expectation,
            Receipt fresh,
            Receipt before,
            boolean accepted,
            Map<Expectation, Long> unmet) {
        Slice slice = fresh.slice();
        String drop = "%s, and %s had %s"
                .formatted(
                        Words.count(fresh.rows(), "row"),
                        slice.isWhole() ? "before, it" : before.slice(),
                        Words.count(before.rows(), "row"));
        if (accepted) {
            warnings.accept("%s has %s. This drop is accepted.".formatted(slice.in(table.name()), drop));
        } else if (expectation.action() == Expectation.Action.FAIL) {
            throw new ExpectationFailure(
                    "The expectation %s allows a drop of %s. It has %s. Correct the input, or if the drop is real, accept it with: varve run %s%s --force"
                            .formatted(
                                    Words.quote(expectation.name()),
                                    expectation.limit(),
                                    drop,
                                    table.name(),
                                    slice.isWhole() ? "" : " --slice " + slice),
                    unmet);
        }
    }

    private Optional<Receipt> before(Receipt fresh, List<Receipt> batched, Collection<Slice> going) {
        Slice slice = fresh.slice();
        if (slice.isWhole()) {
            return stored.receipt(slice).filter(last -> !going.contains(slice));
        }
        Optional<Receipt> nearestStored = stored.receipts().headMap(slice, false).descendingMap().values().stream()
                .filter(receipt -> receipt.slice().grain() == slice.grain()
                        && !receipt.isDropped()
                        && !going.contains(receipt.slice()))
                .findFirst();
        // Of two with one date, the batched one comes first, and so wins.
        return Stream.concat(
                        batched.stream().filter(receipt -> receipt.slice().compareTo(slice) < 0),
                        nearestStored.stream())
                .max(Comparator.comparing(Receipt::slice));
    }
}
