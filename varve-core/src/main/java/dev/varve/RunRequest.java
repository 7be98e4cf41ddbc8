package dev.varve;

import dev.varve.plan.Scope;
import dev.varve.run.Order;
import dev.varve.value.Mistake;
import dev.varve.value.Slice;
import dev.varve.value.TableName;
import java.time.LocalDate;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** What {@link Varve#run} or {@link Varve#plan} is asked to do. It is immutable; each method gives a new request. */
public final class RunRequest {
    private final Order order;

    private RunRequest(Order order) {
        this.order = order;
    }

    /** Every source and model. */
    public static RunRequest all() {
        return select(List.of());
    }

    public static RunRequest select(String... selectors) {
        return select(List.of(selectors));
    }

    /** @param selectors such as {@code silver.staff}, {@code silver.*}, {@code +silver.staff} or {@code silver.staff+}; none for all */
    public static RunRequest select(List<String> selectors) {
        return new RunRequest(new Order(
                List.copyOf(selectors),
                Optional.empty(),
                Optional.empty(),
                Optional.empty(),
                Scope.Effort.STALE,
                Runtime.getRuntime().availableProcessors(),
                Map.of(),
                false));
    }

    /** Limits models to one slice. */
    public RunRequest slice(String slice) {
        return from(slice).to(slice);
    }

    public RunRequest from(String slice) {
        return range(Optional.of(parse(slice)), order.to());
    }

    /** Limits models to this slice, or takes them as far as it. */
    public RunRequest to(String slice) {
        return range(order.from(), Optional.of(parse(slice)));
    }

    /** The date of undated files, and the last on which an interval model gets new slices. By default, today in the project's zone. */
    public RunRequest date(LocalDate date) {
        return new RunRequest(new Order(
                order.selectors(),
                order.from(),
                order.to(),
                Optional.of(date),
                order.effort(),
                order.jobs(),
                order.pins(),
                order.unpin()));
    }

    /** Rebuilds or reloads what is selected, stale or not. */
    public RunRequest force() {
        return effort(Scope.Effort.FORCE, order.jobs());
    }

    /** How many slices to work on at a time. By default, one for each processor. */
    public RunRequest jobs(int jobs) {
        return VarveException.translating(() -> {
            if (jobs < 1) {
                throw new Mistake("The number of jobs must be at least 1.");
            }
            return effort(order.effort(), jobs);
        });
    }

    /** @param pin {@code SLICE} or {@code SLICE@VERSION}; {@code @VERSION} for an input without slices */
    public RunRequest pin(String input, String pin) {
        Map<TableName, Order.Pin> pins = new HashMap<>(order.pins());
        return VarveException.translating(() -> {
            pins.put(TableName.parse(input), Order.Pin.parse(pin));
            return new RunRequest(new Order(
                    order.selectors(),
                    order.from(),
                    order.to(),
                    order.date(),
                    order.effort(),
                    order.jobs(),
                    Map.copyOf(pins),
                    order.unpin()));
        });
    }

    /** Lifts the pins of the selected slices. */
    public RunRequest unpin() {
        return new RunRequest(new Order(
                order.selectors(),
                order.from(),
                order.to(),
                order.date(),
                order.effort(),
                order.jobs(),
                order.pins(),
                true));
    }

    private RunRequest range(Optional<Slice> from, Optional<Slice> to) {
        return new RunRequest(new Order(
                order.selectors(), from, to, order.date(), order.effort(), order.jobs(), order.pins(), order.unpin()));
    }

    private RunRequest effort(Scope.Effort effort, int jobs) {
        return new RunRequest(new Order(
                order.selectors(), order.from(), order.to(), order.date(), effort, jobs, order.pins(), order.unpin()));
    }

    private static Slice parse(String slice) {
        return VarveException.translating(() -> Slice.parse(slice));
    }

    /** The same selection, without what should happen only once. */
    RunRequest again() {
        return new RunRequest(new Order(
                order.selectors(),
                order.from(),
                order.to(),
                order.date(),
                Scope.Effort.WATCH,
                order.jobs(),
                Map.of(),
                false));
    }

    Order order() {
        return order;
    }
}
