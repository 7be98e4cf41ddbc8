package dev.varve.ingest.typing;

import dev.varve.value.Failure;

/** A column can be read in two ways. Another delivery may yet tell which. */
public final class NoClue extends Failure {
    private final String column;

    NoClue(String column, String message) {
        super(message);
        this.column = column;
    }

    public String column() {
        return column;
    }

    public NoClue in(String file) {
        return new NoClue(column, file + ": " + getMessage());
    }
}
