package dev.varve.pipeline.ingest.typing;

import dev.varve.pipeline.ingest.format.Cell;
import dev.varve.shared.receipt.ColumnNotation;
import dev.varve.shared.schema.ColumnType;
import dev.varve.shared.schema.Scalar;
import dev.varve.shared.schema.SettledType;
import dev.varve.shared.schema.SettledType.DateOrder;
import dev.varve.shared.schema.SettledType.DecimalMark;
import dev.varve.shared.text.Words;
import java.io.Serializable;
import java.time.ZoneId;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Infers the type and the format of the scalar values in one column or field: first from what earlier deliveries settled, and then from this
 * one's values.
 */
final class ScalarInference implements Serializable {
    /** How the type came about, which decides how much it may change and how much it accepts. */
    enum TypeOrigin {
        FRESH,
        SETTLED,
        DECLARED
    }

    /** Excel shows a number of twelve digits or more with an exponent, and saves what it shows. */
    private static final Pattern ROUNDED = Pattern.compile(" *\\d(?:[.,]\\d{1,9})?E\\+(?:1[1-9]|[2-9]\\d) *");

    private final FormatChoice<DecimalMark> mark;
    private final FormatChoice<DateOrder> order;
    private final TypeEvidence evidence;
    private final TrailingZeros zeros;
    private final TimeSpelling spelling;
    private final Locale locale;
    private final Currencies currencies;
    private final OrderEvidence sorting;
    private boolean isKey;
    private boolean ordersRows;
    private boolean hasPercents;
    private @Nullable ColumnNotation decision;
    private ColumnType type;
    private TypeOrigin typeOrigin;
    private Optional<String> format = Optional.empty();
    private @Nullable DateFormat dates;
    private boolean mustBeTime;

    ScalarInference(SettledType.Single stored, TrailingZeros.Recent recent, ZoneId zone, Optional<Locale> locale) {
        this.spelling = new TimeSpelling(zone, locale);
        this.locale = locale.orElse(Locale.ENGLISH);
        this.currencies = new Currencies(stored.currency());
        this.sorting = new OrderEvidence(stored.sortsAs());
        this.zeros = new TrailingZeros(recent);
        this.type = stored.type();
        this.typeOrigin = type == Scalar.UNKNOWN ? TypeOrigin.FRESH : TypeOrigin.SETTLED;
        this.mark = new FormatChoice<>(DecimalMark.class, stored.marks());
        this.order = new FormatChoice<>(DateOrder.class, stored.orders());
        this.evidence = new TypeEvidence(mark, order, zeros, spelling);
    }

    static boolean isNumber(ColumnType type) {
        return type instanceof ColumnType.Decimal
                || type == Scalar.LONG
                || type == Scalar.DOUBLE
                || type == Scalar.INTEGER
                || type == Scalar.SHORT
                || type == Scalar.BYTE
                || type == Scalar.FLOAT;
    }

    void declare(ColumnType declared) {
        type = declared;
        typeOrigin = declared == Scalar.UNKNOWN ? TypeOrigin.FRESH : TypeOrigin.DECLARED;
        if (declared.isTime()) {
            spelling.cutAtMicroseconds();
        }
    }

    void useAsKey() {
        isKey = true;
    }

    void useAsOrder() {
        ordersRows = true;
        spelling.cutAtMicroseconds();
    }

    void declareFormat(String pattern) {
        format = Optional.of(pattern);
        if (type != Scalar.BINARY) {
            dates = new DateFormat(pattern, locale);
            requireTime();
        }
    }

    /** Makes the column a date or a timestamp. Any other value is then a bad row, and does not turn the column into text. */
    void requireTime() {
        mustBeTime = true;
        spelling.cutAtMicroseconds();
        if (!type.isTime()) {
            declare(Scalar.UNKNOWN);
        }
    }

