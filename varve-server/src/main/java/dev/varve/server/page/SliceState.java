package dev.varve.server.page;

import dev.varve.text.Words;

/** How a slice stands, the most urgent first. */
public enum SliceState {
    FAILED("failed", "×"),
    BLOCKED("blocked", "–"),
    STALE("stale", "•"),
    FROZEN("frozen", "*"),
    PINNED("pinned", "+"),
    FALLEN_BACK("fallen back", "‹"),
    FRESH("fresh", "");

    private final String label;
    private final String mark;

    SliceState(String label, String mark) {
        this.label = label;
        this.mark = mark;
    }

    public String label() {
        return label;
    }

    /** Returns a symbol that tells this state from the others without colour. */
    public String mark() {
        return mark;
    }

    public String css() {
        return Words.of(this);
    }

    public boolean needsWork() {
        return compareTo(STALE) <= 0;
    }
}
