package dev.varve.pipeline.ingest.typing;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.varve.pipeline.ingest.format.Cell;
import dev.varve.pipeline.ingest.typing.ScalarInference.TypeOrigin;
import dev.varve.project.DeclaredColumn;
import dev.varve.shared.schema.ColumnType;
import dev.varve.shared.schema.Scalar;
import dev.varve.shared.schema.SettledType.DateOrder;
import dev.varve.shared.schema.SettledType.DecimalMark;
import dev.varve.shared.text.Words;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.Base64;
import java.util.HexFormat;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Spells a value so that the engine's cast to its column's type is exact, or refuses it. */
final class ValueConversion {
    private static final Pattern NOT_FINITE = Pattern.compile("(?i)[-+]?(nan|inf|infinity)");
    private static final Map<ColumnType, Integer> BITS = Map.of(
            Scalar.BYTE, Byte.SIZE, Scalar.SHORT, Short.SIZE, Scalar.INTEGER, Integer.SIZE, Scalar.LONG, Long.SIZE);

    private ValueConversion() {}

    /**
     * @param ofDays the project's zone. A date alone begins there, as it does when its column widens
     * @param remarks gets one warning on each topic
     */
    static @Nullable String convert(
            Cell cell,
            ScalarInference scalar,
            ColumnPath path,
            ZoneId zone,
            ZoneId ofDays,
            Map<String, String> remarks) {
        ColumnType type = scalar.type();
        String given = Cell.textOf(cell);
        if (scalar.isRounded(cell)) {
            throw new BadRow(
                    "%s in %s is an id that a spreadsheet has rounded, so its last digits are lost."
                            .formatted(Words.quote(given), path),
                    "Export the file again, and do not save it from a spreadsheet. To go on without the row, ");
        }
        if (type == Scalar.STRING) {
            scalar.sorting().ifPresent(order -> order.require(given, path));
            return given;
        }
        String text = Words.trim(given);
        if (type != Scalar.BINARY && text.isEmpty() && (type != Scalar.UNKNOWN || scalar.mustBeTime())) {
            return null;
        }
        String value = type == Scalar.BINARY
                ? binary(cell, given, scalar)
                : type.isTime()
                        ? time(
                                cell,
                                text,
                                scalar,
                                path,
                                zone,
                                ofDays,
                                () -> remarks.computeIfAbsent(
                                        path.label(),
                                        column ->
                                                "has %s in %s, a time that the clocks skip in %s, so it is moved forward. If the file's times are in another zone, set timezone on the source or the column."
                                                        .formatted(Words.quote(text), column, zone)))
                        : isAdmitted(cell, scalar) ? plain(cell, text, scalar) : null;
        if (value == null && lacksItsPercentSign(cell, text, scalar)) {
            throw new BadRow(
                    "%s in %s has no percent sign, as its other values have, so it may be a hundred times too large."
                            .formatted(Words.quote(given), path),
                    "Correct the file, or ");
        }
        if (value == null) {
            boolean quotedNumber = !isAdmitted(cell, scalar)
                    && ScalarInference.isNumber(type)
                    && ParsedNumber.parse(text, DecimalMark.POINT) != null;
            throw quotedNumber
                    ? new BadRow(
                            "%s in %s is text in this file, and not a %s.".formatted(Words.quote(given), path, type),
                            "Read it as one with columns: {%s: {type: %s}}, or "
                                    .formatted(path.column(), Words.quote(type.toString())))
                    : badRow(given, scalar, path);
        }
        noteCut(scalar, path, remarks);
        return value;
    }

    static void noteCut(ScalarInference scalar, ColumnPath path, Map<String, String> remarks) {
        if (scalar.spelling().hasCut() && scalar.type().isTime()) {
            remarks.computeIfAbsent(
                    "cut " + path,
                    any ->
                            "has times in %s that are finer than the microseconds that a timestamp holds, so they are cut."
                                    .formatted(path));
        }
    }

    /**
     * Returns whether a cell may be read as a number or a boolean. In a format that has those types, text stays text unless the column's type
     * is declared.
     */
    private static boolean isAdmitted(Cell cell, ScalarInference scalar) {
        return !(cell instanceof Cell.Text text)
                || text.origin() == Cell.Origin.FIELD
                || scalar.typeOrigin() == TypeOrigin.DECLARED
                || (text.origin() == Cell.Origin.SHEET && scalar.typeOrigin() == TypeOrigin.SETTLED);
    }

