package dev.varve.engine;

import dev.varve.error.Failure;
import java.util.Optional;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/** An engine refused a query, or failed while it ran. */
public final class QueryFailure extends Failure {
    private final int line;
    private final @Nullable String missingTable;

    /** @param line in the query, from 1; or 0 if the engine names none */
    public QueryFailure(String message, int line, @Nullable String missingTable, Throwable cause) {
        super(message, cause);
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
}
