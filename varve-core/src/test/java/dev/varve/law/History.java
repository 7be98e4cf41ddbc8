package dev.varve.law;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.List;
import java.util.SortedSet;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** A random project, and what happens to it. */
record History(String zone, Season season, SortedSet<String> sources, SortedSet<String> models, List<Step> steps) {
    static final String PERSON = "987654";

    History with(List<Step> others) {
        return new History(zone, season, sources, models, others);
    }

    History without(int step) {
        List<Step> rest = new ArrayList<>(steps);
        rest.remove(step);
        return with(rest);
    }

    /** This history with one more person, who has a copy of the first row of each file. */
    History withPerson() {
        return with(steps.stream()
                .map(step -> step instanceof Step.Deliver file && file.lines().size() > 1
                        ? new Step.Deliver(
                                file.file(),
                                Stream.concat(
                                                file.lines().stream(),
                                                Stream.of(
                                                        file.lines().get(1).replaceFirst(",\\d*,", "," + PERSON + ",")))
                                        .toList())
                        : step)
                .toList());
    }

    /** The shortest part of this history that still fails, found by leaving out one step at a time. */
    History shrunk(Predicate<History> fails) {
        History least = this;
        for (int step = steps.size() - 1; step >= 0; step--) {
            History shorter = least.without(step);
            least = fails.test(shorter) ? shorter : least;
        }
        return least.steps.size() < steps.size() ? least.shrunk(fails) : least;
    }

    @Override
    public String toString() {
        return models + " in " + zone + ", " + season
                + steps.stream().map(step -> "\n  " + step).collect(joining());
    }
}
