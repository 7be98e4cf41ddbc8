package dev.varve.cli;

/** The command line is wrong in a way that parsing it cannot tell. */
final class UsageError extends RuntimeException {
    UsageError(String message) {
        super(message);
    }
}
