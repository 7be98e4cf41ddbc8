package dev.varve.pipeline.plan;

import dev.varve.shared.error.Failure;
import java.util.List;
import java.util.Optional;

/**
 * What a planner has to say of a table, besides its steps.
 *
 * @param refusal why the table fails, if it does. The plan then changes nothing
 */
public record Findings(Optional<String> refusal, List<String> warnings) {
    static Findings of(List<String> warnings) {
        return new Findings(Optional.empty(), warnings);
    }

    public boolean isEmpty() {
        return refusal.isEmpty() && warnings.isEmpty();
    }

    void throwRefusal() {
        if (refusal.isPresent()) {
            throw new Failure(refusal.get());
        }
    }
}
