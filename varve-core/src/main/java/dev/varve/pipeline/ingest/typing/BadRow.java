package dev.varve.pipeline.ingest.typing;

/** A row cannot be loaded. The message says why, and {@link #advice} how to make it fit. */
public final class BadRow extends RuntimeException {
    private final String advice;

    public BadRow(String reason, String advice) {
        super(reason, null, false, false);
        this.advice = advice;
    }

    /** Returns a phrase that "set on_bad_row: quarantine." can follow, or an empty one. */
    public String advice() {
        return advice;
    }
}
