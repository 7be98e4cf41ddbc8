package dev.varve.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedWriter;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.OutputStreamWriter;
import java.io.PrintWriter;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/**
 * Where a command writes. It is always in UTF-8, as JSON and CSV must be.
 *
 * @param interactive whether a person is watching, who can be shown colours and a progress bar
 */
record Terminal(PrintWriter out, PrintWriter err, boolean interactive) {
    private static final int INTERRUPTED = 130;
    private static final AtomicReference<@Nullable Runnable> ON_INTERRUPT = new AtomicReference<>();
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
    private static Terminal ofProcess() {
        return new Terminal(
                writer(FileDescriptor.out), writer(FileDescriptor.err), Boolean.getBoolean("varve.terminal"));
    }

    /** Returns whether a person types what standard input has. The launcher says so. */
    static boolean hasKeyboard() {
        return Boolean.getBoolean("varve.keyboard");
    }

    private static PrintWriter writer(FileDescriptor stream) {
        return new PrintWriter(new BufferedWriter(new OutputStreamWriter(new FileOutputStream(stream), UTF_8)));
    }

    /** Runs a command as the whole process. Ctrl-C ends it at once, which a lake bears like any crash, unless it has asked to be told. */
    static void runProcess(ToIntFunction<Terminal> command) {
        Terminal terminal = ofProcess();
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            if (EXIT_CODE.isDone()) {
                return;
            }
            Runnable askToStop = ON_INTERRUPT.get();
            if (askToStop == null) {
                terminal.err
                        .append(terminal.interactive ? ProgressLine.ERASE : "")
                        .append("Stopped. Every table is whole, and the same command goes on from here.\n")
                        .flush();
                Runtime.getRuntime().halt(INTERRUPTED);
            } else {
                askToStop.run();
                Runtime.getRuntime().halt(EXIT_CODE.join());
            }
        }));
        int code = Main.FAILED;
        try {
            code = command.applyAsInt(terminal);
        } finally {
            EXIT_CODE.complete(code);
        }
        System.exit(code);
    }

    /** On Ctrl-C, asks the command to stop, and ends the process with its exit code once it has. */
    static void onInterrupt(Runnable askToStop) {
        ON_INTERRUPT.set(askToStop);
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
