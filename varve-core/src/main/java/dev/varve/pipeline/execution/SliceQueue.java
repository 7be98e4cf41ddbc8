package dev.varve.pipeline.execution;

import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Works on a table's slices side by side, and hands them back in order.
 *
 * @param <S> a step of the plan
 * @param <T> a step that has been started
 */
public final class SliceQueue<S, T> {
    private record Started<S, T>(S step, T task) {}

    private final RunContext run;
    private final Deque<S> waiting;
    private final Deque<Started<S, T>> running = new ArrayDeque<>();

    public SliceQueue(RunContext run, Collection<S> steps) {
        this.run = run;
        this.waiting = new ArrayDeque<>(steps);
    }

    /**
     * Starts more steps, and returns the oldest that has not been returned yet. It returns null when all are done, or when the run is
     * stopping.
     *
     * @param sideBySide whether more than one may be under way. Twice as many as there are threads then are, so that a slow one idles none
     */
    public @Nullable T next(boolean sideBySide, Function<S, T> start) {
        while (!waiting.isEmpty()
                && !run.listener().wantsToStop()
                && running.size() < (sideBySide ? 2 * run.jobs() : 1)) {
            S step = waiting.remove();
            running.add(new Started<>(step, start.apply(step)));
        }
        return running.isEmpty() ? null : running.remove().task;
    }

    /** Returns whether a step that starts now comes right after those that have been handed back. */
    public boolean isIdle() {
        return running.isEmpty();
    }

    /** The steps that have not been started. */
    public Stream<S> waiting() {
        return waiting.stream();
    }

    /** The steps that have not been handed back. */
    public Stream<S> toCome() {
        return Stream.concat(running.stream().map(Started::step), waiting.stream());
    }
}
