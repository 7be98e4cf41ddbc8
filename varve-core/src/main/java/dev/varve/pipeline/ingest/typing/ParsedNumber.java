package dev.varve.pipeline.ingest.typing;

import static java.util.Objects.requireNonNullElse;

import dev.varve.shared.schema.SettledType.DecimalMark;
import dev.varve.shared.text.Words;
import java.math.BigDecimal;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.lang3.CharUtils;
import org.jspecify.annotations.Nullable;

/**
 * A text that spells a number.
 *
 * @param plain without separators, and with a point
 * @param fractional whether it is written as a fraction, as {@code 28.0} is
 */
record ParsedNumber(String plain, BigDecimal value, boolean fractional, Spelling spelling) {

    /** How certain it is, from the spelling, that the text is a quantity and not a code. */
    enum Spelling {
        PLAIN,
        /** {@code 192.168.100.200}, {@code (12)} or {@code 12-}: a number only among others. */
        AMONG_OTHERS,
        /** {@code 1e3} or {@code 555 123}: a number only among fractions. */
        DOUBTFUL,
        /** {@code +50}: likewise. */
        SIGNED,
        /** {@code 007}, {@code +491701234} or more digits than a long holds: a number only where one is declared. */
        CODE
    }

    private static final int LONGEST = 400;
    private static final int SAFE_DIGITS = 15;
    private static final int SAFE_EXPONENT = 290;
    private static final Pattern WITH_POINT = pattern(",", "\\.");
    private static final Pattern WITH_COMMA = pattern("\\.", ",");
    private static final Pattern ADDRESS = Pattern.compile("\\d{1,3}(\\.[012]\\d\\d){3}");

    private static final Pattern UNSIGNED = Pattern.compile("[\\d.,'’\\h]+");
    private static final Pattern PHONE = Pattern.compile("(\\d+\\.)?\\d{7,}");

    private static Pattern pattern(String group, String mark) {
        return Pattern.compile(
                "(?<sign>[-+−]?)(?<whole>\\d*|[1-9]\\d{0,2}(?<group>[%s '’\\u00A0\\u202F])\\d{3}(?:\\k<group>\\d{3})*|[1-9]\\d?(?:%s\\d\\d)+%s\\d{3})(?:%s(?<part>\\d+))?(?<exponent>[eE][-+]?\\d{1,3})?"
                        .formatted(group, group, group, mark));
    }

    static @Nullable ParsedNumber parse(String text, DecimalMark mark) {
        if (isSmallWhole(text)) {
            return new ParsedNumber(text, BigDecimal.valueOf(Long.parseLong(text)), false, Spelling.PLAIN);
        }
        int point = text.indexOf('.');
        if (point > 0 && isSmallWhole(text.substring(0, point)) && isShortFraction(text, point + 1)) {
            return mark == DecimalMark.POINT
                    ? new ParsedNumber(text, new BigDecimal(text), true, Spelling.PLAIN)
                    : null;
        }
        if (text.endsWith("-") || (text.startsWith("(") && text.endsWith(")"))) {
            return negated(
                    text.substring(text.endsWith("-") ? 0 : 1, text.length() - 1)
                            .strip(),
                    mark);
        }
        Matcher parts = (mark == DecimalMark.POINT ? WITH_POINT : WITH_COMMA).matcher(text);
        if (text.length() > LONGEST
                || !parts.matches()
                || (parts.group("whole").isEmpty() && parts.group("part") == null)) {
            return null;
        }
        String written = parts.group("whole");
        String whole = written.isEmpty()
                ? "0"
                : written.chars().allMatch(Character::isDigit) ? written : written.replaceAll("\\D", "");
        String part = parts.group("part");
        String exponent = requireNonNullElse(parts.group("exponent"), "");
        String plain = (parts.group("sign").isEmpty() || parts.group("sign").equals("+") ? "" : "-")
                + whole
                + (part == null ? "" : "." + part)
                + exponent;
        BigDecimal value = new BigDecimal(plain);
        boolean fractional = part != null
                || (!exponent.isEmpty() && value.stripTrailingZeros().scale() > 0);
        boolean signed = parts.group("sign").equals("+");
        boolean code = (signed && PHONE.matcher(plain).matches())
                || (whole.length() > 1 && whole.charAt(0) == '0')
                || (part == null && exponent.isEmpty() && !isLong(value));
        boolean doubtful = !fractional && (!exponent.isEmpty() || " ".equals(parts.group("group")));
        return new ParsedNumber(
                plain,
                value,
                fractional,
                code
                        ? Spelling.CODE
                        : signed
                                ? Spelling.SIGNED
                                : doubtful
                                        ? Spelling.DOUBTFUL
                                        : ADDRESS.matcher(text).matches() ? Spelling.AMONG_OTHERS : Spelling.PLAIN);
    }

