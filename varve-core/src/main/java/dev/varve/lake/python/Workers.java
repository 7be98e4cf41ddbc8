package dev.varve.lake.python;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.varve.project.FileLine;
import dev.varve.project.LocatedFailure;
import dev.varve.project.PythonCode;
import dev.varve.project.PythonSettings;
import dev.varve.shared.error.Failure;
import dev.varve.shared.text.Json;
import dev.varve.shared.text.Secrets;
import java.time.ZoneId;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The Python processes of one {@code Varve}. A worker serves one model, slice after slice, and is stopped once it has been idle for a moment. */
public final class Workers implements AutoCloseable {
    private static final Executor LATER = CompletableFuture.delayedExecutor(3, TimeUnit.SECONDS);
    private static final int MOST_IDLE = Runtime.getRuntime().availableProcessors();
    private static final int CALLERS_NAMED = 3;

    private final Map<String, String> environment;
    private final Consumer<String> log;
    private final Deque<Idle> idle = new ConcurrentLinkedDeque<>();
    private @Nullable Secrets secrets;

    /** @param since tells one rest of a worker from its next */
    private record Idle(List<?> purpose, Worker worker, long since) {}

    /** @param log takes what the code prints */
    public Workers(Map<String, String> environment, Consumer<String> log) {
        this.environment = environment;

        this.log = line -> log.accept(known().scrub(line));
    }

    private synchronized Secrets known() {
        if (secrets == null) {
            secrets = Secrets.ofEnvironment(environment);
        }
        return secrets;
    }

    public Python of(PythonSettings settings) {
        return new Python() {
            @Override
            public Call open(String purpose, ZoneId zone) {
                return new Turn(settings, List.of(settings.command(), settings.root(), purpose, zone), zone);
            }

            @Override
            public PythonSettings settings() {
                return settings;
            }

            @Override
            public Secrets secrets() {
                return known();
            }
        };
    }

    private final class Turn implements Python.Call {
        private final PythonSettings settings;
        private final List<?> purpose;
        private final Worker worker;

        Turn(PythonSettings settings, List<?> purpose, ZoneId zone) {
            this.settings = settings;
            this.purpose = purpose;
            this.worker = List.copyOf(idle).stream()
                    .filter(resting -> resting.purpose.equals(purpose) && resting.worker.isAlive())
                    .filter(idle::remove)
                    .map(Idle::worker)
                    .findFirst()
                    .orElseGet(() -> new Worker(settings, environment, zone, log));
        }

        @Override
        public JsonNode ask(String task, PythonCode code, ObjectNode request, String label, BooleanSupplier aborted) {
            request.put("task", task)
                    .put("root", settings.root().toString())
                    .put("file", code.file())
                    .set("code", Json.object(code.files()));
            JsonNode answer;
            try {
                answer = worker.ask(request, label, settings.timeout(), aborted);
            } catch (Failure e) {
                throw new Failure(code.file() + ": " + known().scrub(Failure.messageOf(e)));
            }
            if (!answer.has("error")) {
                return answer;
            }
            List<FileLine> places = Json.list(
                    answer.path("places"),
                    place -> new FileLine(place.path(0).asText(), place.path(1).asInt()));
            String callers = places.stream()
                    .skip(1)
                    .limit(CALLERS_NAMED)
                    .map(place -> ", from " + place)
                    .collect(joining());
            throw new LocatedFailure(
                    places.isEmpty() ? new FileLine(code.file(), entryLine(code)) : places.get(0),
                    known().scrub(answer.path("error").asText())
                            + (callers.isEmpty() ? "" : " (called" + callers.substring(1) + ")"));
        }

        @Override
        public void close() {
            if (worker.isAlive()) {
                Idle resting = new Idle(purpose, worker, System.nanoTime());
                idle.add(resting);
                LATER.execute(() -> stop(resting));
                idle.stream().limit(Math.max(0, idle.size() - MOST_IDLE)).forEach(Workers.this::stop);
            }
        }
    }

    /** Returns the line of the function that Varve calls, to which a mistake in its result belongs. */
    private static int entryLine(PythonCode code) {
        List<String> lines = code.text().lines().toList();
        return IntStream.range(0, lines.size())
                        .filter(line -> lines.get(line).matches("def +(model|fetch)\\b.*"))
                        .findFirst()
                        .orElse(0)
                + 1;
    }

    private void stop(Idle resting) {
        if (idle.remove(resting)) {
            resting.worker.close();
        }
    }

    /** Stops the idle workers. Any later slice gets a fresh one. */
    @Override
    public void close() {
        idle.forEach(this::stop);
    }
}
