package dev.varve.command.why;

import static java.util.Objects.requireNonNull;

import dev.varve.command.query.QueryWatch;
import dev.varve.lake.engine.EngineSession;
import dev.varve.lake.storage.Scratch;
import dev.varve.lake.workspace.Engines;
import dev.varve.pipeline.execution.ProgressListener;
import dev.varve.pipeline.quality.QualityChecks;
import dev.varve.shared.error.Failure;
import dev.varve.shared.sql.SqlDialect;
import dev.varve.shared.time.Slice;
import java.time.ZoneId;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;

/** Computes slices under one set of causes after another, in a scratch folder. A slice is computed again only when one of its own causes is added. */
final class Replay {
    /** @param applied those of the computation's own causes that have happened */
    private record Key(Computation computation, BitSet applied) {
        static Key of(Computation computation, BitSet applied) {
            return new Key(computation, Differences.common(applied, computation.causes()));
        }
    }

    private final Engines engines;
    private final Scratch scratch;
    private final ProgressListener listener;
    private final Map<Key, QualityChecks.CheckedRows> results = new ConcurrentHashMap<>();

    Replay(Engines engines, Scratch scratch, ProgressListener listener) {
        this.engines = engines;
        this.scratch = scratch;
        this.listener = listener;
    }

    /** Computes what the parts need, and then lets some work read them. */
    <T> T over(List<Part> parts, BitSet applied, Function<MixedRows, T> work) {
        for (List<Computation> level : missing(parts, applied).values()) {
            level.forEach(computation -> listener.planned(computation.table(), 1));
            // A failure waits for its neighbours, since nothing may still write when the scratch folder goes.
            List<Failure> failures = level.parallelStream()
                    .flatMap(computation -> compute(computation, applied).stream())
                    .toList();
            if (!failures.isEmpty()) {
                throw failures.get(0);
            }
        }
        return inSession(SqlDialect.DUCKDB, engines.project().zone(), applied, work);
    }

    /** Returns the computations by their depth, so that those of one level can run side by side. */
    private NavigableMap<Integer, List<Computation>> missing(List<Part> parts, BitSet applied) {
        NavigableMap<Integer, List<Computation>> levels = new TreeMap<>();
        Set<Computation> seen = new HashSet<>();
        Deque<Part> open = new ArrayDeque<>(parts);
        while (!open.isEmpty()) {
            if (open.pop() instanceof Part.Computed part
                    && seen.add(part.from())
                    && !results.containsKey(Key.of(part.from(), applied))) {
                levels.computeIfAbsent(part.from().depth(), any -> new ArrayList<>())
                        .add(part.from());
                open.addAll(part.from().reads(applied));
            }
        }
        return levels;
    }

    private Optional<Failure> compute(Computation computation, BitSet applied) {
        try {
            results.put(
                    Key.of(computation, applied),
                    inSession(
                            computation.dialect(applied),
                            computation.zone(applied),
                            applied,
                            rows -> computation.compute(applied, rows)));
            return Optional.empty();
        } catch (Failure e) {
            return Optional.of(new Failure(computation.table() + ": " + Failure.messageOf(e), e));
        } finally {
            listener.finished(computation.table(), Slice.WHOLE);
        }
    }

    private <T> T inSession(SqlDialect dialect, ZoneId zone, BitSet applied, Function<MixedRows, T> work) {
        requireGoingOn();
        try (EngineSession session = engines.session(dialect, zone);
                QueryWatch watch = new QueryWatch(session, Optional.of(listener::wantsToStop), problem -> problem)) {
            return watch.over(() -> work.apply(new MixedRows(
                    engines.context(session, scratch),
                    computation -> requireNonNull(results.get(Key.of(computation, applied))))));
        }
    }

    void requireGoingOn() {
        if (listener.wantsToStop()) {
            throw new Failure("The explanation was stopped before it was complete. Nothing has been changed.");
        }
    }

    /** Removes the results that no later step can use, since causes are only ever added. */
    void keepOnly(BitSet applied) {
        results.entrySet().removeIf(entry -> {
            boolean isPast = !entry.getKey().equals(Key.of(entry.getKey().computation, applied));
            if (isPast) {
                entry.getValue().rows().discard();
            }
            return isPast;
        });
    }
}
