package dev.varve.value;

/** The project or the request is wrong. It is thrown before anything is written. */
public final class Mistake extends RuntimeException {
    public Mistake(String message) {
        super(message);
    }

    public Mistake(String message, Throwable cause) {
        super(message, cause);
    }
}
