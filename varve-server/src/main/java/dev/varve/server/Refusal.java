package dev.varve.server;

import com.fasterxml.jackson.core.JsonProcessingException;
import dev.varve.InvalidRequestException;
import dev.varve.VarveException;
import dev.varve.value.Failure;
import dev.varve.value.Mistake;
import io.javalin.http.HttpResponseException;
import io.javalin.http.HttpStatus;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** A request that gets an error in place of its answer. */
public final class Refusal extends RuntimeException {
    private final HttpStatus status;

    public Refusal(HttpStatus status, String message) {
        super(message);
        this.status = status;
    }

    public static Refusal badRequest(String message) {
        return new Refusal(HttpStatus.BAD_REQUEST, message);
    }

    public static Refusal notFound(String message) {
        return new Refusal(HttpStatus.NOT_FOUND, message);
    }

    static Refusal of(Exception problem, Consumer<String> log) {
        if (problem instanceof Refusal refusal) {
            return refusal;
        }
        if (problem instanceof HttpResponseException own) {
            return new Refusal(HttpStatus.forStatus(own.getStatus()), Failure.messageOf(own));
        }
        if (problem instanceof Mistake || problem instanceof InvalidRequestException) {
            return badRequest(Failure.messageOf(problem));
        }
        if (problem instanceof Failure || problem instanceof VarveException) {
            boolean outage = Stream.<Throwable>iterate(problem, Objects::nonNull, cause -> cause.getCause())
                    .anyMatch(cause -> cause instanceof IOException && !(cause instanceof JsonProcessingException));
            return new Refusal(
                    outage ? HttpStatus.SERVICE_UNAVAILABLE : HttpStatus.UNPROCESSABLE_CONTENT,
                    Failure.messageOf(problem));
        }
        StringWriter trace = new StringWriter();
        problem.printStackTrace(new PrintWriter(trace));
        trace.toString().lines().forEach(log);
        return new Refusal(
                HttpStatus.INTERNAL_SERVER_ERROR,
                "Varve met an error of its own. Every table is whole. Please report it, with what the server has logged.");
    }

    public HttpStatus status() {
        return status;
    }
}
