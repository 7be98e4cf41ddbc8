package dev.varve.lake.lock;

import dev.varve.shared.error.Failure;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

/** One writer's place in the {@link Roster}. Where a place runs out, it is renewed in the background. Safe for use by several threads. */
final class Membership implements AutoCloseable {
    private static final int RENEWALS_PER_TERM = 5;

    private final LockStore store;
    private final Writer own;
    private final List<String> waitsFor = new ArrayList<>();
    private final Optional<ScheduledExecutorService> renewals;
    private Instant renewed = Instant.MIN;
    private boolean isListed;
    private boolean isAdmitted;
    private boolean isLost;

    Membership(LockStore store, Writer own) {
        this.store = store;
        this.own = own;
        this.renewals = own.term().map(this::renewEvery);
    }

    @SuppressWarnings("FutureReturnValueIgnored")
    private ScheduledExecutorService renewEvery(Duration term) {
        ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor(task -> {
            Thread thread = new Thread(task, "varve-lease");
            thread.setDaemon(true);
            return thread;
        });
        long period = term.toMillis() / RENEWALS_PER_TERM;
        timer.scheduleWithFixedDelay(
                () -> quietly(() -> {
                    if (isListed) {
                        renew();
                    }
                }),
                period,
                period,
                TimeUnit.MILLISECONDS);
        return timer;
    }

    /** A failure is ignored, since the place is checked again before the next write. */
    private synchronized void quietly(Runnable change) {
        try {
            change.run();
        } catch (Failure e) {
            return;
        }
    }

    Writer own() {
        return own;
    }

    /** Takes a place unless it has one, and returns the roster. One that has lost its place before it was admitted goes to the end. */
    synchronized Roster join() {
        while (true) {
            Roster roster = Roster.read(store);
            if (roster.earlierRelease().isPresent() || roster.find(own.id()).isPresent()) {
                return roster;
            }
            isListed |= put(roster);
        }
    }

    synchronized void admit() {
        isAdmitted = true;
    }

    private boolean put(Roster roster) {
        Instant start = Instant.now();
        boolean written = roster.put(
                store, own.heardOf(roster.stored().map(LockStore.Stored::now).orElse(start), List.copyOf(waitsFor)));
        renewed = written ? start : renewed;
        return written;
    }

    /** Starts the term again, which also takes the dead off the roster. Returns false if the place is lost. */
    synchronized boolean renew() {
        while (!isLost) {
            Roster roster = Roster.read(store);
            // A place that has run out is still ours for as long as nobody has taken it off.
            if (roster.stored()
                    .filter(record -> record.content().contains(own.id()))
                    .isEmpty()) {
                isLost = isAdmitted;
                return false;
            }
            if (put(roster)) {
                return true;
            }
        }
        return false;
    }

    /** Returns whether the place is still ours. It asks the store only where half of the term has passed. */
    synchronized boolean holds() {
        return !isLost
                && (own.term()
                                .map(term -> Duration.between(renewed, Instant.now())
                                                .abs()
                                                .compareTo(term.dividedBy(2))
                                        <= 0)
                                .orElse(true)
                        || renew());
    }

    synchronized void noteWait(String lock, boolean begins) {
        if (begins ? waitsFor.add(lock) : waitsFor.remove(lock)) {
            quietly(this::renew);
        }
    }

    /** Gives up the place. If that fails, it runs out by itself. */
    @Override
    public synchronized void close() {
        renewals.ifPresent(ExecutorService::shutdown);
        quietly(() -> {
            for (boolean done = !isListed || isLost; !done; ) {
                Roster roster = Roster.read(store);
                done = roster.earlierRelease().isPresent() || roster.remove(store, own);
            }
        });
        isLost = true;
    }
}
