package dev.varve.server;

import static java.util.Objects.requireNonNull;

import dev.varve.Progress;
import dev.varve.RunRequest;
import dev.varve.run.RunFiles;
import dev.varve.value.Failure;
import dev.varve.value.Json;
import dev.varve.value.Words;
import io.javalin.http.HttpStatus;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Carries out runs one after the other, on the warm engine, and keeps a record of each in the lake. Safe for use by several threads. */
public final class RunQueue implements AutoCloseable {
    static final int LONGEST = 100;
    private static final int KEPT = 1_000;
    private static final int RUNS_PER_TRIM = 50;
    private static final String STOPPED =
            "The server stopped before this run ended. Every table is whole, and the next run goes on from there.";

    private final LiveProject project;
    private final Consumer<String> log;
    private final BlockingQueue<Ticket> waiting = new LinkedBlockingQueue<>();
    private final Map<String, Ticket> open = new ConcurrentHashMap<>();
    private final Map<RunRecord.State, AtomicLong> ended =
            Map.of(RunRecord.State.SUCCEEDED, new AtomicLong(), RunRecord.State.FAILED, new AtomicLong());
    private final Thread worker = new Thread(this::work, "varve-runs");
    private volatile boolean stopping;

    /** A run that has not ended. */
    public final class Ticket implements Progress {
        private final RunRequest request;
        private final CompletableFuture<RunRecord> end = new CompletableFuture<>();
        private final AtomicInteger planned = new AtomicInteger();
        private final AtomicInteger done = new AtomicInteger();
        private volatile String doing = "";
        private volatile RunRecord record;

        private Ticket(RunRequest request, RunRecord record) {
            this.request = request;
            this.record = record;
        }

        public RunRecord record() {
            return record.with(
                    "progress",
                    Json.object()
                            .put("done", done.get())
                            .put("planned", planned.get())
                            .put("doing", doing));
        }

        CompletableFuture<RunRecord> end() {
            return end.copy();
        }

        @Override
        public void waiting() {
            doing = "waiting for another writer";
        }

        @Override
        public void planned(String table, int slices) {
            planned.addAndGet(slices);
            doing = slices > 0 ? table : doing;
        }

        @Override
        public void finished(String table, @Nullable String slice) {
            done.incrementAndGet();
            doing = slice == null ? table : table + " " + slice;
        }

        @Override
        public boolean wantsToStop() {
            return stopping;
        }
    }

    RunQueue(LiveProject project, Consumer<String> log) {
        this.project = project;
        this.log = log;
    }

    void start() {
        worker.start();
    }

    private RunFiles files() {
        return new RunFiles(project.workspace().storage());
    }

    /** Once this returns, the run is on record. */
    public synchronized Ticket submit(RunBody body, Optional<String> job) {
        RunRequest request = body.request(project.current().project());
        if (waiting.size() >= LONGEST || stopping) {
            throw stopping
                    ? new Refusal(HttpStatus.SERVICE_UNAVAILABLE, "The server is stopping.")
                    : new Refusal(
                            HttpStatus.TOO_MANY_REQUESTS,
                            "There are " + LONGEST + " runs in the queue already. Try again later.");
        }
        Ticket ticket = new Ticket(request, RunRecord.queued(body, job, Instant.now()));
        open.put(ticket.record.id(), ticket);
        try {
            files().write(ticket.record.json());
        } catch (Failure e) {
            open.remove(ticket.record.id());
            throw e;
        }
        waiting.add(ticket);
        return ticket;
    }

    /** A record that is neither over nor in this queue is of a server that has died. */
    public Optional<RunRecord> find(String id) {
        return Optional.ofNullable(open.get(id))
                .map(Ticket::record)
                .or(() -> files().read(id)
                        .map(RunRecord::new)
                        .map(record -> record.isOver()
                                ? record
                                : new RunRecord(record.failed(STOPPED).json().without("finished"))));
    }

    /** Newest first. */
    public List<RunRecord> latest(int count) {
        return files().ids().stream()
                .sorted(Comparator.reverseOrder())
                .limit(count)
                .flatMap(id -> find(id).stream())
                .toList();
    }

    int open() {
        return open.size();
    }

    long ended(RunRecord.State state) {
        return requireNonNull(ended.get(state)).get();
    }

    long ended() {
        return ended.values().stream().mapToLong(AtomicLong::get).sum();
    }

    private void work() {
        try {
            while (!stopping || !waiting.isEmpty()) {
                Optional.ofNullable(waiting.poll(100, TimeUnit.MILLISECONDS)).ifPresent(this::carryOut);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private void carryOut(Ticket ticket) {
        ticket.record = ticket.record.running();
        RunRecord result = outcome(ticket);
        ticket.record = result;
        requireNonNull(ended.get(result.state())).incrementAndGet();
        log.accept("run %s %s: %s".formatted(result.id(), Words.of(result.state()), result.summary()));
        try {
            files().write(result.json());
            if (ended() % RUNS_PER_TRIM == 1) {
                files().keepNewest(KEPT);
            }
        } catch (Failure e) {
            log.accept("The run is not on record. " + e.getMessage());
        }
        open.remove(result.id());
        ticket.end.complete(result);
    }

    /** Nothing that a run throws may end the queue. */
    private RunRecord outcome(Ticket ticket) {
        try {
            if (stopping) {
                return ticket.record.failed(STOPPED);
            }
            Optional<String> broken = project.error();
            RunRecord result =
                    ticket.record.finished(project.varve().reportingTo(ticket).run(ticket.request));
            broken.ifPresent(error -> result.json()
                    .withArray("/report/warnings")
                    .add("This run used the project as it was before a broken edit. " + error));
            return stopping ? result.failed(STOPPED) : result;
        } catch (RuntimeException e) {
            return ticket.record.failed(Failure.messageOf(Refusal.of(e, log)));
        } catch (VirtualMachineError | LinkageError e) {
            return ticket.record.failed("The run ended with " + e + ". Every table is whole.");
        }
    }

    /** The run at work commits what it has finished. */
    @Override
    public void close() {
        synchronized (this) {
            stopping = true;
        }
        try {
            worker.join();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
