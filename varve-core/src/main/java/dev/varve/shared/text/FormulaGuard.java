package dev.varve.shared.text;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Puts an apostrophe before text that a spreadsheet would run as a formula when it opens a CSV file, and counts how often. */
public final class FormulaGuard {
    /** After a sign, digits with the marks of a number or a telephone number compute nothing that could do harm. */
    private static final Pattern FORMULA =
            Pattern.compile("(?s)\\s*(?:[=@]|[+-](?![\\d\\s.,()/-]*(?:\\d[eE][+-]?\\d+|%)?$)).+");

    private final boolean raw;
    private long guarded;

    /** @param raw whether to leave all text as it is */
    public FormulaGuard(boolean raw) {
        this.raw = raw;
    }

    /** Returns a line of CSV, without its end. */
    public String csv(List<?> values) {
        List<@Nullable Object> safe = new ArrayList<>(values);
        for (int i = 0; i < safe.size() && !raw; i++) {
            if (safe.get(i) instanceof String text && FORMULA.matcher(text).matches()) {
                safe.set(i, "'" + text);
                guarded++;
            }
        }
        return ValueText.csv(safe);
    }

    /** @param option how to turn this off */
    public Optional<String> warning(String option) {
        return guarded == 0
                ? Optional.empty()
                : Optional.of(
                        "A spreadsheet would run the text in %s as a formula, so it has an apostrophe before it. For a program that needs it as it is, use %s."
                                .formatted(Words.count(guarded, "field"), option));
    }
}
