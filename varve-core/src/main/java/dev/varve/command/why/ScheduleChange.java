package dev.varve.command.why;

import dev.varve.project.Model;
import dev.varve.shared.time.Slice;
import java.time.ZoneId;
import java.util.Optional;
import java.util.TreeSet;
import java.util.function.Predicate;

/** An edit of the settings that only decide which slices a model has: {@code start}, {@code sparse} and {@code optional}. No recipe holds them. */
record ScheduleChange(TableChange table, Model then, Model now) {
    static Optional<ScheduleChange> of(TableChange table) {
        PastDefinitions past = table.differences().definitions();
        if (past.of(table.before()).equals(past.of(table.after()))) {
            return Optional.empty();
        }
        return past.modelOf(table.before())
                .flatMap(then -> past.modelOf(table.after()).map(now -> new ScheduleChange(table, then, now)))
                .filter(change -> !settings(change.then).equals(settings(change.now)));
    }

    private static String settings(Model model) {
        return model.schedule().start().map(start -> "start: " + start + "\n").orElse("") + others(model);
    }

    private static String others(Model model) {
        return (model.schedule().sparse() ? "sparse: true\n" : "")
                + (model.reads().optional().isEmpty()
                        ? ""
                        : "optional: " + new TreeSet<>(model.reads().optional()) + "\n");
    }

    /**
     * Returns the edit, if it has brought or taken a slice.
     *
     * @param isExplained whether the inputs or the recipe already say why
     */
    Optional<Cause> of(Slice slice, boolean isExplained) {
        ZoneId zone = table.after().moment().zone();
        Predicate<Model> isTooEarly = model -> model.schedule()
                .start()
                .filter(start -> !slice.end(zone).isAfter(start.start(zone)))
                .isPresent();
        if (isTooEarly.test(then) == isTooEarly.test(now)
                && (isExplained || others(then).equals(others(now)))) {
            return Optional.empty();
        }
        Cause cause = table.differences()
                .cause(Cause.Subject.of(table.name(), ""), Cause.Kind.EDITED, table.name(), table.runOf(slice));
        cause.add(new Cause.Edit("settings", settings(then), settings(now)));
        return Optional.of(cause);
    }
}
