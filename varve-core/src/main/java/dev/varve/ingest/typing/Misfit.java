package dev.varve.ingest.typing;

/** A row cannot be loaded. The message says why, and {@link #advice} how to make it fit. */
public final class Misfit extends RuntimeException {
    private final String advice;

    public Misfit(String reason, String advice) {
        super(reason, null, false, false);
        this.advice = advice;
    }

    /** Empty, or ends so that "set on_bad_row: quarantine." can follow. */
    public String advice() {
        return advice;
    }
}
