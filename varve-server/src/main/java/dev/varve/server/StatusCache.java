package dev.varve.server;

import dev.varve.Status;
import dev.varve.server.run.RunQueue;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Caches the status of the tables, however many callers ask. After a run or an edit, a caller waits for a new one. For changes from outside,
 * such as a delivery, it is renewed behind the back of a caller that finds it a few seconds old.
 */
public final class StatusCache {
    private static final Duration FRESH = Duration.ofSeconds(2);
    private static final Duration USABLE = Duration.ofSeconds(10);
    private static final int PAUSE_PER_WORK = 5;

    private final LiveProject project;
    private final RunQueue runs;
    private final AtomicBoolean renewing = new AtomicBoolean();
    private volatile Optional<Cached> last = Optional.empty();

    private record Cached(
            Map<String, Status.Table> tables, long runs, LiveProject.Version project, Instant taken, Instant until) {}

    StatusCache(LiveProject project, RunQueue runs) {
        this.project = project;
        this.runs = runs;
    }

    /** Returns the tables by name, each after those that it reads. */
    public Map<String, Status.Table> tables() {
        Instant now = project.now();
        Optional<Cached> usable = last.filter(cached -> isOfNow(cached) && now.isBefore(cached.until.plus(USABLE)));
        if (usable.filter(cached -> now.isAfter(cached.until)).isPresent() && renewing.compareAndSet(false, true)) {
            Thread renewal = new Thread(() -> renew(now), "varve-status");
            renewal.setDaemon(true);
            renewal.start();
        }
        return usable.orElseGet(() -> takenSince(now.minus(FRESH))).tables;
    }

    /** Returns the tables as they are at this very moment, for a caller that acts on them. */
    public Map<String, Status.Table> latest() {
        return takenSince(project.now()).tables;
    }

    public Collection<Status.Table> all() {
        return tables().values();
    }

    private boolean isOfNow(Cached cached) {
        return cached.runs == runs.ended() && cached.project.equals(project.current());
    }

    private void renew(Instant now) {
        try {
            takenSince(now);
        } catch (RuntimeException e) {
            // The next caller then asks for itself, and hears of the error.
            last = Optional.empty();
        } finally {
            renewing.set(false);
        }
    }

    private synchronized Cached takenSince(Instant oldest) {
        return last.filter(cached -> isOfNow(cached) && cached.taken.isAfter(oldest))
                .orElseGet(this::take);
    }

    private Cached take() {
        Instant start = project.now();
        long ended = runs.ended();
        LiveProject.Version version = project.current();
        Map<String, Status.Table> tables = new LinkedHashMap<>();
        version.varve().status().tables().forEach(table -> tables.put(table.table(), table));

        Instant now = project.now();
        Cached taken = new Cached(
                tables,
                ended,
                version,
                start,
                now.plus(FRESH).plus(Duration.between(start, now).multipliedBy(PAUSE_PER_WORK)));
        last = Optional.of(taken);
        return taken;
    }
}
