package dev.varve.server;

import com.fasterxml.jackson.core.JsonProcessingException;
import dev.varve.InvalidRequestException;
import dev.varve.VarveException;
import dev.varve.shared.error.Failure;
import dev.varve.shared.error.UserError;
import io.javalin.http.HttpResponseException;
import io.javalin.http.HttpStatus;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** An error that is sent to the caller, with its HTTP status. */
public final class HttpError extends RuntimeException {
    private final HttpStatus status;

    public HttpError(HttpStatus status, String message) {
        super(message);
        this.status = status;
    }

    public static HttpError badRequest(String message) {
        return new HttpError(HttpStatus.BAD_REQUEST, message);
    }

    public static HttpError notFound(String message) {
        return new HttpError(HttpStatus.NOT_FOUND, message);
    }

    public static HttpError of(Exception problem, Consumer<String> log) {
        if (problem instanceof HttpError error) {
            return error;
        }
        if (problem instanceof HttpResponseException own) {
            return new HttpError(HttpStatus.forStatus(own.getStatus()), Failure.messageOf(own));
        }
        if (problem instanceof UserError || problem instanceof InvalidRequestException) {
            return badRequest(Failure.messageOf(problem));
        }
        if (problem instanceof Failure || problem instanceof VarveException) {
            boolean outage = Stream.<Throwable>iterate(problem, Objects::nonNull, cause -> cause.getCause())
                    .anyMatch(cause -> cause instanceof IOException && !(cause instanceof JsonProcessingException));
            return new HttpError(
                    outage ? HttpStatus.SERVICE_UNAVAILABLE : HttpStatus.UNPROCESSABLE_CONTENT,
                    Failure.messageOf(problem));
        }
        StringWriter trace = new StringWriter();
        problem.printStackTrace(new PrintWriter(trace));
        trace.toString().lines().forEach(log);
        return new HttpError(
                HttpStatus.INTERNAL_SERVER_ERROR,
                "Varve met an error of its own. Every table is whole. Please report it, with what the server has logged.");
    }

    public HttpStatus status() {
        return status;
    }
}
