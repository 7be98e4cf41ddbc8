package dev.varve.sqlport.session;

import static java.util.stream.Collectors.joining;

import dev.varve.shared.error.Failure;
import dev.varve.shared.error.SqlState;
import dev.varve.sqlport.dialect.value.Refusals;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/** An error as a client hears it. What is not the client's business goes to the server's log. */
record Problem(SqlState state, String message) {
    static Problem of(Throwable given, Host host) {
        Throwable error = Refusals.within(Failure.messageOf(given))
                .<Throwable>map(refusal -> refusal)
                .orElse(given);
        Optional<SqlState> known = SqlState.of(error);
        if (error instanceof OutOfMemoryError || error instanceof StackOverflowError) {
            return new Problem(
                    SqlState.PROGRAM_LIMIT_EXCEEDED, "The query, or one of its rows, is too large for the server.");
        }
        if (known.isEmpty()) {
            host.log("The SQL port met an error: " + error);
            return new Problem(SqlState.INTERNAL_ERROR, "The server met an error of its own. Its log has the cause.");
        }
        if (known.get() == SqlState.IO_ERROR || known.get() == SqlState.OBJECT_NOT_IN_PREREQUISITE_STATE) {
            host.log("A reader's query has failed. "
                    + Stream.iterate(error, Objects::nonNull, Throwable::getCause)
                            .map(Failure::messageOf)
                            .distinct()
                            .limit(2)
                            .collect(joining(" ")));
        }
        return new Problem(known.get(), Failure.messageOf(error));
    }
}
