package dev.varve.server.run;

import static java.util.Objects.requireNonNull;

import dev.varve.ProjectInfo;
import dev.varve.PublishReport;
import dev.varve.RunReport;
import dev.varve.RunRequest;
import dev.varve.Varve;
import dev.varve.VarveException;
import dev.varve.server.HttpError;
import dev.varve.server.LiveProject;
import dev.varve.shared.error.Failure;
import dev.varve.shared.text.Words;
import io.javalin.http.HttpStatus;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Carries out runs side by side on the warm engine, where they take turns at each table, and keeps a record of each in the lake. Safe for use by several threads. */
public final class RunQueue implements AutoCloseable {
    public static final int LONGEST = 100;

    private static final int AT_A_TIME = 8;
    private static final int KEPT = 1_000;
    private static final int RUNS_PER_TRIM = 50;

    /** The same request within this time is taken for a double click. */
    private static final Duration ONE_CLICK = Duration.ofSeconds(1);

    private final LiveProject project;
    private final Consumer<String> log;
    private final Queue<OpenRun> waiting = new ConcurrentLinkedQueue<>();
    private final List<OpenRun> running = new CopyOnWriteArrayList<>();
    private final Map<String, OpenRun> open = new ConcurrentHashMap<>();
    private final Map<String, Ending> endings = new ConcurrentHashMap<>();
    private final Map<RunRecord.State, AtomicLong> ended =
            Map.of(RunRecord.State.SUCCEEDED, new AtomicLong(), RunRecord.State.FAILED, new AtomicLong());
    private final ExecutorService workers = Executors.newCachedThreadPool(task -> new Thread(task, "varve-run"));
    private boolean started;
    private Optional<RunRecord> lastClicked = Optional.empty();
    private volatile boolean stopping;

    /** What a filter needs of a run that has ended, so that its record is read only once for that. */
    private record Ending(RunOutcome verdict, Optional<String> job) {}

    /** A run that has not ended. */
    public static final class OpenRun {
        private final RunRequest request;
        private final RunProgress progress;
        private final CompletableFuture<RunRecord> end = new CompletableFuture<>();
        private volatile RunRecord record;

        private OpenRun(RunRequest request, RunProgress progress, RunRecord record) {
            this.request = request;
            this.progress = progress;
            this.record = record;
        }

        public RunRecord record() {
            RunRecord now = record;
            return now.isOver() ? now : now.with("progress", progress.json());
        }

        public CompletableFuture<RunRecord> end() {
            return end.copy();
        }
    }

    public RunQueue(LiveProject project, Consumer<String> log) {
        this.project = project;
        this.log = log;
    }

    public synchronized void start() {
        started = true;
        dispatch();
    }

    /** Starts what can start. A run waits for an earlier one with the same request, since it would only follow that from table to table. */
    private synchronized void dispatch() {
        for (OpenRun run : List.copyOf(waiting)) {
            Optional<OpenRun> twin = running.stream()
                    .filter(other -> other.record.request().equals(run.record.request()))
                    .findFirst();
            if (twin.isPresent() || running.size() >= AT_A_TIME) {
                run.progress.queueBehind(twin.map(other -> "Waiting for the same request, from "
                                + other.record.queuedAt().truncatedTo(ChronoUnit.SECONDS) + ", to end.")
                        .orElse("Waiting for one of " + AT_A_TIME + " runs to end."));
            } else if (started && waiting.remove(run)) {
                running.add(run);
                workers.execute(() -> {
                    try {
                        carryOut(run);
                    } finally {
                        running.remove(run);
                        dispatch();
                    }
                });
            }
        }
        notifyAll();
    }

    /** Queues a run. Its record is in the lake by the time this returns. */
    public OpenRun submit(RunBody body, Optional<String> job) {
        return submit(body, job, 1);
    }

    /** @param attempt which try of the job it is */
    public synchronized OpenRun submit(RunBody body, Optional<String> job, int attempt) {
        ProjectInfo current = project.current().project();
        RunRequest request = body.request(current);
        if (waiting.size() >= LONGEST || stopping) {
            throw stopping
                    ? new HttpError(HttpStatus.SERVICE_UNAVAILABLE, "The server is stopping.")
                    : new HttpError(
                            HttpStatus.TOO_MANY_REQUESTS,
                            "There are " + LONGEST + " runs in the queue already. Try again later.");
        }

        OpenRun run = new OpenRun(
                request,
                new RunProgress(
                        job.map(name -> "the job " + name).orElse("a run of the server"),
                        current.select(body.selectors()),
                        () -> stopping),
                RunRecord.queued(body, job, attempt, project.now()));
        open.put(run.record.id(), run);
        try {
            project.records().write(run.record.json());
        } catch (Failure e) {
            open.remove(run.record.id());
            throw e;
        }
        waiting.add(run);
        dispatch();
        return run;
    }

