package dev.varve;

/** The request or the project is wrong. Nothing was written. */
public final class InvalidRequestException extends VarveException {
    InvalidRequestException(String message, Throwable cause) {
        super(message, cause);
    }
}