    private static @Nullable String plain(Cell cell, String text, ScalarInference scalar) {
        ColumnType type = scalar.type();
        if (type == Scalar.BOOLEAN) {
            return text.equalsIgnoreCase("true") ? "true" : text.equalsIgnoreCase("false") ? "false" : null;
        }
        if (!ScalarInference.isNumber(type)
                || (cell instanceof Cell.Typed typed && !ScalarInference.isNumber(typed.type()))) {
            return null;
        }
        if (type == Scalar.LONG && !scalar.hasPercents() && ParsedNumber.isSmallWhole(text)) {
            return text;
        }
        boolean stated = scalar.typeOrigin() == TypeOrigin.DECLARED || cell instanceof Cell.Typed;
        Amount amount = scalar.takesUnits() ? Amount.of(text) : new Amount(text, "");
        if ((amount.currency().isPresent() && !amount.currency().equals(scalar.currency()))
                || (amount.isPercent() && !scalar.hasPercents())
                || lacksItsPercentSign(cell, text, scalar)) {
            return null;
        }
        ParsedNumber number =
                cell instanceof Cell.Text ? scalar.mark().read(amount::parse) : ParsedNumber.ofNumber(text);
        if (number == null) {
            return stated
                            && (type == Scalar.DOUBLE || type == Scalar.FLOAT)
                            && NOT_FINITE.matcher(text).matches()
                    ? text
                    : null;
        }
        return number.spelling() == ParsedNumber.Spelling.CODE && !stated ? null : number(number, scalar);
    }

    /** Among percentages, 0.04 is one too, but 4 could be 4% or 400%. */
    private static boolean lacksItsPercentSign(Cell cell, String text, ScalarInference scalar) {
        ParsedNumber bare = !scalar.hasPercents()
                ? null
                : cell instanceof Cell.Text
                        ? scalar.mark().read(mark -> ParsedNumber.parse(text, mark))
                        : ParsedNumber.ofNumber(text);
        return bare != null && bare.value().abs().compareTo(BigDecimal.ONE) > 0;
    }

    private static @Nullable String number(ParsedNumber number, ScalarInference scalar) {
        boolean declared = scalar.typeOrigin() == TypeOrigin.DECLARED;
        if (scalar.type() instanceof ColumnType.Decimal decimal) {
            return number.digits().fitIn(Digits.of(decimal))
                    ? number.value()
                            .setScale(decimal.scale(), RoundingMode.UNNECESSARY)
                            .toPlainString()
                    : null;
        }
        Integer bits = BITS.get(scalar.type());
        if (bits == null) {
            return (declared ? Double.isFinite(number.value().doubleValue()) : number.fitsDouble())
                    ? number.plain()
                    : null;
        }
        // In a column that is being typed, 28.0 is a fraction and 555 123 is text. Only later do they fit.
        boolean changesType = scalar.typeOrigin() == TypeOrigin.FRESH
                ? number.fractional() || number.needsFractions()
                : !declared
                        && !number.fractional()
                        && (number.spelling() == ParsedNumber.Spelling.SIGNED
                                || number.plain().toLowerCase(Locale.ROOT).contains("e"));
        return !changesType
                        && number.fitsLong()
                        && number.value().toBigInteger().bitLength() < bits
                ? number.value().toBigInteger().toString()
                : null;
    }

    private static @Nullable String time(
            Cell cell,
            String text,
            ScalarInference scalar,
            ColumnPath path,
            ZoneId zone,
            ZoneId ofDays,
            Runnable onSkipped) {
        if (cell instanceof Cell.Text given
                && given.origin() == Cell.Origin.TYPED
                && scalar.typeOrigin() == TypeOrigin.FRESH
                && !scalar.mustBeTime()) {
            return null;
        }
        ParsedTime parsed = cell instanceof Cell.Typed typed && typed.type().isTime()
                ? ParsedTime.parse(scalar.spelling().of(text), DateOrder.DAY_FIRST)
                : scalar.parsed(text);
        if (parsed == null) {
            return null;
        }
        scalar.otherUnit(parsed).ifPresent(unit -> {
            throw new BadRow(
                    "%s in %s falls into January 1970, unlike its other values. It is more likely in %s."
                            .formatted(Words.quote(text), path, unit),
                    "Correct the file, or ");
        });
        if (scalar.type() == Scalar.TIMESTAMP_NTZ) {
            // A count since 1970 names no zone, but an offset in the text would be lost.
            boolean counted = scalar.format()
                    .filter(DeclaredColumn.EPOCH_FORMATS::containsKey)
                    .isPresent();
            return parsed.offset() == null || counted
                    ? DateTimeFormatter.ISO_LOCAL_DATE_TIME.format(parsed.local())
                    : null;
        }
        if (scalar.type() == Scalar.TIMESTAMP) {
            if (parsed.isSkippedIn(zone)) {
                onSkipped.run();
            }
            return parsed.instant(parsed.time() == null ? ofDays : zone).toString();
        }
        boolean midnight = scalar.typeOrigin() == TypeOrigin.DECLARED
                && parsed.instant(zone).equals(parsed.date().atStartOfDay(zone).toInstant());
        return parsed.time() == null || midnight ? parsed.date().toString() : null;
    }