    /** Accountants put a negative amount in brackets, and SAP puts its sign last. */
    private static @Nullable ParsedNumber negated(String amount, DecimalMark mark) {
        ParsedNumber number = UNSIGNED.matcher(amount).matches() ? parse(amount, mark) : null;
        return number == null
                ? null
                : new ParsedNumber(
                        number.value.signum() == 0 ? number.plain : "-" + number.plain,
                        number.value.negate(),
                        number.fractional,
                        number.spelling == Spelling.PLAIN && !number.fractional
                                ? Spelling.AMONG_OTHERS
                                : number.spelling);
    }

    /** Returns what this many percent are. */
    ParsedNumber ofAHundred() {
        BigDecimal share = value.movePointLeft(2);
        return new ParsedNumber(share.toString(), share, true, spelling);
    }

    /** A number from a format that has numbers, where an exponent is no sign of text. */
    static @Nullable ParsedNumber ofNumber(String text) {
        ParsedNumber number = parse(text, DecimalMark.POINT);
        return number != null && number.spelling == Spelling.DOUBTFUL
                ? new ParsedNumber(number.plain, number.value, true, Spelling.PLAIN)
                : number;
    }

    /** The commonest case, which reads alike under both marks. */
    static boolean isSmallWhole(String text) {
        int first = text.startsWith("-") ? 1 : 0;
        int digits = text.length() - first;
        if (digits < 1 || digits > 18 || (digits > 1 && text.charAt(first) == '0')) {
            return false;
        }
        for (int i = first; i < text.length(); i++) {
            if (text.charAt(i) < '0' || text.charAt(i) > '9') {
                return false;
            }
        }
        return true;
    }

    /** The next commonest: one or two digits after a point, which cannot be a group of thousands. */
    private static boolean isShortFraction(String text, int from) {
        int digits = text.length() - from;
        return (digits == 1 || digits == 2)
                && CharUtils.isAsciiNumeric(text.charAt(from))
                && CharUtils.isAsciiNumeric(text.charAt(text.length() - 1));
    }

    private static boolean isLong(BigDecimal value) {
        return (value.scale() == 0 || value.stripTrailingZeros().scale() <= 0)
                && value.toBigInteger().bitLength() < Long.SIZE;
    }

    /** Returns whether it counts as a number only in a column that has fractions. */
    boolean needsFractions() {
        return spelling == Spelling.DOUBTFUL || spelling == Spelling.SIGNED;
    }

    boolean fitsLong() {
        return isLong(value);
    }

    /** Returns whether the nearest double prints as this number. */
    boolean fitsDouble() {
        if (value.precision() <= SAFE_DIGITS && Math.abs(value.scale()) < SAFE_EXPONENT) {
            return true;
        }
        double nearest = Double.parseDouble(plain);
        return Double.isFinite(nearest) && new BigDecimal(Words.shortest(nearest)).compareTo(value) == 0;
    }

    Digits digits() {
        return new Digits(
                value.signum() == 0 ? 0 : Math.max(0, value.precision() - value.scale()),
                value.scale() <= 0 ? 0 : Math.max(0, value.stripTrailingZeros().scale()));
    }
}
