package dev.varve.pipeline.ingest.typing;

import java.io.Serializable;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

/** Looks in one column for codes that would become one number, as the versions {@code 3.10} and {@code 3.1} would. */
final class TrailingZeros implements Serializable {
    private static final Pattern LIKE_A_CODE = Pattern.compile("\\d{1,6}(\\.\\d{1,4})?");

    /** The spellings that a delivery's columns have had lately. They share it, so that memory grows with neither rows nor columns. */
    static final class Recent implements Serializable {
        private static final int MOST = 200_000;

        private final Map<Map.Entry<TrailingZeros, String>, String> spellings = new LinkedHashMap<>();

        /** Returns the first spelling of this value in this column. */
        String first(TrailingZeros column, String value, String spelling) {
            if (spellings.size() > MOST) {
                spellings.remove(spellings.keySet().iterator().next());
            }
            return spellings.computeIfAbsent(Map.entry(column, value), key -> spelling);
        }

        /** They are too many to send to another machine. */
        private Object writeReplace() {
            return new Recent();
        }
    }

    /** So many of a file's numbers are compared with those of files that other machines have read. */
    private static final int MOST_SHARED = 100;

    private final Map<String, String> shared = new LinkedHashMap<>();
    private final Recent recent;
    private boolean areCodes = true;
    private boolean padded;
    private int fewestDigits = Integer.MAX_VALUE;
    private int mostDigits;
    private Optional<String> twins = Optional.empty();

    TrailingZeros(Recent recent) {
        this.recent = recent;
    }

    void observe(String number) {
        areCodes = areCodes && LIKE_A_CODE.matcher(number).matches();
        int point = number.indexOf('.');
        if (!areCodes || point < 0 || twins.isPresent()) {
            return;
        }
        int end = number.length();
        while (number.charAt(end - 1) == '0') {
            end--;
        }
        // 28.0 beside 28 is an everyday way to write a quantity.
        if (end - 1 > point) {
            padded |= end < number.length();
            fewestDigits = Math.min(fewestDigits, number.length() - point - 1);
            mostDigits = Math.max(mostDigits, number.length() - point - 1);
            compare(number.substring(0, end), number);
        }
    }

    private void compare(String value, String spelling) {
        String first = recent.first(this, value, spelling);
        twins = first.equals(spelling) || twins.isPresent() ? twins : Optional.of(first + " and " + spelling);
        if (shared.size() < MOST_SHARED) {
            shared.putIfAbsent(value, spelling);
        }
    }

    void absorb(TrailingZeros other) {
        areCodes &= other.areCodes;
        padded |= other.padded;
        fewestDigits = Math.min(fewestDigits, other.fewestDigits);
        mostDigits = Math.max(mostDigits, other.mostDigits);
        other.shared.forEach(this::compare);
        twins = twins.or(() -> other.twins);
    }

    /** Returns two spellings of one number. */
    Optional<String> twins() {
        return twins.filter(found -> areCodes);
    }

    private boolean isOpen() {
        return areCodes && mostDigits > 0 && twins.isEmpty();
    }

    /** Returns whether only the rest of the values can tell. */
    boolean needsAllValues() {
        return isOpen() && areUnevenlyPadded();
    }

    /** Returns whether one value ends in a zero, and another has more or fewer digits. */
    boolean areUnevenlyPadded() {
        return areCodes && padded && fewestDigits < mostDigits;
    }

    /** A pattern for the digits after the point, under which no further value can be another's twin. Returns empty if any will do. */
    Optional<String> safeDigits() {
        if (!isOpen() || needsAllValues()) {
            return Optional.empty();
        }
        return Optional.of(padded ? "(\\d{%s}|0+)".formatted(mostDigits) : "(\\d*[1-9]|0+)");
    }
}
