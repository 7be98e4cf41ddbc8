package dev.varve.pipeline.ingest.typing;

import static java.util.Objects.requireNonNullElse;

import dev.varve.shared.schema.SettledType.DecimalMark;
import java.util.Currency;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A text in a column that is declared as a number, parted from its unit.
 *
 * @param unit a currency, {@code %}, or nothing
 */
record Amount(String number, String unit) {
    private static final String PERCENT = "%";
    private static final Pattern UNIT = Pattern.compile(
            "([-+−(]?)\\h*(?:(%1$s)\\h*([-+−(]?[\\d.,].*)|([\\d.,][\\d.,'’\\h]*?[-)]?)\\h*(%1$s|%%)\\h*([-)]?))"
                    .formatted("[A-Z]{0,3}\\p{Sc}|[A-Z]{3}|kr\\.?|zł|Kč|Fr\\.|Ft"));

    static Amount of(String text) {
        Matcher parts = UNIT.matcher(text);
        if (ParsedNumber.isSmallWhole(text) || !parts.matches()) {
            return new Amount(text, "");
        }
        String unit = requireNonNullElse(parts.group(2), parts.group(5));
        return unit.matches("[A-Z]{3}") && !isCurrencyCode(unit)
                ? new Amount(text, "")
                : new Amount(
                        parts.group(1) + (parts.group(2) == null ? parts.group(4) + parts.group(6) : parts.group(3)),
                        unit);
    }

    private static boolean isCurrencyCode(String code) {
        try {
            return Currency.getInstance(code).getDefaultFractionDigits() >= 0;
        } catch (IllegalArgumentException e) {
            return false;
        }
    }

    boolean isPercent() {
        return unit.equals(PERCENT);
    }

    Optional<String> currency() {
        return Optional.of(unit).filter(given -> !given.isEmpty() && !given.equals(PERCENT));
    }

    @Nullable
    ParsedNumber parse(DecimalMark mark) {
        ParsedNumber parsed = ParsedNumber.parse(number, mark);
        return parsed != null && isPercent() ? parsed.ofAHundred() : parsed;
    }
}
