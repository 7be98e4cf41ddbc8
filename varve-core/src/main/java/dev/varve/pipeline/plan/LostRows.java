package dev.varve.pipeline.plan;

import static java.util.stream.Collectors.joining;

import dev.varve.project.Model;
import dev.varve.project.model.Input;
import dev.varve.project.model.ResolvedModel;
import dev.varve.shared.receipt.Receipt;
import dev.varve.shared.receipt.Spills;
import dev.varve.shared.time.Grain;
import dev.varve.shared.time.Slice;
import dev.varve.shared.time.Window;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Judges the rows that {@code time_column} leaves out of a slice, and that no other slice would hold. They are lost, unless they lie before {@code start} or past the run's date. */
public final class LostRows {
    private LostRows() {}

    /** Returns why the slice fails, if it does. */
    public static Optional<String> of(ResolvedModel resolved, Receipt receipt, LocalDate today) {
        Spills spills = receipt.spills();
        if (spills.equals(Spills.NONE)) {
            return Optional.empty();
        }
        Model model = resolved.model();
        String column = model.options().timeColumn().orElse("time_column");
        if (spills.untimed()) {
            return Optional.of(
                    "%s is null in some of its rows, so no slice would hold them. Give them a time with coalesce, or filter them out."
                            .formatted(column));
        }
        ZoneId zone = resolved.zone();
        Slice own = receipt.slice();
        List<Slice> due = spills.unheld().stream()
                .filter(slice -> model.schedule()
                        .start()
                        .filter(start -> !slice.end(zone).isAfter(start.start(zone)))
                        .isEmpty())
                .filter(slice -> slice.compareTo(own) < 0
                        || slice.start(zone).isBefore(Slice.of(today).end(zone)))
                .toList();
        return due.isEmpty()
                ? Optional.empty()
                : Optional.of(
                        "It gives rows whose %s lies in %s, and that slice does not read what they are made from, so no slice would hold them. %s"
                                .formatted(column, due.get(0), advice(resolved, column, own, due)));
    }

    private static String advice(ResolvedModel resolved, String column, Slice own, List<Slice> due) {
        List<Input> sliced =
                resolved.queriedInputs().stream().filter(Input::isSliced).toList();
        List<Input> timed = sliced.stream()
                .filter(input -> Set.of(Window.Mode.EVENTS, Window.Mode.STORED).contains(resolved.mode(input)))
                .toList();
        if (timed.isEmpty()) {
            return "Read the input by the column that has this time, as in read: {%s: {by: %s}}."
                    .formatted(sliced.get(0).table(), column);
        }
        return timed.stream()
                .map(input -> input.table() + ": " + margins(resolved, input, own, due))
                .collect(joining(", ", "Show it those events with read: {", "}."));
    }

    /** Returns the margins that reach from those slices to this one, and as far as the input is read now. */
    private static String margins(ResolvedModel resolved, Input input, Slice own, List<Slice> due) {
        Window now = resolved.window(input, own);
        long before = Math.max(
                own.until(due.get(due.size() - 1)),
                now.hasStart() ? own.grain().at(now.from(), resolved.zone()).until(own) : 0);
        long after = Math.max(due.get(0).until(own), own.until(own.grain().before(now.until(), resolved.zone())));
        int each = own.grain().unit() == Grain.Unit.QUARTER ? 3 : 1;
        String unit = each > 1 || own.grain() == Grain.MONTH
                ? "mo"
                : own.grain().toString().substring(0, 1);
        return Stream.of(Map.entry("before", before), Map.entry("after", after))
                .filter(margin -> margin.getValue() > 0)
                .map(margin -> margin.getKey() + ": " + margin.getValue() * each + unit)
                .collect(joining(", ", "{", "}"));
    }
}