    void observe(Cell cell) {
        if (isRounded(cell)) {
            return;
        }
        if (sorting().isPresent() || (ordersRows && type == Scalar.UNKNOWN)) {
            sorting.observe(Cell.textOf(cell));
        }
        if (dates != null && !(cell instanceof Cell.Typed typed && typed.type().isTime())) {
            evidence.observe(dates.parse(Words.trim(Cell.textOf(cell)), spelling));
        } else if (cell instanceof Cell.Text text && takesUnits()) {
            Amount amount = Amount.of(Words.trim(text.text()));
            amount.currency().ifPresent(currencies::observe);
            hasPercents |= amount.isPercent();
            evidence.observe(new Cell.Text(amount.number(), text.origin()), type);
        } else if (type != Scalar.STRING) {
            evidence.observe(cell, mustBeTime ? Scalar.DATE : type);
        }
    }

    /** Returns whether an amount may come with a currency, or in percent. */
    boolean takesUnits() {
        return typeOrigin == TypeOrigin.DECLARED && isNumber(type);
    }

    /** Returns whether the column is a key of whole numbers, which a spreadsheet may have rounded. Long ones are text. */
    boolean holdsIds() {
        return isKey
                && type != Scalar.DOUBLE
                && type != Scalar.FLOAT
                && !(type == Scalar.STRING && typeOrigin == TypeOrigin.DECLARED);
    }

    boolean isRounded(Cell cell) {
        return holdsIds()
                && cell instanceof Cell.Text text
                && text.text().contains("E+")
                && ROUNDED.matcher(text.text()).matches();
    }

    /** Returns how its values must be written, if it is text that orders rows. */
    Optional<OrderEvidence> sorting() {
        return ordersRows && type == Scalar.STRING && typeOrigin != TypeOrigin.DECLARED
                ? Optional.of(sorting)
                : Optional.empty();
    }

    Optional<String> currency() {
        return currencies.only().filter(any -> takesUnits());
    }

    boolean hasPercents() {
        return hasPercents;
    }

    /** Returns the unit that one count since 1970 seems to have, if that is not the column's. */
    Optional<String> otherUnit(ParsedTime time) {
        return dates == null ? Optional.empty() : dates.likelierUnitOfOne(time.local());
    }

    TimeSpelling spelling() {
        return spelling;
    }

    boolean hasOnlyLocalTimes() {
        return type == Scalar.TIMESTAMP && evidence.hasOnlyLocalTimes();
    }

    void absorb(ScalarInference other) {
        evidence.absorb(other.evidence);
        currencies.absorb(other.currencies);
        hasPercents |= other.hasPercents;
        sorting.absorb(other.sorting);
    }

    /** Returns whether a later value that fits could still change the decision, as a fraction beside {@code 1e3} would. */
    boolean mayChange() {
        return (typeOrigin == TypeOrigin.FRESH && type == Scalar.STRING && !evidence.isSurelyText())
                || trailingZeros().filter(TrailingZeros::needsAllValues).isPresent();
    }

    Optional<DecimalMark> shownMark() {
        return mark.shown().filter(notation -> isNumber(type) || evidence.areNumerals());
    }

    void decide(ColumnPath path, TableHints hints) {
        if (type == Scalar.UNKNOWN) {
            type = infer(path, hints);
        } else if (isNumber(type)) {
            DecimalMark notation = chooseMark(path, hints);
            // Inside a struct, the engine would cast a double to a decimal with digits that it never had.
            Supplier<Optional<Digits>> stored =
                    () -> type == Scalar.DOUBLE && path.steps().size() > 1
                            ? Optional.empty()
                            : hints.stored().digits(path.steps());
            type = typeOrigin == TypeOrigin.DECLARED
                    ? type
                    : evidence.numbers(notation).widen(type, stored);
        } else if (type.isTime()) {
            chooseOrder(path, hints);
            type = typeOrigin != TypeOrigin.DECLARED && evidence.hasTimes() ? Scalar.TIMESTAMP : type;
        }
        currencies.decide(path);
        sorting().ifPresent(sorted -> sorted.decide(path));
        checkUnit(path);
        checkOrder(path);
        Optional.ofNullable(decision).filter(found -> type != Scalar.STRING).ifPresent(hints.notations());
        trailingZeros()
                .flatMap(TrailingZeros::twins)
                .ifPresent(twins -> hints.warnings()
                        .accept(
                                "has %s in %s, which become one number. If they are codes, declare columns: {%s: {type: string}}. If they are not, declare it as double."
                                        .formatted(twins, path, path.column())));
    }

