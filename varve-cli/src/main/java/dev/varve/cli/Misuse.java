package dev.varve.cli;

/** The command line is wrong in a way that parsing it cannot tell. */
final class Misuse extends RuntimeException {
    Misuse(String message) {
        super(message);
    }
}
