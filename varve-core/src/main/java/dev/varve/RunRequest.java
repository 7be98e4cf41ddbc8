package dev.varve;

import dev.varve.pipeline.plan.PlanScope;
import dev.varve.pipeline.run.RunSpec;
import dev.varve.project.Selectors;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.time.BusinessCalendar;
import java.time.LocalDate;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** What {@link Varve#run} or {@link Varve#plan} is asked to do. It is immutable; each method gives a new request. */
public final class RunRequest {
    private final RunSpec spec;

    private RunRequest(RunSpec spec) {
        this.spec = spec;
    }

    /** Every source and model. */
    public static RunRequest all() {
        return select(List.of());
    }

    public static RunRequest select(String... selectors) {
        return select(List.of(selectors));
    }

    /** @param selectors such as {@code silver.staff}, {@code silver.*}, {@code +silver.staff} , {@code silver.staff+}, {@code tag:finance} or {@code owner:data}; none for all */
    public static RunRequest select(List<String> selectors) {
        return new RunRequest(RunSpec.EVERYTHING.selecting(selectors));
    }

    /** Leaves out what these selectors name. */
    public RunRequest exclude(String... selectors) {
        return new RunRequest(spec.selecting(
                Stream.concat(spec.selectors().stream(), Stream.of(selectors).map(Selectors::excluding))
                        .toList()));
    }

    /** Limits models to one slice. */
    public RunRequest slice(String slice) {
        return from(slice).to(slice);
    }

    public RunRequest from(String slice) {
        return checked(() -> spec.between(Optional.of(BusinessCalendar.USUAL.parse(slice)), spec.to()));
    }

    /** Limits models to this slice, or takes them as far as it. */
    public RunRequest to(String slice) {
        return checked(() -> spec.between(spec.from(), Optional.of(BusinessCalendar.USUAL.parse(slice))));
    }

    /** The date of undated files, and the last on which an interval model gets new slices. By default, today in the project's zone. */
    public RunRequest date(LocalDate date) {
        return new RunRequest(spec.on(date));
    }

    /** Rebuilds or reloads what is selected, stale or not. */
    public RunRequest force() {
        return new RunRequest(spec.with(PlanScope.Mode.FORCE));
    }

    /** Lets the run drop or replace slices that no run could bring back. Without this, a table that would lose any fails. */
    public RunRequest allowLoss() {
        return new RunRequest(spec.consenting(PlanScope.Consent.ALLOW_LOSS));
    }

    /** Lets a source's edit go ahead although it would have given other values to rows whose files are gone. Those stay as they are stored. */
    public RunRequest keepStored() {
        return new RunRequest(spec.consenting(PlanScope.Consent.KEEP_STORED));
    }

    /** Sets how many slices to work on at a time. By default, one for each processor. */
    public RunRequest jobs(int jobs) {
        return checked(() -> spec.atATime(jobs));
    }

    /** @param pin {@code SLICE} or {@code SLICE@VERSION}; {@code @VERSION} for an input without slices */
    public RunRequest pin(String input, String pin) {
        return checked(() -> spec.pinning(TableName.parse(input), RunSpec.Pin.parse(pin)));
    }

    /** Lifts the pins of the selected slices. */
    public RunRequest unpin() {
        return new RunRequest(spec.unpinning());
    }

    private static RunRequest checked(Supplier<RunSpec> spec) {
        return new RunRequest(VarveException.translating(spec));
    }

    RunRequest again() {
        return new RunRequest(spec.again());
    }

    RunSpec spec() {
        return spec;
    }
}
