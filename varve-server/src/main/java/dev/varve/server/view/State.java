package dev.varve.server.view;

import dev.varve.shared.text.Words;
import java.util.List;
import java.util.stream.Stream;

/** How a slice or a table stands, the most urgent first. Only a table is overdue or empty. */
public enum State {
    FAILED("failed", "×"),
    OVERDUE("overdue", ""),
    BLOCKED("blocked", "–"),
    STALE("stale", "•"),
    MISSING("missing", "?"),
    PENDING("pending", "±"),
    EMPTY("empty", ""),
    REJECTS("with rejects", "!"),
    CLOSED("closed", "="),
    FROZEN("frozen", "*"),
    PINNED("pinned", "+"),
    FALLEN_BACK("fallen back", "‹"),
    FRESH("fresh", "");

    private final String label;
    private final String mark;

    State(String label, String mark) {
        this.label = label;
        this.mark = mark;
    }

    public static List<State> ofSlices() {
        return Stream.of(values())
                .filter(state -> state != OVERDUE && state != EMPTY)
                .toList();
    }

    public String label() {
        return label;
    }

    /** Returns a symbol that tells this state from the others without colour. */
    public String mark() {
        return mark;
    }

    /** Returns its name in an address and in the style sheet. */
    public String word() {
        return Words.of(this);
    }

    public boolean needsWork() {
        return compareTo(STALE) <= 0;
    }
}
