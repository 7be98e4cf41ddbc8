package dev.varve.lake.engine;

import dev.varve.shared.error.Failure;
import dev.varve.shared.error.SqlState;
import java.util.Optional;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/** An engine refused a query, or failed while it ran. */
public final class QueryFailure extends Failure implements SqlState.Carrier {
    private final Optional<SqlState> state;
    private final int line;
    private final @Nullable String missingTable;

    /** @param line in the query, from 1; or 0 if the engine names none */
    public QueryFailure(String message, int line, @Nullable String missingTable, Throwable cause) {
        this(Optional.empty(), message, line, missingTable, cause);
    }

    public QueryFailure(SqlState state, String message, Throwable cause) {
        this(Optional.of(state), message, 0, null, cause);
    }

    public QueryFailure(
            Optional<SqlState> state, String message, int line, @Nullable String missingTable, Throwable cause) {
        super(message, cause);
        this.state = state;
        this.line = line;
        this.missingTable = missingTable;
    }

    /** The table that the query names and the session lacks, perhaps without its schema. */
    public Optional<String> missingTable() {
        return Optional.ofNullable(missingTable);
    }

    public OptionalInt line() {
        return line == 0 ? OptionalInt.empty() : OptionalInt.of(line);
    }

    @Override
    public Optional<SqlState> state() {
        return state;
    }
}