    private static @Nullable String binary(Cell cell, String text, ScalarInference scalar) {
        String format = cell instanceof Cell.Typed typed && typed.type() == Scalar.BINARY
                ? "hex"
                : scalar.format().orElse("");
        if (format.isEmpty() && scalar.typeOrigin() != TypeOrigin.DECLARED) {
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

    private static BadRow badRow(String value, ScalarInference scalar, ColumnPath path) {
        String expected = scalar.format()
                .map(format -> "in the format " + format)
                .orElse(scalar.type() == Scalar.UNKNOWN ? "a date or a timestamp" : "a " + scalar.type());
        String advice = "Add it to nulls, or ";
        boolean isTime = scalar.mustBeTime() || scalar.type().isTime();
        if (isTime && scalar.spelling().cut(value, "").matches(".*:\\d\\d[.,]\\d{7,}.*")) {
            return new BadRow(
                    "%s in %s is finer than the microseconds that a timestamp holds."
                            .formatted(Words.quote(value), path),
                    "Have it cut with columns: {%s: {type: timestamp}}, or ".formatted(path.column()));
        }
        if (isTime && scalar.spelling().ambiguousZone(value).isPresent()) {
            return new BadRow(
                    "%s in %s names the zone %s, which has several meanings."
                            .formatted(
                                    Words.quote(value),
                                    path,
                                    scalar.spelling().ambiguousZone(value).orElseThrow()),
                    "Set timezone to a place that has this name, or ");
        }
        if (scalar.type() == Scalar.TIMESTAMP_NTZ
                && ParsedTime.parse(Words.trim(value), DateOrder.DAY_FIRST) != null
                && scalar.format().isEmpty()) {
            return new BadRow(
                    "%s in %s names a zone, which a timestamp_ntz cannot hold.".formatted(Words.quote(value), path),
                    "Declare it as timestamp, or ");
        }
        if (Words.trim(value).matches("#[\\p{Lu}/0]+[!?]|#+")) {
            // To take it for text or for null would hide that a figure is missing.
            advice = "It is a spreadsheet's error, so correct the file. To go on without the row, ";
        } else if (scalar.mustBeTime()
                || (scalar.type().isTime() && scalar.format().isEmpty() && value.matches("\\d{9,14}|\\w+[-/. ]\\d+"))) {
            advice = "Say how it is written, with columns: {%s: {format: %s}}, or "
                    .formatted(
                            path.column(),
                            value.matches("\\d{12,14}")
                                    ? "epoch_millis"
                                    : value.matches("[\\d.]{9,}") ? "epoch_seconds" : "\"dd/MM/yyyy HH:mm\"");
        } else if (ScalarInference.isNumber(scalar.type())
                && adviceOnANumber(Words.trim(value), scalar).isPresent()) {
            advice = adviceOnANumber(Words.trim(value), scalar).orElseThrow();
        } else if (scalar.typeOrigin() != TypeOrigin.DECLARED) {
            advice = "Take it with columns: {%s: {type: string}}, add it to nulls, or ".formatted(path.column());
        }
        return new BadRow("%s in %s is not %s.".formatted(Words.quote(value), path, expected), advice);
    }

    /** An amount that does not fit must not be made null. */
    private static Optional<String> adviceOnANumber(String text, ScalarInference scalar) {
        if (!scalar.takesUnits() && !Amount.of(text).unit().isEmpty()) {
            return Optional.of(
                    "Declare the column's type as a number, so that it takes a currency or a percent sign, or ");
        }
        if (scalar.typeOrigin() != TypeOrigin.DECLARED
                || Stream.of(DecimalMark.values())
                        .allMatch(mark -> Amount.of(text).parse(mark) == null)) {
            return Optional.empty();
        }
        if (Amount.of(text).unit().equals("%")) {
            return Optional.of("A percentage is stored as a hundredth, so declare a type with two more decimals, or ");
        }
        return Optional.of("Check the source's decimal, declare a type with room for it, or ");
    }
}
