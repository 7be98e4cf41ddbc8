package dev.varve.lake.lock;

import static java.util.stream.Collectors.toSet;

import dev.varve.shared.error.Failure;
import dev.varve.shared.text.Digest;
import dev.varve.shared.text.Json;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;

/**
 * One command's right to write to a lake. It ends with the process, and with it the command's locks. Nobody waits for a table while holding one, so there
 * is no deadlock. Safe for use by several threads.
 */
public final class LakeLock implements AutoCloseable {
    private static final Duration PAUSE_ON_DISK = Duration.ofMillis(10);
    private static final Duration PAUSE_IN_BUCKET = Duration.ofMillis(500);

    private final LockStore store;
    private final Membership member;
    private final Waiting waiting;
    private final Set<String> held = ConcurrentHashMap.newKeySet();
    private final AtomicBoolean hasGivenUp = new AtomicBoolean();
    private volatile OptionalLong arrivalsWhileAlone = OptionalLong.empty();

    /** A lock that is held. */
    public interface Turn extends AutoCloseable {
        @Override
        void close();
    }

    /**
     * The writers beside this one.
     *
     * @param none whether none has been at work since this one began
     * @param processesHere those on this host that have a writer at work, this one included
     */
    public record Others(boolean none, int processesHere, Set<String> ids) {}

    private LakeLock(LockStore store, Writer.Access access, Waiting waiting) {
        this.store = store;
        this.waiting = waiting;
        this.member = new Membership(store, Writer.ofThisProcess(waiting.purpose(), access, store.term()));
    }

    /** @throws WaitEnded if the command does not want to wait any longer */
    public static LakeLock acquire(LockStore store, Writer.Access access, Waiting waiting) {
        LakeLock lock = new LakeLock(store, access, waiting);
        try {
            lock.await(waiting, lock::obstacleToEntry);
            lock.member.admit();
            return lock;
        } catch (RuntimeException e) {
            lock.close();
            throw e;
        }
    }

    private Optional<String> obstacleToEntry() {
        String earlier = "the lake, which an earlier release of Varve is writing to";
        if (!store.announce(id())) {
            return Optional.of(earlier);
        }
        Roster roster = member.join();
        if (roster.earlierRelease().isPresent()) {
            return Optional.of(earlier);
        }
        arrivalsWhileAlone = roster.writers().size() == 1 ? OptionalLong.of(roster.arrivals()) : OptionalLong.empty();
        Optional<Writer> ahead = roster.ahead(member.own());
        if (ahead.isEmpty() && roster.hasDead()) {
            // Until it is off the roster, one that has only been out of touch could come back.
            member.renew();
            return obstacleToEntry();
        }
        return ahead.map(other -> (other.access() == Writer.Access.ALONE
                        ? "the lake, which %s has needed to itself since %s"
                        : "a still lake, to which %s has been writing since %s")
                .formatted(other.describe(), other.since()));
    }

