package dev.varve.quality;

import dev.varve.error.Failure;
import dev.varve.project.Expectation;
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
