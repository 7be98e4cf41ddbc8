package dev.varve.ingest.typing;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.varve.ingest.format.Cell;
import dev.varve.ingest.typing.Leaf.Standing;
import dev.varve.project.DeclaredColumn;
import dev.varve.value.ColumnType;
import dev.varve.value.Scalar;
import dev.varve.value.Words;
import java.math.RoundingMode;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.Base64;
import java.util.HexFormat;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Spells a value so that the engine's cast to its column's type is exact, or refuses it. */
final class Conversion {
    private static final Pattern NOT_FINITE = Pattern.compile("(?i)[-+]?(nan|inf|infinity)");
    private static final Map<ColumnType, Integer> BITS = Map.of(
            Scalar.BYTE, Byte.SIZE, Scalar.SHORT, Short.SIZE, Scalar.INTEGER, Integer.SIZE, Scalar.LONG, Long.SIZE);

    private Conversion() {}

    static @Nullable String convert(Cell cell, Leaf leaf, Spot spot, ZoneId zone) {
        ColumnType type = leaf.type();
        String given = Cell.textOf(cell);
        if (type == Scalar.STRING) {
            return given;
        }
        String text = Words.trim(given);
        if (type != Scalar.BINARY && text.isEmpty() && (type != Scalar.UNKNOWN || leaf.mustBeTime())) {
            return null;
        }
        String value = type == Scalar.BINARY
                ? binary(cell, given, leaf)
                : type.isTime()
                        ? time(cell, text, leaf, zone)
                        : isAdmitted(cell, leaf) ? plain(cell, text, leaf) : null;
        if (value == null) {
            throw misfit(given, leaf, spot);
        }
        return value;
    }

    /** A format that can write numbers meant text when it wrote text. Only a declared type overrules that. */
    private static boolean isAdmitted(Cell cell, Leaf leaf) {
        return !(cell instanceof Cell.Text text)
                || text.origin() == Cell.Origin.FIELD
                || leaf.standing() == Standing.DECLARED
                || (text.origin() == Cell.Origin.SHEET && leaf.standing() == Standing.SETTLED);
    }

    private static @Nullable String plain(Cell cell, String text, Leaf leaf) {
        ColumnType type = leaf.type();
        if (type == Scalar.BOOLEAN) {
            return text.equalsIgnoreCase("true") ? "true" : text.equalsIgnoreCase("false") ? "false" : null;
        }
        if (!Leaf.isNumber(type) || (cell instanceof Cell.Typed typed && !Leaf.isNumber(typed.type()))) {
            return null;
        }
        if (type == Scalar.LONG && Numeral.isSmallWhole(text)) {
            return text;
        }
        boolean stated = leaf.standing() == Standing.DECLARED || cell instanceof Cell.Typed;
        Numeral numeral = cell instanceof Cell.Text
                ? leaf.mark().read(mark -> Numeral.parse(text, mark))
                : Numeral.ofNumber(text);
        if (numeral == null) {
            return stated
                            && (type == Scalar.DOUBLE || type == Scalar.FLOAT)
                            && NOT_FINITE.matcher(text).matches()
                    ? text
                    : null;
        }
        return numeral.looks() == Numeral.Looks.CODE && !stated ? null : number(numeral, leaf);
    }

    private static @Nullable String number(Numeral numeral, Leaf leaf) {
        boolean declared = leaf.standing() == Standing.DECLARED;
        if (leaf.type() instanceof ColumnType.Decimal decimal) {
            return numeral.digits().fitIn(Digits.of(decimal))
                    ? numeral.value()
                            .setScale(decimal.scale(), RoundingMode.UNNECESSARY)
                            .toPlainString()
                    : null;
        }
        Integer bits = BITS.get(leaf.type());
        if (bits == null) {
            return (declared ? Double.isFinite(numeral.value().doubleValue()) : numeral.fitsDouble())
                    ? numeral.plain()
                    : null;
        }
        // In a column that is being typed, 28.0 is a fraction and 555 123 is text. Only later do they fit.
        boolean changesType = leaf.standing() == Standing.FRESH
                ? numeral.fractional() || numeral.looks() == Numeral.Looks.DOUBTFUL
                : !declared
                        && !numeral.fractional()
                        && numeral.plain().toLowerCase(Locale.ROOT).contains("e");
        return !changesType
                        && numeral.fitsLong()
                        && numeral.value().toBigInteger().bitLength() < bits
                ? numeral.value().toBigInteger().toString()
                : null;
    }