    /** Tries until there is no obstacle. Once one wait has been given up, later ones are given up at once. */
    private void await(Waiting listener, Supplier<Optional<String>> attempt) {
        long start = System.nanoTime();
        String told = "";
        try {
            for (Optional<String> obstacle = attempt.get(); obstacle.isPresent(); obstacle = attempt.get()) {
                if (listener.wantsToStop()) {
                    throw new WaitEnded("Stopped while waiting for " + obstacle.get() + ".");
                }
                if (listener.longestWait()
                        .filter(limit -> hasGivenUp.get()
                                || Duration.ofNanos(System.nanoTime() - start).compareTo(limit) >= 0)
                        .isPresent()) {
                    hasGivenUp.set(true);
                    throw new WaitEnded(
                            "Gave up waiting for " + obstacle.get() + ". Run again later, or give a longer --wait.");
                }
                if (!told.equals(obstacle.get())) {
                    told = obstacle.get();
                    listener.waiting("Waiting for " + told + ".");
                }
                Thread.sleep((store.term().isPresent() ? PAUSE_IN_BUCKET : PAUSE_ON_DISK).toMillis());
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new WaitEnded("Stopped while waiting for " + told + ".");
        } finally {
            if (!told.isEmpty()) {
                listener.resumed();
            }
        }
    }

    public String id() {
        return member.own().id();
    }

    public boolean isShared() {
        return member.own().access() == Writer.Access.SHARED;
    }

    /** Takes a lock that may be held for long, such as a table's. */
    public Turn take(String name) {
        AtomicBoolean waited = new AtomicBoolean();
        try {
            await(waiting, () -> {
                Optional<String> obstacle = obstacleTo(name);
                if (obstacle.isPresent() && waited.compareAndSet(false, true)) {
                    member.noteWait(name, true);
                }
                return obstacle;
            });
        } finally {
            if (waited.get()) {
                member.noteWait(name, false);
            }
        }
        return () -> release(name);
    }

    /** Takes a lock that is only ever held for a moment, and under which no other is taken. */
    public Turn takeBriefly(String name) {
        await(Waiting.SILENTLY, () -> obstacleTo(name));
        return () -> release(name);
    }

    private Optional<String> obstacleTo(String name) {
        if (!held.add(name)) {
            return Optional.of(name + ", which this command holds");
        }
        boolean taken = false;
        try {
            String content = Json.object()
                    .put("writer", id())
                    .put("write", Digest.randomId())
                    .toString();
            for (Optional<String> tag = Optional.empty(); ; ) {
                check();
                taken = store.replace(name, tag, content);
                if (taken) {
                    return Optional.empty();
                }
                Optional<LockStore.Stored> lock = store.read(name);
                Roster roster = Roster.read(store);
                Optional<Writer> holder = lock.map(LakeLock::holderOf)
                        .filter(other -> !other.equals(id()))
                        .flatMap(roster::find);
                if (holder.isPresent()) {
                    return Optional.of("%s, which %s has held since %s"
                            .formatted(
                                    name,
                                    holder.get().describe(),
                                    lock.orElseThrow().written().truncatedTo(ChronoUnit.SECONDS)));
                }
                tag = roster.hasDead() && member.renew() ? Optional.empty() : lock.map(LockStore.Stored::tag);
            }
        } finally {
            if (!taken) {
                held.remove(name);
            }
        }
    }

    private static String holderOf(LockStore.Stored lock) {
        return Roster.parse(lock.content()).path("writer").asText();
    }

    /** A lock whose record cannot be removed is free once this command has ended. */
    private void release(String name) {
        try {
            if (member.holds()) {
                store.delete(name);
            }
        } catch (Failure e) {
            return;
        } finally {
            held.remove(name);
        }
    }

    public boolean holds(String name) {
        return !isShared() || held.contains(name);
    }

    public Others others() {
        Roster roster = Roster.read(store);
        if (!arrivalsWhileAlone.equals(OptionalLong.of(roster.arrivals()))) {
            arrivalsWhileAlone = OptionalLong.empty();
        }
        return new Others(
                !isShared() || arrivalsWhileAlone.isPresent(),
                (int) Math.max(
                        1,
                        roster.writers().stream()
                                .filter(writer ->
                                        writer.host().equals(member.own().host())
                                                && roster.ahead(writer).isEmpty())
                                .map(Writer::process)
                                .distinct()
                                .count()),
                roster.writers().stream().map(Writer::id).collect(toSet()));
    }

    /** Refuses to go on where others have taken this command for dead. */
    public void check() {
        if (!member.holds()) {
            throw new Failure(
                    "This command has lost its lease on the lake to another writer, after %s seconds out of touch, and commits nothing more. Run it again."
                            .formatted(store.term().map(Duration::toSeconds).orElse(0L)));
        }
    }

    @Override
    public void close() {
        try (store) {
            member.close();
        }
    }

    /**
     * What a writer is doing.
     *
     * @param holds the tables, each with the time since which it is held
     * @param waitsFor the tables, each with its holder; or an empty name for the lake
     */
    public record Activity(Writer writer, Map<String, Instant> holds, Map<String, Writer> waitsFor) {}

    /** Returns the lake's writers, in the order in which they came. It takes no lock. */
    public static List<Activity> activities(LockStore store) {
        try (store) {
            Roster roster = Roster.read(store);
            Map<String, LockStore.Stored> locks = new TreeMap<>();
            if (!roster.writers().isEmpty()) {
                store.locks().forEach(name -> store.read(name).ifPresent(lock -> locks.put(name, lock)));
            }
            return roster.writers().stream()
                    .map(writer -> {
                        Activity activity = new Activity(writer, new TreeMap<>(), new TreeMap<>());
                        roster.ahead(writer).ifPresent(other -> activity.waitsFor.put("", other));
                        locks.forEach((name, lock) -> {
                            if (holderOf(lock).equals(writer.id())) {
                                activity.holds.put(name, lock.written());
                            } else if (writer.waitsFor().contains(name)) {
                                roster.find(holderOf(lock)).ifPresent(other -> activity.waitsFor.put(name, other));
                            }
                        });
                        return activity;
                    })
                    .toList();
        }
    }
}
