package dev.varve.shared.error;

import static java.util.Objects.requireNonNullElse;

import java.io.EOFException;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.NoSuchFileException;

/** Data, a query or a service failed. The message names the thing, the cause and the next step. */
public class Failure extends RuntimeException {
    public Failure(String message) {
        super(message);
    }

    public Failure(String message, Throwable cause) {
        super(message, cause);
    }

    /** Wraps an I/O error. The action completes the sentence "Cannot …". */
    public static Failure cannot(String action, IOException cause) {
        return new Failure("Cannot " + action + ": " + explain(cause) + ".", cause);
    }

    /** The message of an exception that may have none. */
    public static String messageOf(Throwable problem) {
        return requireNonNullElse(problem.getMessage(), problem.getClass().getSimpleName());
    }

    private static String explain(IOException cause) {
        if (cause instanceof NoSuchFileException missing) {
            return missing.getFile() + " does not exist";
        }
        if (cause instanceof AccessDeniedException denied) {
            return "no permission for " + denied.getFile();
        }
        if (cause instanceof FileAlreadyExistsException taken) {
            return taken.getFile() + " is in the way";
        }
        return cause instanceof EOFException ? "it ends too early" : messageOf(cause);
    }

    /** Turns any exception from the work on one table into that table's failure. */
    public static Failure of(Throwable cause) {
        if (cause instanceof Failure failure) {
            return failure;
        }
        return cause instanceof UserError
                ? new Failure(messageOf(cause), cause)
                : new Failure(
                        "Varve met an error of its own: " + cause + ". The table is whole. Please report it.", cause);
    }
}
