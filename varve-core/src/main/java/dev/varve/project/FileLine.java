package dev.varve.project;

import dev.varve.shared.error.UserError;

/** A line of one of the project's files. */
public record FileLine(String file, int line) {
    public UserError error(String problem) {
        return new UserError(this + ": " + problem);
    }

    public FileLine atLine(int other) {
        return new FileLine(file, other);
    }

    @Override
    public String toString() {
        return file + ", line " + line;
    }
}
