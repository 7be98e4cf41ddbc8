package dev.varve.lake.python;

import dev.varve.project.FileLine;
import dev.varve.shared.error.Failure;

/** A failure of Python code, at its file and line. */
public final class PythonFailure extends Failure {
    private static final long serialVersionUID = 1;

    private final transient FileLine place;
    private final String problem;

    PythonFailure(FileLine place, String problem) {
        super(place + ": " + problem);
        this.place = place;
        this.problem = problem;
    }

    public FileLine place() {
        return place;
    }

    public String problem() {
        return problem;
    }
}
