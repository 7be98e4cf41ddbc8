package dev.varve.pipeline.plan;

import dev.varve.project.model.BlockedSlices;
import dev.varve.shared.receipt.AppliedSettings;
import dev.varve.shared.receipt.InputStamp;
import dev.varve.shared.receipt.Receipt;
import dev.varve.shared.receipt.TableState;
import dev.varve.shared.text.Words;
import dev.varve.shared.time.Slice;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;

/**
 * What to do to a model.
 *
 * @param builds in date order
 * @param blocked the slices that cannot be built or trusted now
 * @param settings what the table is to remember
 */
public record ModelPlan(
        List<Build> builds,
        List<Slice> drops,
        BlockedSlices blocked,
        HeldChanges held,
        Writing writing,
        AppliedSettings settings,
        Findings findings) {
    public static final String OUT_OF_RANGE = "it is out of the model's range";
    static final String REPLACED = "its kind or grain changed";

    /** What the stored rows are to a plan. */
    public enum StoredRows {
        /** They are compared with the new ones, and what comes out the same stays. */
        COMPARED,
        /** Nothing of them may be relied on, as in an erase. */
        DISTRUSTED,
        /** They are laid out for another kind or grain, and all go. */
        REPLACED
    }

    /** @param allOrNothing why no slice may be committed without all others, if that is so */
    public record Writing(StoredRows storedRows, Optional<String> allOrNothing) {
        static final Writing USUAL = new Writing(StoredRows.COMPARED, Optional.empty());

        static Writing of(ModelState state) {
            if (state.replaced()) {
                return new Writing(
                        StoredRows.REPLACED, Optional.of(REPLACED + ", which needs all of its slices at once"));
            }
            return state.scope().repairs().trustsStoredRows()
                    ? USUAL
                    : new Writing(StoredRows.DISTRUSTED, Optional.empty());
        }
    }

    /** A plan that leaves the table as it is. */
    static ModelPlan idle(TableState own, BlockedSlices blocked, Findings findings) {
        return new ModelPlan(List.of(), List.of(), blocked, HeldChanges.NONE, Writing.USUAL, own.settings(), findings);
    }

    /** Returns this plan, or throws its refusal as the table's failure. */
    public ModelPlan accepted() {
        findings.throwRefusal();
        return this;
    }

    public ModelPlan with(List<Build> others) {
        return new ModelPlan(others, drops, blocked, held, writing, settings, findings);
    }

    public ModelPlan allOrNothing(String why) {
        return new ModelPlan(
                builds,
                drops,
                blocked,
                held,
                new Writing(writing.storedRows, writing.allOrNothing.or(() -> Optional.of(why))),
                settings,
                findings);
    }

    public boolean replaces() {
        return writing.storedRows == StoredRows.REPLACED;
    }

    /** Returns the slices that the plan removes from the table as it is stored. */
    public List<Slice> removedFrom(TableState table) {
        return replaces() ? table.slices() : drops;
    }

    public boolean isIdle() {
        return builds.isEmpty() && drops.isEmpty() && !replaces();
    }

    /** @param origin what the slice will be made from
     * @param continues whether only inputs have changed, so that its stored rows may be built upon
     * @param provisional whether it is built only if the slice before it comes out with other values
     */
    public record Build(Slice slice, Receipt.Computed origin, String reason, boolean continues, boolean provisional) {
        /** Creates a build that only computes a slice, whatever is stored. */
        public Build(Slice slice, Receipt.Computed origin) {
            this(slice, origin, "", false, false);
        }

        Build because(String other) {
            return new Build(slice, origin, other, continues, provisional);
        }

        public Build after(InputStamp previous) {
            return new Build(
                    slice, origin.reading(origin.inputs(), Optional.of(previous)), reason, continues, provisional);
        }
    }

    /** One reason for a history, which is reported as a whole. */
    public static String summary(Collection<String> reasons) {
        return reasons.isEmpty() ? "its range shrank" : Words.list(new LinkedHashSet<>(reasons));
    }
}
