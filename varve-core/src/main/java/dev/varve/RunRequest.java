package dev.varve;

import dev.varve.plan.Scope;
import dev.varve.run.Order;
import dev.varve.value.Slice;
import dev.varve.value.TableName;
import java.time.LocalDate;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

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
        return new RunRequest(Order.EVERYTHING.selecting(selectors));
    }

    /** Limits models to one slice. */
    public RunRequest slice(String slice) {
        return from(slice).to(slice);
    }

    public RunRequest from(String slice) {
        return checked(() -> order.between(Optional.of(Slice.parse(slice)), order.to()));
    }

    /** Limits models to this slice, or takes them as far as it. */
    public RunRequest to(String slice) {
        return checked(() -> order.between(order.from(), Optional.of(Slice.parse(slice))));
    }

    /** The date of undated files, and the last on which an interval model gets new slices. By default, today in the project's zone. */
    public RunRequest date(LocalDate date) {
        return new RunRequest(order.on(date));
    }

    /** Rebuilds or reloads what is selected, stale or not. */
    public RunRequest force() {
        return new RunRequest(order.with(Scope.Effort.FORCE));
    }

    /** Lets the run drop or replace slices that no run could bring back. Without this, a table that would lose any fails. */
    public RunRequest allowLoss() {
        return new RunRequest(order.allowingLoss());
    }

    /** How many slices to work on at a time. By default, one for each processor. */
    public RunRequest jobs(int jobs) {
        return checked(() -> order.atATime(jobs));
    }

    /** @param pin {@code SLICE} or {@code SLICE@VERSION}; {@code @VERSION} for an input without slices */
    public RunRequest pin(String input, String pin) {
        return checked(() -> order.pinning(TableName.parse(input), Order.Pin.parse(pin)));
    }

    /** Lifts the pins of the selected slices. */
    public RunRequest unpin() {
        return new RunRequest(order.unpinning());
    }

    private static RunRequest checked(Supplier<Order> order) {
        return new RunRequest(VarveException.translating(order));
    }

    RunRequest again() {
        return new RunRequest(order.again());
    }

    Order order() {
        return order;
    }
}
