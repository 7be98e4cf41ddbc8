package dev.varve.server;

import dev.varve.Status;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** Caches the status of the tables for a few seconds, however many callers ask. A run or an edit refreshes it. */
public final class StatusCache {
    private static final Duration FRESH = Duration.ofSeconds(2);
    private static final int PAUSE_PER_WORK = 5;

    private final LiveProject project;
    private final RunQueue runs;
    private Optional<Cached> last = Optional.empty();

    private record Cached(List<Status.Table> tables, long runs, LiveProject.Version project, Instant until) {}

    StatusCache(LiveProject project, RunQueue runs) {
        this.project = project;
        this.runs = runs;
    }

    public synchronized List<Status.Table> all() {
        Instant start = project.now();
        long ended = runs.ended();
        LiveProject.Version version = project.current();
        if (last.filter(cached ->
                        cached.runs == ended && cached.project.equals(version) && start.isBefore(cached.until))
                .isEmpty()) {
            List<Status.Table> tables = version.varve().status().tables();
            Instant now = project.now();
            last = Optional.of(new Cached(
                    tables,
                    ended,
                    version,
                    now.plus(FRESH).plus(Duration.between(start, now).multipliedBy(PAUSE_PER_WORK))));
        }
        return last.orElseThrow().tables;
    }

    public Status.Table of(String table) {
        return all().stream()
                .filter(status -> status.table().equals(table))
                .findFirst()
                .orElseThrow(() -> HttpError.notFound(table + " is new. Look again in a moment."));
    }
}
