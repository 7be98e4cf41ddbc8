package dev.varve;

import dev.varve.value.Slice;
import dev.varve.value.SqlText;
import java.util.Optional;

/** A query or a statement for {@link Varve#sql}. It is immutable; each method gives a new request. */
public final class SqlRequest {
    private final String text;
    private final Optional<Slice> asOf;

    private SqlRequest(String text, Optional<Slice> asOf) {
        this.text = text;
        this.asOf = asOf;
    }

    /** @param text in DuckDB's dialect */
    public static SqlRequest of(String text) {
        return new SqlRequest(text, Optional.empty());
    }

    /** Reads the tables as a snapshot model would at this slice, or at {@code latest}. */
    public SqlRequest asOf(String slice) {
        return new SqlRequest(
                text,
                Optional.of(
                        slice.equalsIgnoreCase("latest")
                                ? Slice.WHOLE
                                : VarveException.translating(() -> Slice.parse(slice))));
    }

    SqlText text() {
        return SqlText.query(text);
    }

    Optional<Slice> slice() {
        return asOf;
    }
}
