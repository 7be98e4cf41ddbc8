package dev.varve.pipeline.plan;

import dev.varve.project.model.Blocker;
import java.util.Optional;
import java.util.Set;

/**
 * All that decides the {@link Verdict} on a slice within a model's range.
 *
 * @param staleBecause how its receipt differs from what a build would say now, or that it has none
 * @param blocker the first cause among the failed and awaited slices that it reads
 */
record SliceFacts(Set<Fact> facts, Optional<String> staleBecause, Optional<Blocker> blocker) {
    enum Fact {
        /** {@code keep} has dropped the slice itself, and this run does not bring it back. */
        EXPIRED,
        /** It ends within a closed period. */
        CLOSED,
        /** It is stored, {@code freeze_after} covers it, and this run does not override that. */
        FROZEN,
        /** It is stored, and {@code keep} has since dropped some of what it reads. */
        SOME_INPUT_DROPPED,
        /** {@code keep} has dropped the newest slice that it would read of some table. */
        NEWEST_INPUT_DROPPED,
        /** It reads its own slice before, which this run builds. */
        FOLLOWS_A_BUILD
    }

    boolean has(Fact fact) {
        return facts.contains(fact);
    }
}
