package dev.varve.ingest.typing;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.varve.ingest.format.Cell;
import dev.varve.ingest.typing.Moment.Order;
import dev.varve.ingest.typing.Numeral.Mark;
import dev.varve.value.ColumnType;
import dev.varve.value.Json;
import dev.varve.value.Scalar;
import dev.varve.value.Words;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The type of the single values at one place, and how they are spelled: first what earlier deliveries settled, then what this one shows. */
final class Leaf {
    /** How the type came about, which decides how much it may change and how much it accepts. */
    enum Standing {
        FRESH,
        SETTLED,
        DECLARED
    }

    private final Choice<Mark> mark;
    private final Choice<Order> order;
    private final Evidence evidence;
    private ColumnType type;
    private Standing standing;
    private Optional<String> format = Optional.empty();
    private @Nullable DateFormat dates;
    private boolean mustBeTime;

    Leaf(JsonNode stored) {
        this.type = Json.optional(stored, "type", ColumnType::parse).orElse(Scalar.UNKNOWN);
        this.standing = type == Scalar.UNKNOWN ? Standing.FRESH : Standing.SETTLED;
        this.mark = new Choice<>(Mark.class, stored.path("decimal"));
        this.order = new Choice<>(Order.class, stored.path("order"));
        this.evidence = new Evidence(mark, order);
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
        standing = declared == Scalar.UNKNOWN ? Standing.FRESH : Standing.DECLARED;
    }

    void declareFormat(String pattern) {
        format = Optional.of(pattern);
        if (type != Scalar.BINARY) {
            dates = new DateFormat(pattern);
            requireTime();
        }
    }

    /** A value that is no date is then a bad row, and does not make the column text. */
    void requireTime() {
        mustBeTime = true;
        if (!type.isTime()) {
            declare(Scalar.UNKNOWN);
        }
    }

    void observe(Cell cell) {
        if (dates != null && !(cell instanceof Cell.Typed typed && typed.type().isTime())) {
            evidence.observe(dates.parse(Words.trim(Cell.textOf(cell))));
        } else if (type != Scalar.STRING) {
            evidence.observe(cell, mustBeTime ? Scalar.DATE : type);
        }
    }

    /** Whether text was chosen for want of a value that may yet come, such as a fraction beside {@code 1e3}. */
    boolean isShaky() {
        return standing == Standing.FRESH && type == Scalar.STRING && !evidence.isSurelyText();
    }

    boolean showsCommas() {
        return mark.shown().equals(Optional.of(Mark.COMMA)) && (isNumber(type) || evidence.areNumerals());
    }

    void decide(Spot spot, Clues clues) {
        if (type == Scalar.UNKNOWN) {
            type = infer(spot, clues);
        } else if (isNumber(type)) {
            Mark way = chooseMark(spot, clues);
            // Inside a struct, the engine would cast a double to a decimal with digits that it never had.
            Supplier<Optional<Digits>> stored =
                    () -> type == Scalar.DOUBLE && spot.steps().size() > 1
                            ? Optional.empty()
                            : clues.stored().digits(spot.steps());
            type = standing == Standing.DECLARED ? type : evidence.numbers(way).widen(type, stored);
        } else if (type.isTime()) {
            chooseOrder(spot, clues);
            type = standing != Standing.DECLARED && evidence.hasTimes() ? Scalar.TIMESTAMP : type;
        }
    }

    private ColumnType infer(Spot spot, Clues clues) {
        if (mustBeTime ? evidence.hasMoments() : !evidence.isEmpty() && evidence.areMoments()) {
            chooseOrder(spot, clues);
            return evidence.hasTimes() ? Scalar.TIMESTAMP : Scalar.DATE;
        }
        if (mustBeTime || evidence.isEmpty()) {
            return evidence.hasBlanks() && !mustBeTime ? Scalar.STRING : Scalar.UNKNOWN;
        }
        if (evidence.areNumerals()) {
            Mark way = chooseMark(spot, clues);
            return evidence.numbers(way)
                    .type()
                    .filter(number -> evidence.areNumbers(way))
                    .orElse(Scalar.STRING);
        }
        return evidence.areBooleans() ? Scalar.BOOLEAN : evidence.areBinary() ? Scalar.BINARY : Scalar.STRING;
    }

    private Mark chooseMark(Spot spot, Clues clues) {
        Optional<Mark> way = clues.given().or(() -> mark.best(clues.marks()));
        List<String> doubts = mark.doubts();
        if (way.isEmpty() && !doubts.isEmpty()) {
            if (doubts.stream().anyMatch(text -> text.contains(","))
                    || clues.commasBeside()
                    || !mark.remembered().isEmpty()) {
                throw new NoClue(
                        spot.column(),
                        "%s in %s may be a fraction or a whole number. Set decimal: \",\" or decimal: \".\" to say which mark comes before a fraction."
                                .formatted(Words.quote(doubts.get(0)), spot));
            }
            way = Optional.of(Mark.POINT);
        }
        way.filter(found -> clues.given().isEmpty() && mark.isNew(found))
                .ifPresent(found -> clues.warnings()
                        .accept("writes %s with a decimal %s, unlike earlier deliveries."
                                .formatted(spot, Words.of(found))));
        way.ifPresent(mark::choose);
        return way.orElse(Mark.POINT);
    }

    private void chooseOrder(Spot spot, Clues clues) {
        Optional<Order> way = order.best(clues.orders());
        if (way.isEmpty() && !order.doubts().isEmpty()) {
            String example = order.doubts().get(0);
            Function<String, String> pattern =
                    fields -> example.replaceFirst("^\\d+(\\D)\\d+\\D\\d{4}", fields + "yyyy")
                            .replaceFirst("^\\d+(\\D)\\d+\\D\\d\\d", fields + "yy")
                            .replaceFirst("\\d+:\\d+", "HH:mm")
                            .replaceFirst(":\\d\\d", ":ss")
                            .replaceFirst("(?i)HH(.*)[ap]m", "hh$1a");
            throw new NoClue(
                    spot.column(),
                    "%s in %s may have the day or the month first. Say which with columns: {%s: {format: \"%s\"}} or \"%s\"."
                            .formatted(
                                    Words.quote(example),
                                    spot,
                                    spot.column(),
                                    pattern.apply("dd$1MM$1"),
                                    pattern.apply("MM$1dd$1")));
        }
        way.filter(order::isNew)
                .ifPresent(found -> clues.warnings()
                        .accept("writes %s with the %s, unlike earlier deliveries."
                                .formatted(spot, Words.of(found).replace('_', ' '))));
        way.ifPresent(order::choose);
    }

    ColumnType type() {
        return type;
    }

    Standing standing() {
        return standing;
    }

    boolean mustBeTime() {
        return mustBeTime;
    }

    Optional<String> format() {
        return format;
    }

    Choice<Mark> mark() {
        return mark;
    }

    Choice<Order> order() {
        return order;
    }

    @Nullable
    Moment moment(String text) {
        if (dates != null) {
            return dates.parse(text);
        }
        // Eight digits are a number, unless the column is known to hold dates.
        String spelled = (standing == Standing.DECLARED || mustBeTime) && text.matches("\\d{8}")
                ? text.replaceFirst("(....)(..)", "$1-$2-")
                : text;
        return Moment.hasOrder(spelled)
                ? order.read(way -> Moment.parse(spelled, way))
                : Moment.parse(spelled, Order.DAY_FIRST);
    }

    void store(ObjectNode json) {
        json.put("type", type.toString());
        if (isNumber(type)) {
            mark.store(json, "decimal");
        }
        if (type.isTime()) {
            order.store(json, "order");
        }
    }
}
