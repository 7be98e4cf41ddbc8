package dev.varve.sqlport.types;

import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.StringJoiner;

/** PostgreSQL's interval, whose three parts are never converted into each other. */
public record Interval(int months, int days, long micros) {
    private static final long MICROS_PER_SECOND = 1_000_000;

    /** Returns an expression for an interval's parts, which {@link #of} reads. The lake has no such type. */
    public static String parts(String interval) {
        return "CASE WHEN %s IS NOT NULL THEN [year(%1$s) * 12 + month(%1$s), day(%1$s), hour(%1$s) * 3600000000 + minute(%1$s) * 60000000 + microsecond(%1$s)] END"
                .formatted(interval);
    }

    static Interval of(Object parts) {
        long[] numbers = ((List<?>) parts).stream().mapToLong(Long.class::cast).toArray();
        return new Interval(Math.toIntExact(numbers[0]), Math.toIntExact(numbers[1]), numbers[2]);
    }

    /** Spells it as PostgreSQL does with {@code IntervalStyle} postgres. A part that follows a negative one shows its sign. */
    @Override
    public String toString() {
        StringJoiner text = new StringJoiner(" ");
        boolean afterNegative = false;
        for (Map.Entry<String, Integer> part :
                List.of(Map.entry("year", months / 12), Map.entry("mon", months % 12), Map.entry("day", days))) {
            int count = part.getValue();
            if (count != 0) {
                text.add((afterNegative && count > 0 ? "+" : "") + count + " " + part.getKey()
                        + (count == 1 ? "" : "s"));
                afterNegative = count < 0;
            }
        }
        if (micros != 0 || text.length() == 0) {
            Duration time = Duration.ofSeconds(Math.abs(micros / MICROS_PER_SECOND));
            text.add(String.format(
                            Locale.ROOT,
                            "%s%02d:%02d:%02d.%06d",
                            micros < 0 ? "-" : afterNegative ? "+" : "",
                            time.toHours(),
                            time.toMinutesPart(),
                            time.toSecondsPart(),
                            Math.abs(micros % MICROS_PER_SECOND))
                    .replaceFirst("\\.0+$|(\\.\\d*[1-9])0*$", "$1"));
        }
        return text.toString();
    }
}
