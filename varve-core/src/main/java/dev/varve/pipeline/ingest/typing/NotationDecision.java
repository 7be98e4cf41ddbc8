package dev.varve.pipeline.ingest.typing;

import dev.varve.shared.receipt.ColumnNotation;
import dev.varve.shared.schema.SettledType.DateOrder;
import dev.varve.shared.schema.SettledType.DecimalMark;
import dev.varve.shared.schema.SettledType.Notation;
import dev.varve.shared.text.Words;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/** Decides how one column's numbers or dates are read, or says which setting must. {@code NeighbourNotations.contradict} follows the same order of neighbours. */
record NotationDecision(ColumnPath path, TableHints hints) {
    /** Returns nothing where the source's settings or the values leave no choice. */
    Optional<ColumnNotation> ofNumbers(FormatChoice<DecimalMark> mark, boolean isMoney) {
        if (hints.given().isPresent()) {
            mark.choose(hints.given().get());
            return Optional.empty();
        }
        Set<DecimalMark> earlier = hints.neighbours().earlier(path.label(), DecimalMark.class);
        Set<DecimalMark> elsewhere = hints.neighbours().earlier(DecimalMark.class);
        Optional<ColumnNotation> decision = mark.best(path.label(), earlier, elsewhere);
        if (decision.isEmpty() && !mark.doubts().isEmpty()) {
            decision = Optional.of(markWithoutEarlier(mark, elsewhere.isEmpty(), isMoney));
        }
        return taken(decision, mark, earlier, notation -> "a decimal " + notation);
    }

    /** Money seldom has three decimals, so €1.200 is no fraction just because commas part the fields. */
    private ColumnNotation markWithoutEarlier(FormatChoice<DecimalMark> mark, boolean isFirst, boolean isMoney) {
        AmbiguousFormat doubt = new AmbiguousFormat(
                path.column(),
                Optional.empty(),
                "%s in %s may be a fraction or a whole number. Set decimal: \",\" or decimal: \".\" to say which mark comes before a fraction."
                        .formatted(Words.quote(mark.doubts().get(0)), path));
        ColumnNotation point = new ColumnNotation(path.label(), DecimalMark.POINT, ColumnNotation.Basis.ASSUMED);
        // Where commas part the fields too, a fraction such as 1661.67 shows what 25,881 beside it is.
        if (isFirst && !hints.pointsMayGroup() && hints.marksBeside().equals(Set.of(DecimalMark.POINT))) {
            return point;
        }
        boolean mayBePoint = isFirst
                && mark.doubts().stream().noneMatch(text -> text.contains(","))
                && !hints.marksBeside().contains(DecimalMark.COMMA);
        if (mayBePoint
                && (!(hints.pointsMayGroup() || isMoney) || hints.marksBeside().contains(DecimalMark.POINT))) {
            return point;
        }
        return borrowedFromNext(DecimalMark.class, isFirst).orElseGet(() -> {
            if (!mayBePoint) {
                throw doubt;
            }
            hints.doubt(doubt, "as a fraction");
            return point;
        });
    }

    Optional<ColumnNotation> ofDates(FormatChoice<DateOrder> order, ShortYears shortYears) {
        Set<DateOrder> earlier = hints.neighbours().earlier(path.label(), DateOrder.class);
        Set<DateOrder> elsewhere = hints.neighbours().earlier(DateOrder.class);
        if (earlier.isEmpty()) {
            shortYears
                    .ifLikelierFirst(hints.date())
                    .ifPresent(example -> hints.doubt(yearFirst(example), "with the year last"));
        }
        boolean dotted = !order.doubts().isEmpty() && order.doubts().stream().allMatch(FormatChoice::isDotted);
        Optional<ColumnNotation> decision = order.best(path.label(), earlier, dotted ? Set.of() : elsewhere);
        if (decision.isEmpty() && !order.doubts().isEmpty()) {
            decision = Optional.of(
                    dotted && earlier.isEmpty()
                            ? new ColumnNotation(path.label(), DateOrder.DAY_FIRST, ColumnNotation.Basis.ASSUMED)
                            : borrowedFromNext(DateOrder.class, elsewhere.isEmpty())
                                    .orElseThrow(
                                            () -> dayOrMonthFirst(order.doubts().get(0))));
        }
        return taken(decision, order, earlier, notation -> "the " + notation.replace('_', ' '));
    }

    private <E extends Notation> Optional<ColumnNotation> borrowedFromNext(Class<E> kind, boolean isFirst) {
        return hints.neighbours()
                .next(path.label(), kind)
                .filter(notation -> isFirst)
                .map(notation -> new ColumnNotation(path.label(), notation, ColumnNotation.Basis.BORROWED));
    }

    private Optional<ColumnNotation> taken(
            Optional<ColumnNotation> decision,
            FormatChoice<?> choice,
            Set<? extends Notation> earlier,
            Function<String, String> phrase) {
        decision.map(ColumnNotation::notation).ifPresent(notation -> {
            choice.choose(notation);
            if (!earlier.isEmpty() && !earlier.contains(notation)) {
                hints.warnings()
                        .accept("writes %s with %s, unlike earlier deliveries."
                                .formatted(path, phrase.apply(Words.of((Enum<?>) notation))));
            }
        });
        return decision.filter(found -> choice.matters());
    }

    private AmbiguousFormat dayOrMonthFirst(String example) {
        return new AmbiguousFormat(
                path.column(),
                Optional.empty(),
                "%s in %s may have the day or the month first. Say which with columns: {%s: {format: \"%s\"}} or \"%s\"."
                        .formatted(
                                Words.quote(example),
                                path,
                                path.column(),
                                yearLast(example, "dd$1MM$1"),
                                yearLast(example, "MM$1dd$1")));
    }

    private AmbiguousFormat yearFirst(String example) {
        String pattern = withClock(example.replaceFirst("^\\d+(\\D)\\d+\\D\\d+", "yy$1MM$1dd"));
        return new AmbiguousFormat(
                path.column(),
                Optional.of(pattern),
                "%s in %s may have the year first, which puts its dates much closer together. Say so with columns: {%s: {format: \"%s\"}}, or else give \"%s\" or \"%s\"."
                        .formatted(
                                Words.quote(example),
                                path,
                                path.column(),
                                pattern,
                                yearLast(example, "dd$1MM$1"),
                                yearLast(example, "MM$1dd$1")));
    }

    private static String yearLast(String example, String dayAndMonth) {
        return withClock(example.replaceFirst("^\\d+(\\D)\\d+\\D\\d{4}", dayAndMonth + "yyyy")
                .replaceFirst("^\\d+(\\D)\\d+\\D\\d\\d", dayAndMonth + "yy"));
    }

    private static String withClock(String pattern) {
        return pattern.replaceFirst("\\d+:\\d+", "HH:mm")
                .replaceFirst(":\\d\\d", ":ss")
                .replaceFirst("(?i)HH(.*)[ap]m", "hh$1a");
    }
}
