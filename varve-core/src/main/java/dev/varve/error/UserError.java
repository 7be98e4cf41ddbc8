package dev.varve.error;

/** The project or the request is wrong. It is thrown before anything is written. */
public final class UserError extends RuntimeException {
    public UserError(String message) {
        super(message);
    }

    public UserError(String message, Throwable cause) {
        super(message, cause);
    }
}
