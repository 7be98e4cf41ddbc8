package dev.varve.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedWriter;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.OutputStreamWriter;
import java.io.PrintWriter;
import java.util.concurrent.CompletableFuture;

/**
 * Where a command writes. It is always in UTF-8, as JSON and CSV must be.
 *
 * @param interactive whether a person is watching, who can be shown colours and a progress bar
 */
record Terminal(PrintWriter out, PrintWriter err, boolean interactive) {
    private static final CompletableFuture<Integer> EXIT_CODE = new CompletableFuture<>();

    enum Colour {
        BOLD("1"),
        FAINT("2"),
        RED("31"),
        GREEN("32"),
        YELLOW("33");

        private final String code;

        Colour(String code) {
            this.code = code;
        }
    }

    /** The launcher says whether both streams are a terminal, which Java cannot tell. */
    static Terminal ofProcess() {
        return new Terminal(
                writer(FileDescriptor.out), writer(FileDescriptor.err), Boolean.getBoolean("varve.terminal"));
    }

    private static PrintWriter writer(FileDescriptor stream) {
        return new PrintWriter(new BufferedWriter(new OutputStreamWriter(new FileOutputStream(stream), UTF_8)));
    }

    static void exit(int code) {
        EXIT_CODE.complete(code);
        System.exit(code);
    }

    /** On Ctrl-C, asks the command to stop, and ends the process with its exit code once it has. */
    static void onInterrupt(Runnable askToStop) {
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            askToStop.run();
            Runtime.getRuntime().halt(EXIT_CODE.join());
        }));
    }

    String paint(Colour colour, String text) {
        return interactive && System.getenv("NO_COLOR") == null && !text.isEmpty()
                ? "\u001b[" + colour.code + "m" + text + "\u001b[0m"
                : text;
    }

    /** A file's or a value's control characters must not steer the terminal. */
    static String plain(String text) {
        return text.replace("\n", "\\n")
                .replace("\r", "\\r")
                .replace("\t", "\\t")
                .replaceAll("\\p{Cc}", "\uFFFD");
    }

    void error(String message) {
        note(paint(Colour.RED, "error: ") + plain(message));
    }

    void warn(String message) {
        note(paint(Colour.YELLOW, "warning: ") + plain(message));
    }

    void note(String line) {
        out.flush();
        err.println(line);
        err.flush();
    }
}
