package dev.varve;

import dev.varve.project.Grants;
import dev.varve.shared.sql.SqlDialect;
import dev.varve.shared.sql.SqlText;
import dev.varve.shared.time.BusinessCalendar;
import dev.varve.shared.time.Slice;
import dev.varve.spi.Dialect;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** A query or a statement for {@link Varve#sql}. It is immutable; each method gives a new request. */
public final class SqlRequest {
    /** The time limit of a reader's query that is given none. */
    private static final Duration LONGEST = Duration.ofDays(1);

    private final String text;
    private Optional<Slice> asOf = Optional.empty();
    private List<String> moments = List.of();
    private Optional<Duration> confinement = Optional.empty();
    private Optional<Grants> grants = Optional.empty();
    private List<String> searchPath = List.of();
    private Optional<BooleanSupplier> cancel = Optional.empty();
    private Optional<Dialect> dialect = Optional.empty();

    private SqlRequest(String text) {
        this.text = text;
    }

    private SqlRequest with(Consumer<SqlRequest> change) {
        SqlRequest copy = new SqlRequest(text);
        copy.asOf = asOf;
        copy.moments = moments;
        copy.confinement = confinement;
        copy.grants = grants;
        copy.searchPath = searchPath;
        copy.cancel = cancel;
        copy.dialect = dialect;
        return VarveException.translating(() -> {
            change.accept(copy);
            return copy;
        });
    }

    /** @param text in DuckDB's dialect */
    public static SqlRequest of(String text) {
        return new SqlRequest(text);
    }

    /** Reads the tables as a snapshot model would at this slice, or at {@code latest}. */
    public SqlRequest asOf(String slice) {
        return with(copy -> copy.asOf =
                Optional.of(slice.equalsIgnoreCase("latest") ? Slice.WHOLE : BusinessCalendar.USUAL.parse(slice)));
    }

    /** Reads the tables as they were at a time or a tag, or one of them as {@code TABLE=VERSION}. May be repeated. */
    public SqlRequest at(String moment) {
        return with(copy -> copy.moments =
                Stream.concat(moments.stream(), Stream.of(moment)).toList());
    }

    /**
     * Restricts the query, for text from someone who may read the project's tables and nothing else. It must be one SELECT, can open no other
     * file, and is stopped after this time. Its memory limit is {@code VARVE_QUERY_MEMORY}, by default up to 1GB.
     */
    public SqlRequest confined(Duration time) {
        return with(copy -> copy.confinement = Optional.of(time));
    }

    /**
     * Confines the query, and shows it only these tables and views. It learns of no other table, and of no file, setting, variable or macro.
     *
     * @param tables names or patterns, as under {@code readers}
     * @param searchPath the schemas in which a name without one is sought. If there are none, such a name must be the default schema's or unique
     */
    public SqlRequest granting(List<String> tables, List<String> searchPath) {
        return with(copy -> {
            copy.grants = Optional.of(new Grants(tables, false));
            copy.searchPath = List.copyOf(searchPath);
            copy.confinement = confinement.or(() -> Optional.of(LONGEST));
        });
    }

    /** Makes a query fail soon after this becomes true, also while its rows are read. Another thread asks. A statement that writes is not stopped. */
    public SqlRequest cancelledWhen(BooleanSupplier wanted) {
        return with(copy -> copy.cancel = Optional.of(wanted));
    }

    SqlRequest in(Dialect other) {
        return with(copy -> copy.dialect = Optional.of(other));
    }

    Optional<Dialect> dialect() {
        return dialect;
    }

    Optional<Duration> confinement() {
        return confinement;
    }

    Optional<Grants> grants() {
        return grants;
    }

    List<String> searchPath() {
        return searchPath;
    }

    Optional<BooleanSupplier> cancel() {
        return cancel;
    }

    List<String> moments() {
        return moments;
    }

    /** A reader's {@code default.} stays, since a name without a schema may mean another table. */
    SqlText text() {
        return grants.isPresent() ? new SqlText(text) : SqlText.query(text, SqlDialect.DUCKDB);
    }

    Optional<Slice> slice() {
        return asOf;
    }
}
