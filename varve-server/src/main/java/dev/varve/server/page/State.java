package dev.varve.server.page;

import dev.varve.value.Words;

/** How a slice stands, the most urgent first. */
public enum State {
    FAILED("failed", "×"),
    BLOCKED("blocked", "–"),
    STALE("stale", "•"),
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

    public String label() {
        return label;
    }

    /** Tells it from the others without its colour. */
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
