package dev.varve.pipeline.ingest;

import dev.varve.shared.error.Failure;

/** A bad row has failed its delivery. The message advises on a source's settings, and {@link #problem} is the same without that. */
public final class BadRowFailure extends Failure {
    private final String problem;

    BadRowFailure(String problem, String advice) {
        super(problem + " " + advice + "set on_bad_row: quarantine.");
        this.problem = problem;
    }

    public String problem() {
        return problem;
    }
}
