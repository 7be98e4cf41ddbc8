package dev.varve.ingest.typing;

import dev.varve.error.Failure;

/** A column's numbers or dates can be read in two ways. Another delivery may still show which is right. */
public final class AmbiguousFormat extends Failure {
    private final String column;

    AmbiguousFormat(String column, String message) {
        super(message);
        this.column = column;
    }

    public String column() {
        return column;
    }

    public AmbiguousFormat in(String file) {
        return new AmbiguousFormat(column, file + ": " + getMessage());
    }
}
