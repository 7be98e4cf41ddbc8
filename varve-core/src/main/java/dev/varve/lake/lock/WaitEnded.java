package dev.varve.lake.lock;

import dev.varve.shared.error.Failure;

/** A command has given up waiting for another, or was asked to stop meanwhile. It has changed nothing of what it waited for. */
public final class WaitEnded extends Failure {
    WaitEnded(String message) {
        super(message);
    }
}
