package dev.varve.plan;

import dev.varve.error.Failure;
import dev.varve.model.Blocker;
import dev.varve.receipt.AppliedSettings;
import dev.varve.receipt.InputStamp;
import dev.varve.receipt.Receipt;
import dev.varve.receipt.TableState;
import dev.varve.text.Words;
import dev.varve.time.Slice;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;

/**
 * What to do to a model.
 *
 * @param builds in date order
 * @param blocked the slices that cannot be built or trusted now
 * @param frozen the stale slices that {@code freeze_after} leaves as they are, each with why it is stale
 * @param replaces whether the stored table is laid out for another kind or grain, so that all of it goes
 * @param compares whether what comes out the same may stay. An erase relies on nothing that is stored
 * @param settings what the table is to remember
 */
public record ModelPlan(
        List<Build> builds,
        List<Slice> drops,
        NavigableMap<Slice, Blocker> blocked,
        NavigableMap<Slice, String> frozen,
        boolean replaces,
        boolean compares,
        AppliedSettings settings,
        Optional<String> refusal,
        List<String> warnings) {
    public static final String OUT_OF_RANGE = "it is out of the model's range";
    static final String REPLACED = "its kind or grain changed";

    /** Returns this plan, or throws its refusal as the table's failure. */
    public ModelPlan accepted() {
        if (refusal.isPresent()) {
            throw new Failure(refusal.get());
        }
        return this;
    }

    public ModelPlan with(List<Build> others) {
        return new ModelPlan(others, drops, blocked, frozen, replaces, compares, settings, refusal, warnings);
    }

    public boolean isIdle() {
        return builds.isEmpty() && drops.isEmpty() && !replaces;
    }

    /** A plan that leaves the table as it is. */
    static ModelPlan idle(
            TableState own, NavigableMap<Slice, Blocker> blocked, Optional<String> refusal, List<String> warnings) {
        return new ModelPlan(
                List.of(), List.of(), blocked, new TreeMap<>(), false, false, own.settings(), refusal, warnings);
    }

    /**
     * @param origin what the slice will be made from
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

    /** One reason for an scd2, which is reported as a whole. */
    public static String summary(Collection<String> reasons) {
        return reasons.isEmpty() ? "its range shrank" : Words.list(new LinkedHashSet<>(reasons));
    }
}
