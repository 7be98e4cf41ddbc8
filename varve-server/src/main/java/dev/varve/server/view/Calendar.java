package dev.varve.server.view;

import dev.varve.SliceInfo;
import dev.varve.shared.text.Words;
import dev.varve.shared.time.BusinessCalendar;
import dev.varve.shared.time.Grain;
import dev.varve.shared.time.Slice;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.YearMonth;
import java.time.format.TextStyle;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/**
 * A table's slices in sheets, the newest first: a year of days by week, a month of hours by day, a year of weeks, months or quarters, or a decade of years.
 *
 * @param older whether there are sheets before these
 * @param chosen the slice that was jumped to
 */
public record Calendar(List<Sheet> sheets, int page, boolean older, Optional<Slice> chosen) {
    private static final int CELL = 18;
    private static final int LEFT = 2;
    private static final int TOP = 18;
    private static final int SHEETS = 12;
    private static final int WEEK = 7;
    private static final int HOURS_PER_LABEL = 6;
    private static final int DECADE = 10;

    /** @param sideLabels stay in view while the rest scrolls */
    public record Sheet(
            String title,
            int width,
            int height,
            List<Cell> cells,
            String gaps,
            List<Label> labels,
            List<Label> sideLabels) {}

    public record Cell(Slice slice, State state, String tooltip, int x, int y) {}

    public record Label(String text, int x, int y) {}

    private record Position(int column, int row) {
        int x() {
            return LEFT + column * CELL;
        }

        int y() {
            return TOP + row * CELL;
        }
    }

    /**
     * @param chosen a slice of the table whose page is wanted, in place of the one {@code asked} for
     */
    public static Calendar of(TableView table, Map<Slice, SliceInfo> receipts, int asked, Optional<Slice> chosen) {
        List<Slice> firsts = table.slices().descendingKeySet().stream()
                .filter(slice -> !slice.isWhole())
                .map(Calendar::firstOfSheet)
                .distinct()
                .toList();
        int page = chosen.map(slice -> firsts.indexOf(firstOfSheet(slice)) / SHEETS)
                .orElse(Math.min(asked, Math.max(0, firsts.size() - 1) / SHEETS));
        return new Calendar(
                firsts.stream()
                        .skip((long) page * SHEETS)
                        .limit(SHEETS)
                        .map(first -> sheet(table, receipts, first))
                        .toList(),
                page,
                firsts.size() > (page + 1) * SHEETS,
                chosen);
    }

    /** Reads a day, or an hour in UTC, with or without the minutes that a browser adds. */
    public static LocalDateTime timeOf(String text) {
        return Slice.parse(text.replaceFirst("(T\\d\\d):\\d\\d$", "$1")).first();
    }

    /** Says that the chosen slice is not the one that was asked for, if it is not. */
    public Optional<String> detour(TableView table, String asked) {
        LocalDateTime time = timeOf(asked);
        return chosen.flatMap(slice -> {
            Slice own = table.calendar().own(slice);
            boolean isLater = own.first().isAfter(time);
            return Optional.of("There is no slice for %s. The %s is %s."
                            .formatted(own.grain().at(time), isLater ? "next" : "newest", slice))
                    .filter(any -> isLater || !own.plus(1).first().isAfter(time));
        });
    }

    /** Returns the table's first slice that ends after a time, or else its newest. */
    public static Optional<Slice> nearest(TableView table, LocalDateTime time) {
        List<Slice> slices = table.slices().keySet().stream()
                .filter(slice -> !slice.isWhole())
                .toList();
        return slices.stream()
                .filter(slice -> table.calendar().own(slice).plus(1).first().isAfter(time))
                .findFirst()
                .or(() -> slices.stream().max(Comparator.naturalOrder()));
    }

    private static Slice firstOfSheet(Slice slice) {
        LocalDate day = slice.first().toLocalDate();
        return switch (slice.grain().unit()) {
            case HOUR -> Grain.HOUR.at(day.withDayOfMonth(1).atStartOfDay());
            case WEEK, QUARTER -> slice.plus(1L - BusinessCalendar.numberOf(slice));
            case YEAR -> slice.plus(-(day.getYear() % DECADE));
            case DAY, MONTH, WHOLE -> slice.grain().at(day.withDayOfYear(1).atStartOfDay());
        };
    }

