package dev.varve.pipeline.ingest.format;

import dev.varve.shared.schema.Scalar;
import dev.varve.shared.text.Words;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** What a cell looks like at a glance. That is enough to tell a header or a footer from a row of data, but it decides no type. */
public enum ValueShape {
    EMPTY,
    WHOLE,
    FRACTION,
    DATE,
    /** Digits that are no quantity, such as {@code 007}. */
    CODE,
    TEXT;

    private static final int LONGEST = 60;
    private static final Pattern A_WHOLE = Pattern.compile("[-−]?(0|[1-9]\\d{0,17})");
    private static final Pattern A_FRACTION =
            Pattern.compile("[-+−]?(0|[1-9]\\d*|[1-9]\\d{0,2}([.,' \\u00A0]\\d{3})+)?[.,]\\d+([eE][-+]?\\d+)?");
    private static final Pattern A_DATE =
            Pattern.compile("(?i)(\\d{4}([-/.])\\d\\d?\\2\\d\\d?|\\d\\d?([-/.])\\d\\d?\\3\\d\\d(\\d\\d)?"
                    + "|\\d\\d?[- ]%1$s[- ]\\d\\d(\\d\\d)?|%1$s \\d\\d?, \\d{4})([T, ]+\\d\\d?:.*)?"
                            .formatted("(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"));
    private static final Pattern A_CODE = Pattern.compile("\\+?\\d+");

    public static ValueShape of(@Nullable Cell cell) {
        if (cell instanceof Cell.Typed typed && (typed.type() == Scalar.BOOLEAN || typed.type() == Scalar.BINARY)) {
            return CODE;
        }
        String text = Words.trim(Cell.textOf(cell));
        if (text.isEmpty() || text.length() > LONGEST) {
            return text.isEmpty() ? EMPTY : TEXT;
        }
        ValueShape shape = A_WHOLE.matcher(text).matches()
                ? WHOLE
                : A_FRACTION.matcher(text).matches()
                        ? FRACTION
                        : A_DATE.matcher(text).matches()
                                ? DATE
                                : A_CODE.matcher(text).matches() ? CODE : TEXT;
        boolean storedAsText = cell instanceof Cell.Text given && given.origin() != Cell.Origin.FIELD;
        return storedAsText && shape.isNumber() ? CODE : shape;
    }

    /** The shape that the cells at one position have in common. */
    static ValueShape of(List<GridRow> rows, int position) {
        return rows.stream().map(row -> row.shape(position)).reduce(EMPTY, ValueShape::with);
    }

    /** The shape of a column that holds both. */
    public ValueShape with(ValueShape other) {
        if (this == other || other == EMPTY || this == EMPTY) {
            return this == EMPTY ? other : this;
        }
        if (isNumber() && other.isNumber()) {
            return FRACTION;
        }
        return this == TEXT || other == TEXT ? TEXT : CODE;
    }

    boolean isNumber() {
        return this == WHOLE || this == FRACTION;
    }

    /** Returns whether it is a number or a date. */
    public boolean isValue() {
        return isNumber() || this == DATE;
    }
}
