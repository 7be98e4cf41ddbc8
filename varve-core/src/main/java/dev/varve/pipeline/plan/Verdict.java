package dev.varve.pipeline.plan;

import dev.varve.project.model.Blocker;
import java.util.Optional;

/** What a run does with one slice of a model. {@link SliceRules} gives each slice one. */
sealed interface Verdict {
    /** Its receipt says what a build would say now. */
    record UpToDate() implements Verdict {}

    /** It is new or stale. */
    record Build(String reason) implements Verdict {}

    /** It reads the slice before, which is about to be built. It is built too if that comes out with other values. */
    record BuildIfPreviousChanges() implements Verdict {}

    /** @param staleBecause why it would be built or dropped if nothing held it */
    record Held(Hold hold, Optional<String> staleBecause) implements Verdict {}

    /** It cannot be built or trusted until something upstream has changed. */
    record Blocked(Blocker blocker) implements Verdict {}

    /** It has left the model's range. */
    record Drop() implements Verdict {}

    /** {@code keep} has dropped it, and it does not come back. */
    record Expired() implements Verdict {}
}
