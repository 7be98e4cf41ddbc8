package dev.varve.server.view;

import dev.varve.Explanation;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One figure's way from its earlier value to its later one, as bars on an axis of 100 units.
 *
 * @param isCut whether the axis leaves out zero, so that small effects on a large figure can be seen
 */
public record Waterfall(String name, List<Bar> bars, boolean isCut) {
    private static final double AXIS = 100;
    private static final double THINNEST = 0.4;

    /** The share of a cut axis that lies before the lowest level, so that each total has a bar. */
    private static final double LEAD = 0.25;

    /** @param style {@code total}, {@code up}, {@code down} or {@code unexplained} */
    public record Bar(
            String label, String style, String amount, double x, double width, Optional<Explanation.Cause> cause) {}

    private record Axis(double low, double high) {
        double at(double level) {
            return high == low ? 0 : AXIS * (Math.min(high, Math.max(low, level)) - low) / (high - low);
        }

        Bar bar(String label, String style, String amount, double from, double to, Optional<Explanation.Cause> cause) {
            double width = Math.max(THINNEST, Math.abs(at(to) - at(from)));
            return new Bar(label, style, amount, Math.min(AXIS - width, at(Math.min(from, to))), width, cause);
        }
    }

    public static Waterfall of(Explanation answer, Explanation.Figure figure) {
        List<Double> levels = new ArrayList<>(List.of(number(figure.before())));
        figure.causes().forEach(cause -> levels.add(levels.get(levels.size() - 1) + number(cause.effect())));
        double reached = levels.get(levels.size() - 1);
        levels.add(number(figure.after()));
        double low = Collections.min(levels);
        double high = Collections.max(levels);
        double lead = (high - low) * LEAD / (1 - LEAD);
        Axis axis = new Axis(Math.min(low, Math.max(0, low - lead)), Math.max(high, Math.min(0, high + lead)));

        List<Bar> bars = new ArrayList<>();
        bars.add(axis.bar(answer.since(), "total", figure.format(figure.before()), 0, levels.get(0), Optional.empty()));
        for (int at = 0; at < figure.causes().size(); at++) {
            Explanation.Cause cause = figure.causes().get(at);
            bars.add(axis.bar(
                    cause.kind() + " " + cause.name(),
                    cause.effect().signum() > 0 ? "up" : "down",
                    figure.signed(cause.effect()),
                    levels.get(at),
                    levels.get(at + 1),
                    Optional.of(cause)));
        }
        if (figure.unexplained().signum() != 0) {
            bars.add(axis.bar(
                    "unexplained",
                    "unexplained",
                    figure.signed(figure.unexplained()),
                    reached,
                    number(figure.after()),
                    Optional.empty()));
        }
        bars.add(axis.bar(
                answer.until(), "total", figure.format(figure.after()), 0, number(figure.after()), Optional.empty()));
        return new Waterfall(figure.name(), bars, axis.low > 0 || axis.high < 0);
    }

    private static double number(@Nullable BigDecimal amount) {
        return amount == null ? 0 : amount.doubleValue();
    }
}