    private void checkUnit(ColumnPath path) {
        Optional.ofNullable(dates)
                .flatMap(counts -> counts.likelierUnit(evidence.latest()))
                .ifPresent(unit -> {
                    throw new AmbiguousFormat(
                            path.column(),
                            Optional.of(unit),
                            "the format %s puts every value of %s into January 1970. They are more likely %s."
                                    .formatted(format.orElseThrow(), path, unit));
                });
    }

    /** A program pads all fractions or none, so 1.10 beside 1.9 is more likely a version, and the later one. */
    private void checkOrder(ColumnPath path) {
        if (ordersRows
                && trailingZeros().filter(TrailingZeros::areUnevenlyPadded).isPresent()) {
            throw new AmbiguousFormat(
                    path.column(),
                    Optional.empty(),
                    ("order_by names %s, whose values may be versions, where 1.10 follows 1.9, or fractions, where it comes before."
                                    + " If they are fractions, declare columns: {%s: {type: double}}. If not, have the two parts delivered as two columns, and order by both.")
                            .formatted(path, path.column()));
        }
    }

    private ColumnType infer(ColumnPath path, TableHints hints) {
        if (mustBeTime ? evidence.hasMoments() : !evidence.isEmpty() && evidence.areMoments()) {
            chooseOrder(path, hints);
            return evidence.hasTimes() ? Scalar.TIMESTAMP : Scalar.DATE;
        }
        if (mustBeTime || evidence.isEmpty()) {
            return evidence.hasBlanks() && !mustBeTime ? Scalar.STRING : Scalar.UNKNOWN;
        }
        if (evidence.areNumerals()) {
            DecimalMark notation = chooseMark(path, hints);
            return evidence.numbers(notation)
                    .type()
                    .filter(number -> evidence.areNumbers(notation))
                    .orElse(Scalar.STRING);
        }
        return evidence.areBooleans() ? Scalar.BOOLEAN : evidence.areBinary() ? Scalar.BINARY : Scalar.STRING;
    }

    private DecimalMark chooseMark(ColumnPath path, TableHints hints) {
        decision = new NotationDecision(path, hints)
                .ofNumbers(mark, currency().isPresent())
                .orElse(null);
        return mark.chosen().orElse(DecimalMark.POINT);
    }

    private void chooseOrder(ColumnPath path, TableHints hints) {
        decision = new NotationDecision(path, hints)
                .ofDates(order, evidence.shortYears())
                .orElse(null);
    }

    /** Returns the search for codes that would become one number, where that applies. */
    Optional<TrailingZeros> trailingZeros() {
        boolean applies = typeOrigin != TypeOrigin.DECLARED
                && type == Scalar.DOUBLE
                && mark.chosen().equals(Optional.of(DecimalMark.POINT));
        return applies ? Optional.of(zeros) : Optional.empty();
    }

    ColumnType type() {
        return type;
    }

    TypeOrigin typeOrigin() {
        return typeOrigin;
    }

    boolean mustBeTime() {
        return mustBeTime;
    }

    Optional<String> format() {
        return format;
    }

    FormatChoice<DecimalMark> mark() {
        return mark;
    }

    FormatChoice<DateOrder> order() {
        return order;
    }

    @Nullable
    ParsedTime parsed(String given) {
        if (dates != null) {
            return dates.parse(given, spelling);
        }
        String text = spelling.of(given);
        // Eight digits are a number, unless the column is known to hold dates.
        String spelled = (typeOrigin == TypeOrigin.DECLARED || mustBeTime)
                        && text.length() == "20200625".length()
                        && text.matches("\\d+")
                ? text.replaceFirst("(....)(..)", "$1-$2-")
                : text;
        return ParsedTime.hasOrder(spelled)
                ? order.read(notation -> ParsedTime.parse(spelled, notation))
                : ParsedTime.parse(spelled, DateOrder.DAY_FIRST);
    }

    SettledType settled(boolean withReadings) {
        return new SettledType.Single(
                type,
                isNumber(type) ? mark.remembered(withReadings) : Set.of(),
                type.isTime() ? order.remembered(withReadings) : Set.of(),
                sorting().map(OrderEvidence::spellings).orElse(List.of()),
                currency());
    }
}
