package dev.varve;

import dev.varve.shared.error.Failure;
import dev.varve.shared.error.UserError;
import java.util.function.Supplier;

/** Data, a query or a service failed. The message says what, where, and what to do. */
public class VarveException extends RuntimeException {
    VarveException(String message, Throwable cause) {
        super(message, cause);
    }

    /** Runs something, and turns the errors of the inner packages into those of the API. */
    static <T> T translating(Supplier<T> work) {
        try {
            return work.get();
        } catch (UserError e) {
            throw new InvalidRequestException(Failure.messageOf(e), e);
        } catch (Failure e) {
            throw new VarveException(Failure.messageOf(e), e);
        }
    }
}
