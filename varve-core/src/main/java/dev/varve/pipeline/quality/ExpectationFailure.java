package dev.varve.pipeline.quality;

import dev.varve.project.Expectation;
import dev.varve.shared.error.Failure;
import java.util.Map;

/** An expectation that fails its slice, with the counts that a report should still show. */
public final class ExpectationFailure extends Failure {
    private final transient Map<Expectation, Long> counts;

    ExpectationFailure(String message, Map<Expectation, Long> counts) {
        super(message);
        this.counts = counts;
    }

    public Map<Expectation, Long> counts() {
        return counts;
    }
}
