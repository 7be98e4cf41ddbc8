package dev.varve.shared.error;

/** A newer Varve has written to the lake. Unlike damage to one table, this stops the whole command. */
public final class NewerFormat extends Failure {
    public NewerFormat(String message) {
        super(message);
    }
}
