package dev.varve.shared.schema;

import dev.varve.shared.text.Words;

/** The types without parameters. */
@SuppressWarnings("ImmutableEnumChecker")
public enum Scalar implements ColumnType {
    STRING,
    BOOLEAN,
    BYTE,
    SHORT,
    INTEGER,
    LONG,
    FLOAT,
    DOUBLE,
    DATE,
    /** An instant, to the microsecond. */
    TIMESTAMP,
    /** A time without a zone. Only a declared column is stored so; any other such time becomes an instant in the project's zone. */
    TIMESTAMP_NTZ,
    BINARY,
    /** A source's column that has had no value yet. It is stored as {@link #STRING}. */
    UNKNOWN;

    @Override
    public String toString() {
        return Words.of(this);
    }
}
