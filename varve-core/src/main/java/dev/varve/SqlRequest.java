package dev.varve;

import dev.varve.sql.SqlDialect;
import dev.varve.sql.SqlText;
import dev.varve.time.Slice;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** A query or a statement for {@link Varve#sql}. It is immutable; each method gives a new request. */
public final class SqlRequest {
    private final String text;
    private final Optional<Slice> asOf;

    private final List<String> moments;

    private final Optional<Duration> confinement;

    private SqlRequest(String text, Optional<Slice> asOf, List<String> moments, Optional<Duration> confinement) {
        this.confinement = confinement;
        this.moments = moments;
        this.text = text;
        this.asOf = asOf;
    }

    /** @param text in DuckDB's dialect */
    public static SqlRequest of(String text) {
        return new SqlRequest(text, Optional.empty(), List.of(), Optional.empty());
    }

    /** Reads the tables as a snapshot model would at this slice, or at {@code latest}. */
    public SqlRequest asOf(String slice) {
        return new SqlRequest(
                text,
                Optional.of(
                        slice.equalsIgnoreCase("latest")
                                ? Slice.WHOLE
                                : VarveException.translating(() -> Slice.parse(slice))),
                moments,
                confinement);
    }

    /** Reads the tables as they were at a time or a tag, or one of them as {@code TABLE=VERSION}. May be repeated. */
    public SqlRequest at(String moment) {
        return new SqlRequest(
                text, asOf, Stream.concat(moments.stream(), Stream.of(moment)).toList(), confinement);
    }

    /**
     * Restricts the query, for text from someone who may read the project's tables and nothing else. It must be one SELECT, can open no other
     * file, and is stopped after this time. Its memory limit is {@code VARVE_QUERY_MEMORY}, by default 1GB.
     */
    public SqlRequest confined(Duration time) {
        return new SqlRequest(text, asOf, moments, Optional.of(time));
    }

    Optional<Duration> confinement() {
        return confinement;
    }

    List<String> moments() {
        return moments;
    }

    SqlText text() {
        return SqlText.query(text, SqlDialect.DUCKDB);
    }

    Optional<Slice> slice() {
        return asOf;
    }
}
