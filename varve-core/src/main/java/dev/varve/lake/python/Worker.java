package dev.varve.lake.python;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.varve.project.PythonSettings;
import dev.varve.shared.error.Failure;
import dev.varve.shared.text.Digest;
import dev.varve.shared.text.Json;
import dev.varve.shared.time.TimeSpan;
import java.io.BufferedReader;
import java.io.IOException;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Deque;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.commons.io.IOUtils;
import org.apache.commons.lang3.StringUtils;

/** A Python process that runs {@code worker.py}. It ends when its input is closed, as it is when this process ends in any way. */
final class Worker implements AutoCloseable {
    private static final String BOOT =
            "import sys; sys.path[:] = filter(None, sys.path); import os; exec(compile(os.environ.pop('VARVE_WORKER'), 'varve', 'exec'))";
    private static final int POLL_MILLISECONDS = 100;
    private static final int LINES_KEPT = 5;
    private static final int SIGNALS = 128;
    private static final int KILLED = SIGNALS + 9;

    private final String mark = "varve" + Digest.randomId();
    private final Process process;
    private final Consumer<String> log;
    private final BlockingQueue<Optional<String>> answers = new LinkedBlockingQueue<>();
    private final Deque<String> lastLines = new ConcurrentLinkedDeque<>();
    private volatile String label = "python";

    Worker(PythonSettings settings, Map<String, String> environment, ZoneId zone, Consumer<String> log) {
        this.log = log;
        ProcessBuilder builder = new ProcessBuilder(
                        Stream.concat(settings.command().stream(), Stream.of("-u", "-c", BOOT))
                                .toList())
                .directory(settings.root().toFile())
                .redirectErrorStream(true);
        try {
            builder.environment().putAll(environment);
            builder.environment()
                    .putAll(Map.of(
                            "VARVE_WORKER",
                            IOUtils.toString(requireNonNull(Worker.class.getResource("worker.py")), UTF_8),
                            "VARVE_MARK",
                            mark,
                            "PYTHONIOENCODING",
                            "utf-8:backslashreplace",
                            // The order of a set, and a time without a zone, must be the same on every machine.
                            "PYTHONHASHSEED",
                            "0",
                            "TZ",
                            zone.getId()));
            this.process = builder.start();
        } catch (IOException e) {
            throw new Failure(
                    "Cannot start %s. Name a Python in varve.yaml, as in python: {command: .venv/bin/python}, or as a list with its arguments. The cause: %s"
                            .formatted(
                                    settings.command().get(0),
                                    Failure.messageOf(requireNonNullElse(e.getCause(), e))
                                            .replaceFirst("^error=\\d+, ", "")),
                    e);
        }
        Thread reader = new Thread(this::read, "varve-python");
        reader.setDaemon(true);
        reader.start();
    }

    private void read() {
        try (BufferedReader lines = process.inputReader(UTF_8)) {
            for (String line = lines.readLine(); line != null; line = lines.readLine()) {
                String printed = StringUtils.substringBefore(line, mark);
                if (!printed.isBlank()) {
                    log.accept(label + ": " + printed);
                    lastLines.add(printed.strip());
                    if (lastLines.size() > LINES_KEPT) {
                        lastLines.poll();
                    }
                }
                if (printed.length() < line.length()) {
                    answers.add(Optional.of(line.substring(printed.length() + mark.length())));
                }
            }
        } catch (IOException e) {
            // The process has ended.
        } finally {
            answers.add(Optional.empty());
        }
    }

    boolean isAlive() {
        return process.isAlive();
    }

    /** After a failure, the process is gone. */
    JsonNode ask(ObjectNode request, String about, TimeSpan timeout, BooleanSupplier aborted) {
        label = about;
        lastLines.clear();
        try {
            process.getOutputStream().write((request + "\n").getBytes(UTF_8));
            process.getOutputStream().flush();
        } catch (IOException e) {
            // The reader tells of its end.
        }
        long deadline = System.nanoTime()
                + TimeUnit.SECONDS.toNanos(
                        timeout.after(Instant.EPOCH, ZoneOffset.UTC).getEpochSecond());
        try {
            while (!aborted.getAsBoolean()) {
                Optional<String> answer = answers.poll(POLL_MILLISECONDS, TimeUnit.MILLISECONDS);
                if (answer != null) {
                    return Json.parse(answer.orElseThrow(this::ended));
                }
                if (!process.isAlive() && answers.isEmpty()) {
                    throw ended();
                }
                if (System.nanoTime() - deadline > 0) {
                    close();
                    throw new Failure(
                            "it has not ended after %s, and was stopped. To give it longer, set python.timeout."
                                    .formatted(timeout));
                }
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        close();
        throw new Failure("it was stopped.");
    }

    private Failure ended() {
        close();
        int status = process.isAlive() ? KILLED : process.exitValue();
        return new Failure("Python %s before it gave a result.%s"
                .formatted(
                        status == KILLED
                                ? "was killed, as happens when memory runs out,"
                                : status > SIGNALS
                                        ? "crashed with the signal " + (status - SIGNALS)
                                        : "ended with the status " + status,
                        lastLines.isEmpty() ? "" : " Its last lines were: " + String.join(" ", lastLines)));
    }

    @Override
    public void close() {
        try {
            process.getOutputStream().close();
        } catch (IOException e) {
            // It has ended already.
        }
        try {
            if (process.waitFor(1, TimeUnit.SECONDS)) {
                return;
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        process.descendants().forEach(ProcessHandle::destroyForcibly);
        process.destroyForcibly();
    }
}
