package dev.varve.shared.error;

/** A table does not have the version that was asked for: it never had, or vacuum, an erase or a drop has removed it. */
public final class MissingVersion extends Failure {
    public MissingVersion(String message) {
        super(message);
    }
}
