package dev.varve.server.view;

import static java.util.stream.Collectors.joining;

import dev.varve.shared.time.Slice;
import java.text.DecimalFormat;
import java.text.DecimalFormatSymbols;
import java.util.Collections;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;

/**
 * One figure for each slice, as paths of bars in a box of one unit for each slice and a height of 100.
 *
 * @param top the figure at the upper edge, as text, and {@code bottom} that at the lower
 * @param bars those of the slices that have stayed as they were first written
 * @param restated those of the others
 * @param missing a mark below the box for each slice whose figure is missing or in doubt
 * @param zero the height of that line, from the top
 */
public record SliceChart(
        Slice first,
        Slice last,
        long width,
        String top,
        String bottom,
        String bars,
        String restated,
        String missing,
        double zero) {
    private static final int FEWEST_PLACES = 30;
    private static final int MOST_APART = 200;

    /** A mark is at least this share of the width, so that one among thousands still shows. */
    private static final double THINNEST_MARK = 0.003;

    /** @param figures one that is not finite gets no bar */
    public static Optional<SliceChart> of(
            NavigableMap<Slice, Double> figures, Predicate<Slice> isRestated, List<Slice> missing) {
        if (figures.isEmpty()) {
            return Optional.empty();
        }
        Slice first = figures.firstKey();
        Slice last = Collections.max(
                Stream.concat(Stream.of(figures.lastKey()), missing.stream()).toList());
        long places = first.until(last) + 1;
        DoubleSummaryStatistics range = DoubleStream.concat(
                        DoubleStream.of(0), figures.values().stream().mapToDouble(value -> value))
                .filter(Double::isFinite)
                .summaryStatistics();
        double span = range.getMax() > range.getMin() ? range.getMax() - range.getMin() : 1;
        double zero = 100 * (range.getMin() + span) / span;
        double usual = places > MOST_APART ? 1 : 0.8;
        double mark = Math.max(usual, places * THINNEST_MARK);
        Map<Boolean, String> byRestated = figures.entrySet().stream()
                .filter(figure -> Double.isFinite(figure.getValue()))
                .collect(Collectors.partitioningBy(
                        figure -> isRestated.test(figure.getKey()),
                        Collectors.mapping(
                                figure -> bar(
                                        first.until(figure.getKey()),
                                        zero,
                                        100 * figure.getValue() / span,
                                        isRestated.test(figure.getKey()) ? mark : usual),
                                joining())));
        return Optional.of(new SliceChart(
                first,
                last,
                Math.max(places, FEWEST_PLACES),
                text(range.getMax()),
                text(range.getMin()),
                byRestated.getOrDefault(false, ""),
                byRestated.getOrDefault(true, ""),
                missing.stream()
                        .map(slice -> bar(first.until(slice), 110, 7, mark))
                        .collect(joining()),
                tenths(zero)));
    }

    private static String bar(long place, double base, double height, double width) {
        return "M" + place + " " + tenths(base) + "v" + tenths(-height) + "h" + tenths(width) + "V" + tenths(base)
                + "z";
    }

    private static double tenths(double value) {
        return Math.round(10 * value) / 10.0;
    }

    private static String text(double figure) {
        return new DecimalFormat(
                        Math.abs(figure) < 1 ? "0.######" : "#,##0.##", DecimalFormatSymbols.getInstance(Locale.ROOT))
                .format(figure);
    }

    public boolean fills() {
        return first.until(last) + 1 >= width;
    }
}
