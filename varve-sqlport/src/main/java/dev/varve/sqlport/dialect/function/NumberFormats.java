package dev.varve.sqlport.dialect.function;

import static java.util.Objects.requireNonNullElse;

import dev.varve.shared.text.Words;
import dev.varve.sqlport.dialect.value.Expression;
import dev.varve.sqlport.dialect.value.Numerics;
import dev.varve.sqlport.dialect.value.Refusals;
import dev.varve.sqlport.types.PgType;
import dev.varve.sqlport.types.WireType;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** {@code to_char} of a number, for the formats of digits, groups and a fraction, such as {@code FM999,990.00}. */
final class NumberFormats {
    private static final Pattern FORMAT = Pattern.compile(
            "(?<fill>FM)?(?<whole>[09]{1,3}(?:(?<groups>(?:,[09]{3})+)|[09]*))(?:[.D](?<fraction>[09]+))?(?<suffix>%?)");

    private NumberFormats() {}

    static Expression format(Expression number, String format) {
        Matcher parts = FORMAT.matcher(format.toUpperCase(Locale.ROOT));
        if (!parts.matches()) {
            throw Refusals.unsupported("the format " + Words.quote(format) + " of a number");
        }
        String whole = parts.group("whole").replace(",", "");
        String fraction = requireNonNullElse(parts.group("fraction"), "");
        boolean fills = parts.group("fill") == null;
        Expression rounded = rounded(number, whole.length(), fraction.length())
                .unless("abs(#1) >= 1" + "0".repeat(whole.length()), "A number has more digits than its format.");
        int leastWhole = whole.contains("0") ? whole.length() - whole.indexOf('0') : fraction.isEmpty() ? 1 : 0;
        Expression digits = Expression.of(PgType.TEXT, "CAST(abs(#1) AS VARCHAR)", rounded);
        Expression before = Expression.of(
                PgType.TEXT,
                "repeat('0', %s - length(#1)) || #1".formatted(leastWhole),
                Expression.of(PgType.TEXT, "ltrim(split_part(#1, '.', 1), '0')", digits));
        Expression grouped = parts.group("groups") == null
                ? before
                : Expression.of(
                        PgType.TEXT, "ltrim(reverse(regexp_replace(reverse(#1), '(...)', '\\1,', 'g')), ',')", before);
        int leastFraction = fills ? fraction.length() : fraction.lastIndexOf('0') + 1;
        Expression after = fraction.isEmpty()
                ? Expression.text("")
                : Expression.of(
                        PgType.TEXT,
                        "'.' || regexp_replace(split_part(#1, '.', 2), '^(\\d{%s}\\d*?)0*$', '\\1')"
                                .formatted(leastFraction),
                        digits);
        Expression text = Expression.of(
                PgType.TEXT, "if(#1 < 0, '-', '') || regexp_replace(#2 || #3, '^\\.$', '0.')", rounded, grouped, after);
        int width = 1 + parts.group("whole").length() + (fraction.isEmpty() ? 0 : 1 + fraction.length());
        return Expression.of(
                PgType.TEXT,
                (fills ? "lpad(#1, " + width + ", ' ')" : "#1") + " || #2",
                text,
                Expression.text(parts.group("suffix")));
    }

    /** PostgreSQL prints a float's own value, of which it shows no more digits than are sure. */
    private static Expression rounded(Expression number, int whole, int places) {
        if (!number.type().isFloat()) {
            return Numerics.rounded(number, places);
        }
        if (whole + places > (number.type().is(WireType.FLOAT4) ? 6 : 15)) {
            throw Refusals.unsupported("a format with more digits than its float has");
        }
        Expression text = Expression.of(PgType.TEXT, "printf('%." + places + "f', CAST(#1 AS DOUBLE))", number)
                .unless("regexp_full_match(#1, '-[0.]+')", "A float rounds to minus zero. Cast it to numeric first.");
        return Numerics.rounded(text, places);
    }
}
