package dev.varve.project;

import dev.varve.value.Mistake;

/** A line of one of the project's files. */
public record Place(String file, int line) {
    public Mistake mistake(String problem) {
        return new Mistake(this + ": " + problem);
    }

    public Place atLine(int other) {
        return new Place(file, other);
    }

    @Override
    public String toString() {
        return file + ", line " + line;
    }
}