    private static @Nullable String time(Cell cell, String text, Leaf leaf, ZoneId zone) {
        if (cell instanceof Cell.Text given
                && given.origin() == Cell.Origin.TYPED
                && leaf.standing() == Standing.FRESH
                && !leaf.mustBeTime()) {
            return null;
        }
        Moment moment = cell instanceof Cell.Typed typed && typed.type().isTime()
                ? Moment.parse(text, Moment.Order.DAY_FIRST)
                : leaf.moment(text);
        if (moment == null) {
            return null;
        }
        if (leaf.type() == Scalar.TIMESTAMP_NTZ) {
            // A count since 1970 names no zone, but an offset in the text would be lost.
            boolean counted = leaf.format()
                    .filter(DeclaredColumn.EPOCH_FORMATS::containsKey)
                    .isPresent();
            return moment.offset() == null || counted
                    ? DateTimeFormatter.ISO_LOCAL_DATE_TIME.format(moment.local())
                    : null;
        }
        if (leaf.type() == Scalar.TIMESTAMP) {
            return moment.instant(zone).toString();
        }
        boolean midnight = leaf.standing() == Standing.DECLARED
                && moment.instant(zone).equals(moment.date().atStartOfDay(zone).toInstant());
        return moment.time() == null || midnight ? moment.date().toString() : null;
    }

    private static @Nullable String binary(Cell cell, String text, Leaf leaf) {
        String format = cell instanceof Cell.Typed typed && typed.type() == Scalar.BINARY
                ? "hex"
                : leaf.format().orElse("");
        if (format.isEmpty() && leaf.standing() != Standing.DECLARED) {
            return null;
        }
        try {
            byte[] bytes = switch (format) {
                case "hex" -> HexFormat.of().parseHex(Words.trim(text).replaceFirst("^[0\\\\]x", ""));
                case "base64" -> Base64.getDecoder().decode(text.replaceAll("\\s", ""));
                default -> text.getBytes(UTF_8);
            };
            return HexFormat.of().withPrefix("\\x").formatHex(bytes);
        } catch (IllegalArgumentException e) {
            return null;
        }
    }

    private static Misfit misfit(String value, Leaf leaf, Spot spot) {
        String expected = leaf.format()
                .map(format -> "in the format " + format)
                .orElse(leaf.type() == Scalar.UNKNOWN ? "a date or a timestamp" : "a " + leaf.type());
        String advice = "Add it to nulls, or ";
        if ((leaf.mustBeTime() || leaf.type().isTime()) && value.matches(".*:\\d\\d[.,]\\d{7,}.*")) {
            return new Misfit(
                    "%s in %s is finer than the microseconds that a timestamp holds."
                            .formatted(Words.quote(value), spot),
                    "Have it delivered with six digits, or ");
        }
        if (leaf.type() == Scalar.TIMESTAMP_NTZ
                && Moment.parse(Words.trim(value), Moment.Order.DAY_FIRST) != null
                && leaf.format().isEmpty()) {
            return new Misfit(
                    "%s in %s names a zone, which a timestamp_ntz cannot hold.".formatted(Words.quote(value), spot),
                    "Declare it as timestamp, or ");
        }
        if (leaf.mustBeTime()) {
            advice = "Say how it is written, with columns: {%s: {format: %s}}, or "
                    .formatted(
                            spot.column(),
                            value.matches("\\d{12,14}")
                                    ? "epoch_millis"
                                    : value.matches("[\\d.]{9,}") ? "epoch_seconds" : "\"dd/MM/yyyy HH:mm\"");
        } else if (leaf.standing() != Standing.DECLARED) {
            advice = "Take it with columns: {%s: {type: string}}, add it to nulls, or ".formatted(spot.column());
        }
        return new Misfit("%s in %s is not %s.".formatted(Words.quote(value), spot, expected), advice);
    }
}
