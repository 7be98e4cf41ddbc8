package dev.varve.server;

import static java.util.Objects.requireNonNull;

import dev.varve.Progress;
import dev.varve.RunRequest;
import dev.varve.VarveException;
import dev.varve.error.Failure;
import dev.varve.text.Json;
import dev.varve.text.Words;
import io.javalin.http.HttpStatus;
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
    private final BlockingQueue<OpenRun> waiting = new LinkedBlockingQueue<>();
    private final Map<String, OpenRun> open = new ConcurrentHashMap<>();
    private final Map<RunRecord.State, AtomicLong> ended =
            Map.of(RunRecord.State.SUCCEEDED, new AtomicLong(), RunRecord.State.FAILED, new AtomicLong());
    private final Thread worker = new Thread(this::work, "varve-runs");
    private volatile boolean stopping;

    /** A run that has not ended. */
    public final class OpenRun implements Progress {
        private final RunRequest request;
        private final CompletableFuture<RunRecord> end = new CompletableFuture<>();
        private final AtomicInteger planned = new AtomicInteger();
        private final AtomicInteger done = new AtomicInteger();
        private volatile String doing = "";
        private volatile RunRecord record;

        private OpenRun(RunRequest request, RunRecord record) {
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

    /** Queues a run. Its record is in the lake by the time this returns. */
    public synchronized OpenRun submit(RunBody body, Optional<String> job) {
        RunRequest request = body.request(project.current().project());
        if (waiting.size() >= LONGEST || stopping) {
            throw stopping
                    ? new HttpError(HttpStatus.SERVICE_UNAVAILABLE, "The server is stopping.")
                    : new HttpError(
                            HttpStatus.TOO_MANY_REQUESTS,
                            "There are " + LONGEST + " runs in the queue already. Try again later.");
        }
        OpenRun run = new OpenRun(request, RunRecord.queued(body, job, project.now()));
        open.put(run.record.id(), run);
        try {
            project.records().write(run.record.json());
        } catch (Failure e) {
            open.remove(run.record.id());
            throw e;
        }
        waiting.add(run);
        return run;
    }

    /** Finds a run. One that has not ended and is not in this queue belongs to a server that died, and is shown as failed. */
    public Optional<RunRecord> find(String id) {
        return Optional.ofNullable(open.get(id))
                .map(OpenRun::record)
                .or(() -> project.records()
                        .read(id)
                        .map(RunRecord::new)
                        .map(record -> record.isOver()
                                ? record
                                : new RunRecord(record.failed(STOPPED, project.now())
                                        .json()
                                        .without("finished"))));
    }

    /** Newest first. */
    public List<RunRecord> latest(int count) {
        return project.records().ids().stream()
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

    private void carryOut(OpenRun run) {
        run.record = run.record.running(project.now());
        RunRecord result = outcome(run);
        run.record = result;
        requireNonNull(ended.get(result.state())).incrementAndGet();
        log.accept("run %s %s: %s".formatted(result.id(), Words.of(result.state()), result.summary()));
        try {
            project.records().write(result.json());
            if (ended() % RUNS_PER_TRIM == 1) {
                project.records().keepNewest(KEPT);
            }
        } catch (Failure | VarveException e) {
            log.accept("The run is not on record. " + e.getMessage());
        }
        open.remove(result.id());
        run.end.complete(result);
    }

    /** Executes a run. Whatever it throws becomes its failure, so that the queue goes on. */
    private RunRecord outcome(OpenRun run) {
        try {
            if (stopping) {
                return run.record.failed(STOPPED, project.now());
            }
            Optional<String> broken = project.error();
            RunRecord result =
                    run.record.finished(project.varve().reportingTo(run).run(run.request), project.now());
            broken.ifPresent(error -> result.json()
                    .withArray("/report/warnings")
                    .add("This run used the project as it was before a broken edit. " + error));
            return stopping ? result.failed(STOPPED, project.now()) : result;
        } catch (RuntimeException e) {
            return run.record.failed(Failure.messageOf(HttpError.of(e, log)), project.now());
        } catch (VirtualMachineError | LinkageError e) {
            return run.record.failed("The run ended with " + e + ". Every table is whole.", project.now());
        }
    }

    /** Stops the queue, after the current run has committed what it has finished. */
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
