package dev.varve.project.model;

import dev.varve.project.Model;
import dev.varve.project.TableRules;
import dev.varve.shared.receipt.InputStamp;
import dev.varve.shared.receipt.Receipt;
import dev.varve.shared.receipt.TableState;
import dev.varve.shared.text.Digest;
import dev.varve.shared.time.Slice;
import dev.varve.shared.time.Window;
import java.time.ZoneId;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;

/**
 * How a model reads its own slice before. It is kept apart from the inputs, since it has no say in the model's range, cannot be pinned, and changes
 * while the model is built.
 *
 * @param input the model's table, with the declared columns, which are all that the query sees of it
 */
public record PreviousSlice(Input input, ZoneId zone) {
    static Input asInput(Model model) {
        return new Input(
                model.name(),
                Input.Semantics.FULL,
                TableRules.NONE,
                Optional.empty(),
                false,
                model.options().types());
    }

    /**
     * Returns what a slice reads. The types of the columns are part of the recipe, so the digest need not hold them.
     *
     * @param before nothing for the first slice
     * @param version one of the table that has both slices
     */
    public InputStamp stamp(Slice slice, Optional<Receipt> before, long version) {
        NavigableMap<Slice, Receipt> receipts = new TreeMap<>();
        before.ifPresent(receipt -> receipts.put(receipt.slice(), receipt));
        Window window = Window.asOf(slice.start(zone));
        String content = new InputTimeline(
                        input, TableState.absent(input.table()).withReceipts(receipts), zone)
                .read(window)
                .digest();
        return new InputStamp(
                input.table(),
                version,
                window,
                InputStamp.digest(content, Digest.of("")),
                before.map(Receipt::slice),
                before.map(receipt -> receipt.committedAt(version).version()).orElse(-1L),
                Optional.empty(),
                Optional.empty());
    }

    /** Returns whether a stored slice was built from these values of the slice before. */
    public boolean follows(Receipt stored, Optional<Receipt> before) {
        return stored.previous()
                .map(InputStamp::digest)
                .equals(Optional.of(stamp(stored.slice(), before, 0).digest()));
    }
}
