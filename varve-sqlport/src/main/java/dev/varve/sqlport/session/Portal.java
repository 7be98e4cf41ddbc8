package dev.varve.sqlport.session;

import dev.varve.shared.error.SqlState;
import dev.varve.shared.error.UserError;
import dev.varve.shared.sql.SqlText;
import dev.varve.sqlport.types.Parameter;
import dev.varve.sqlport.wire.Formats;
import dev.varve.sqlport.wire.Replies;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/** A statement with its parameters, and its result once that has been asked for. */
final class Portal implements AutoCloseable {
    private final String text;
    private final List<Parameter> parameters;
    private final Formats formats;
    private final Optional<Prepared> origin;
    private final boolean held;
    private Optional<OpenResult> result = Optional.empty();
    private boolean described;
    private boolean expired;

    /** @param held whether it outlasts its transaction */
    Portal(String text, List<Parameter> parameters, Formats formats, Optional<Prepared> origin, boolean held) {
        this.parameters = parameters;
        this.text = text;
        this.formats = formats;
        this.origin = origin;
        this.held = held;
    }

    Command command() {
        return new CommandParser(new SqlText(text)).parse();
    }

    int length() {
        return text.length()
                + parameters.stream()
                        .mapToInt(parameter ->
                                parameter.value().map(bytes -> bytes.length).orElse(0))
                        .sum();
    }

    List<Parameter> parameters() {
        return parameters;
    }

    /** Returns the types that its query has found for its parameters, once it has been opened. */
    Optional<List<Integer>> parameterTypes() {
        return result.map(OpenResult::parameterTypes);
    }

    Formats formats() {
        return formats;
    }

    boolean isHeld() {
        return held;
    }

    boolean isOpen() {
        return result.filter(OpenResult::isOpen).isPresent();
    }

    /** Returns its result, which is opened the first time. */
    OpenResult result(Supplier<OpenResult> open) {
        if (expired) {
            throw new UserError(
                    SqlState.QUERY_CANCELED,
                    "The result was left open for too long, or has failed. Run the query again.");
        }
        result = result.or(() -> Optional.of(open.get()));
        return result.orElseThrow();
    }

    /** Notes the columns that the client has been told of. */
    void described(List<Replies.Field> fields) {
        described = true;
        origin.ifPresent(statement -> statement.described(fields));
    }

    /** Refuses columns that differ from those that the client has in mind. It would read the rows wrongly. */
    void requireAsDescribed(List<Replies.Field> fields) {
        if (!described) {
            origin.ifPresent(statement -> statement.requireAsDescribed(fields));
        }
    }

    void expireAfter(Duration age) {
        if (isOpen() && result.orElseThrow().isOlderThan(age)) {
            close();
        }
    }

    @Override
    public void close() {
        expired = true;
        result.ifPresent(OpenResult::close);
    }
}
