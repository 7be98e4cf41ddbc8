package dev.varve.cli;

import dev.varve.Varve;
import picocli.CommandLine.Option;

/** The option of the commands that compute slices from their receipts. */
final class StoredCode {
    @Option(
            names = "--run-stored-code",
            description = "Run Python that the lake has stored, and the project no longer has.")
    boolean allowed;

    Varve in(Varve varve) {
        return allowed ? varve.runningStoredCode() : varve;
    }
}
