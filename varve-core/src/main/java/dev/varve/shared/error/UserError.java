package dev.varve.shared.error;

import java.util.Optional;

/** The project or the request is wrong. It is thrown before anything is written. */
public final class UserError extends RuntimeException implements SqlState.Carrier {
    private final Optional<SqlState> state;

    public UserError(String message) {
        super(message);
        this.state = Optional.empty();
    }

    public UserError(String message, Throwable cause) {
        super(message, cause);
        this.state = Optional.empty();
    }

    public UserError(SqlState state, String message) {
        super(message);
        this.state = Optional.of(state);
    }

    @Override
    public Optional<SqlState> state() {
        return state;
    }
}
