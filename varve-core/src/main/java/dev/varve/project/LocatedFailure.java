package dev.varve.project;

import dev.varve.shared.error.Failure;

/** A failure that a place in the project's files accounts for. */
public final class LocatedFailure extends Failure {
    private final transient FileLine place;
    private final String problem;

    public LocatedFailure(FileLine place, String problem) {
        super(place + ": " + problem);
        this.place = place;
        this.problem = problem;
    }

    public LocatedFailure(FileLine place, String problem, Throwable cause) {
        super(place + ": " + problem, cause);
        this.place = place;
        this.problem = problem;
    }

    public FileLine place() {
        return place;
    }

    /** The message, without the place. */
    public String problem() {
        return problem;
    }
}
