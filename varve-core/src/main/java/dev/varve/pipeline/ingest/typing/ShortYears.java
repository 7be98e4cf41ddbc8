package dev.varve.pipeline.ingest.typing;

import dev.varve.shared.schema.SettledType.DateOrder;
import dev.varve.shared.time.Slice;
import java.io.Serializable;
import java.util.LongSummaryStatistics;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The evidence that a column's dates, such as {@code 24/03/15}, have their year first. Real dates lie close together, and misread ones scatter over decades. */
final class ShortYears implements Serializable {
    private static final Pattern THREE_PAIRS = Pattern.compile("(\\d\\d)([/.])(\\d\\d?)\\2(\\d\\d)(?!\\d).*");
    private static final int MUCH_CLOSER = 4;
    private static final int MONTH = 31;
    private static final int YEAR = 365;

    /** The days since 1970 that each reading gives. */
    private final LongSummaryStatistics yearFirst = new LongSummaryStatistics();

    private final LongSummaryStatistics dayFirst = new LongSummaryStatistics();
    private final LongSummaryStatistics monthFirst = new LongSummaryStatistics();
    private boolean possible = true;
    private String example = "";

    /** @param text one that {@link ParsedTime#hasOrder} */
    void observe(String text, @Nullable ParsedTime withDayFirst, @Nullable ParsedTime withMonthFirst) {
        if (!possible || (withDayFirst == null && withMonthFirst == null)) {
            return;
        }
        Matcher parts = THREE_PAIRS.matcher(text);
        ParsedTime reversed =
                parts.matches() ? ParsedTime.parse(parts.replaceFirst("$4/$3/$1"), DateOrder.DAY_FIRST) : null;
        possible = reversed != null;
        example = example.isEmpty() ? text : example;
        add(yearFirst, reversed);
        add(dayFirst, withDayFirst);
        add(monthFirst, withMonthFirst);
    }

    void absorb(ShortYears other) {
        possible &= other.possible;
        example = example.isEmpty() ? other.example : example;
        yearFirst.combine(other.yearFirst);
        dayFirst.combine(other.dayFirst);
        monthFirst.combine(other.monthFirst);
    }

    private static void add(LongSummaryStatistics days, @Nullable ParsedTime time) {
        if (time != null) {
            days.accept(time.date().toEpochDay());
        }
    }

    /** Returns one of the values, if the year is more likely to be first. */
    Optional<String> ifLikelierFirst(Slice delivery) {
        boolean likelier = possible
                && !example.isEmpty()
                && Stream.of(dayFirst, monthFirst)
                        .filter(days -> days.getCount() == yearFirst.getCount())
                        .allMatch(
                                days -> span(days) > MUCH_CLOSER * span(yearFirst) || isFarOnlyThisWay(days, delivery));
        return likelier ? Optional.of(example) : Optional.empty();
    }

    private static long span(LongSummaryStatistics days) {
        return days.getMax() - days.getMin();
    }

    /** A day's export may hold only that day, which then has nothing but the delivery's date to be close to. */
    private boolean isFarOnlyThisWay(LongSummaryStatistics days, Slice delivery) {
        if (delivery.isWhole() || span(yearFirst) > MONTH) {
            return false;
        }
        long delivered = delivery.first().toLocalDate().toEpochDay();
        return Math.abs(yearFirst.getMax() - delivered) <= MONTH && Math.abs(days.getMax() - delivered) > YEAR;
    }
}