    /** Queues a run for a button, and returns its id. A second click gets the same run, as does any while that run still waits. */
    public synchronized String submitOnce(RunBody body) {
        Optional<RunRecord> same = Stream.concat(
                        Stream.concat(
                                        waiting.stream(),
                                        running.stream()
                                                .filter(run ->
                                                        run.progress.waitsForLock() && !run.progress.isCancelled()))
                                .map(OpenRun::record),
                        lastClicked
                                .filter(run ->
                                        project.now().isBefore(run.queuedAt().plus(ONE_CLICK)))
                                .stream())
                .filter(run -> run.job().isEmpty() && run.request().equals(body.json()))
                .findFirst();
        lastClicked =
                Optional.of(same.orElseGet(() -> submit(body, Optional.empty()).record()));
        return lastClicked.orElseThrow().id();
    }

    /** Stops a run. One that has yet to write ends at once, and any other when it has committed what it has finished. */
    public RunRecord cancel(String id) {
        OpenRun run = open.get(id);
        if (run == null || run.record.isOver()) {
            RunRecord over = require(id);
            if (over.verdict() != RunOutcome.CANCELLED) {
                throw new HttpError(HttpStatus.CONFLICT, "This run has ended already.");
            }
            return over;
        }

        run.progress.cancel();
        synchronized (run) {
            if (!run.record.isOver() && (waiting.remove(run) || run.progress.hasOnlyWaited())) {
                end(run, run.record.cancelled(project.now()));
            }
        }
        return run.record();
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
                                : new RunRecord(
                                        record.cutOff(project.now()).json().without("finished"))));
    }

    public RunRecord require(String id) {
        return find(id).orElseThrow(() -> HttpError.notFound("There is no such run. The newest 1,000 are kept."));
    }

    /** Newest first. */
    public List<RunRecord> latest(RunFilter filter, int count) {
        List<String> ids = project.records().ids();
        endings.keySet().retainAll(Set.copyOf(ids));

        List<RunRecord> found = new ArrayList<>();
        for (String id : ids.stream()
                .filter(filter::takes)
                .sorted(Comparator.reverseOrder())
                .toList()) {
            Ending known = endings.get(id);
            if (found.size() < count && (known == null || filter.takes(known.verdict, known.job))) {
                find(id).ifPresent(run -> {
                    if (run.isOver()) {
                        endings.put(id, new Ending(run.verdict(), run.job()));
                    }
                    if (filter.takes(run.verdict(), run.job())) {
                        found.add(run);
                    }
                });
            }
        }
        return found;
    }

    public int open() {
        return open.size();
    }

    public long ended(RunRecord.State state) {
        return requireNonNull(ended.get(state)).get();
    }

    public long ended() {
        return ended.values().stream().mapToLong(AtomicLong::get).sum();
    }

    private void carryOut(OpenRun run) {
        run.progress.begin();
        run.record = run.record.running(project.now());
        RunRecord result = run.progress.wantsToStop() ? run.record : outcome(run);
        synchronized (run) {
            if (!run.record.isOver()) {
                end(
                        run,
                        run.progress.isCancelled()
                                ? result.cancelled(project.now())
                                : stopping ? result.cutOff(project.now()) : result);
            }
        }
    }

    private void end(OpenRun run, RunRecord result) {
        requireNonNull(ended.get(result.state())).incrementAndGet();
        run.record = result;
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
            Optional<String> broken = project.error();
            Varve varve = project.varve().reportingTo(run.progress);
            RunReport report = varve.run(run.request);
            RunRecord result = run.record.finished(report, project.now());
            List<String> targets = new RunBody(result.request()).targets();
            if (!targets.isEmpty() && !run.progress.wantsToStop()) {
                result = published(result, () -> varve.publishAfter(run.request, report, targets));
            }
            RunRecord whole = result;
            broken.ifPresent(error -> whole.json()
                    .withArray("/report/warnings")
                    .add("This run used the project as it was before a broken edit. " + error));
            return result;
        } catch (RuntimeException e) {
            return run.record.failed(Failure.messageOf(HttpError.of(e, log)), project.now());
        } catch (VirtualMachineError | LinkageError e) {
            return run.record.failed("The run ended with " + e + ". Every table is whole.", project.now());
        }
    }

    /** Publishes after a run without a failure. If that fails, the record keeps what the run has done. */
    private RunRecord published(RunRecord run, Supplier<PublishReport> publish) {
        if (run.state() == RunRecord.State.FAILED) {
            run.json().withArray("/report/warnings").add("Nothing was published, since the run has failed.");
            return run;
        }
        try {
            return run.published(publish.get(), project.now());
        } catch (VarveException e) {
            return run.failed(
                    "The run has succeeded, but nothing could be published. " + e.getMessage(), project.now());
        }
    }

    /** Stops the queue, after the runs that are under way have committed what they have finished. */
    @Override
    public synchronized void close() {
        stopping = true;
        try {
            while (started && !(running.isEmpty() && waiting.isEmpty())) {
                wait();
            }
            workers.shutdown();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
