package dev.varve;

/** What {@link Varve#load} does with the rows that a table has already. */
public enum LoadMode {
    APPEND,
    OVERWRITE
}