    private static Position position(Slice slice, Slice first) {
        LocalDateTime time = slice.first();
        int days = (int) first.until(slice) + first.first().getDayOfWeek().getValue() - 1;
        return switch (slice.grain().unit()) {
            case HOUR -> new Position(time.getDayOfMonth() - 1, time.getHour());
            case DAY -> new Position(days / WEEK, days % WEEK);
            case WEEK, MONTH, QUARTER, YEAR, WHOLE -> new Position((int) first.until(slice), 0);
        };
    }

    private static Sheet sheet(TableView table, Map<Slice, SliceInfo> receipts, Slice first) {
        List<Cell> cells = new ArrayList<>();
        List<Label> labels = new ArrayList<>();
        List<Label> sideLabels = new ArrayList<>();
        StringBuilder gaps = new StringBuilder();
        int width = 0;
        int height = 0;
        for (Slice slice = first; firstOfSheet(slice).equals(first); slice = slice.plus(1)) {
            Position position = position(slice, first);
            State state = table.slices().get(slice);
            if (state == null) {
                gaps.append('M')
                        .append(position.x())
                        .append(' ')
                        .append(position.y())
                        .append("h15v15h-15z");
            } else {
                cells.add(new Cell(
                        slice,
                        state,
                        slice + days(table.calendar().own(slice)) + ": " + state.label()
                                + Optional.ofNullable(receipts.get(slice))
                                        .map(stored -> ", " + Words.count(stored.rows(), "row"))
                                        .orElse("")
                                + Optional.ofNullable(table.status().rejected().get(slice.toString()))
                                        .map(rows -> ", " + Display.number(rows) + " rejected")
                                        .orElse(""),
                        position.x(),
                        position.y()));
            }
            above(slice).ifPresent(text -> labels.add(new Label(text, position.x(), TOP - 6)));
            beside(slice, position).ifPresent(text -> sideLabels.add(new Label(text, 0, position.y() + 12)));
            width = Math.max(width, position.x() + CELL);
            height = Math.max(height, position.y() + CELL);
        }
        return new Sheet(title(first), width, height, cells, gaps.toString(), labels, sideLabels);
    }

    private static String title(Slice first) {
        return switch (first.grain().unit()) {
            case HOUR -> YearMonth.from(first.first()) + " (UTC)";
            case WEEK -> String.valueOf(BusinessCalendar.yearOf(first));
            case YEAR -> first + "s";
            case DAY, MONTH, QUARTER, WHOLE -> String.valueOf(first.first().getYear());
        };
    }

    /** The name of a week, a quarter or a year does not tell its days, nor that of an hour its zone. */
    private static String days(Slice slice) {
        if (slice.grain() == Grain.HOUR) {
            return " (UTC)";
        }
        return slice.grain().unit().followsCalendar()
                ? " (%s to %s)"
                        .formatted(
                                slice.first().toLocalDate(),
                                slice.plus(1).first().toLocalDate().minusDays(1))
                : "";
    }

    private static Optional<String> above(Slice slice) {
        LocalDateTime time = slice.first();
        if (slice.grain().unit().followsCalendar()) {
            int number = slice.grain().unit() == Grain.Unit.YEAR
                    ? time.getYear() % DECADE
                    : BusinessCalendar.numberOf(slice);
            return Optional.of(String.valueOf(number))
                    .filter(any -> slice.grain().unit() != Grain.Unit.WEEK || number % 2 == 1);
        }
        if (slice.grain() == Grain.HOUR) {
            return time.getHour() == 0 && time.getDayOfMonth() % 2 == 1
                    ? Optional.of(String.valueOf(time.getDayOfMonth()))
                    : Optional.empty();
        }
        String month = time.getMonth().getDisplayName(TextStyle.SHORT, Locale.ENGLISH);
        return time.getDayOfMonth() == 1
                ? Optional.of(slice.grain() == Grain.DAY ? month : month.substring(0, 1))
                : Optional.empty();
    }

    private static Optional<String> beside(Slice slice, Position position) {
        LocalDateTime time = slice.first();
        if (slice.grain() == Grain.HOUR && position.column == 0 && position.row % HOURS_PER_LABEL == 0) {
            return Optional.of(time.toLocalTime().toString());
        }
        if (slice.grain() == Grain.DAY && position.column == 1 && position.row % 2 == 0) {
            return Optional.of(time.getDayOfWeek().getDisplayName(TextStyle.SHORT, Locale.ENGLISH));
        }
        return Optional.empty();
    }
}
