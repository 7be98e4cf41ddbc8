package dev.varve.server;

import dev.varve.ColumnInfo;
import dev.varve.Progress;
import dev.varve.QueryResult;
import dev.varve.SqlRequest;
import dev.varve.Varve;
import dev.varve.VarveException;
import dev.varve.json.JsonText;
import dev.varve.shared.text.ValueText;
import dev.varve.shared.text.Words;
import io.javalin.http.HttpStatus;
import java.util.List;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Runs callers' queries, a few at a time, each confined to the project's tables. */
public final class Queries {
    private final LiveProject project;
    private final QueryLimits limits;
    private final Semaphore turns = new Semaphore(2 * Runtime.getRuntime().availableProcessors(), true);

    Queries(LiveProject project, QueryLimits limits) {
        this.project = project;
        this.limits = limits;
    }

    QueryLimits limits() {
        return limits;
    }

    Semaphore turns() {
        return turns;
    }

    public <T> T run(String query, Optional<String> asOf, List<String> moments, Function<QueryResult, T> read) {
        return run(project.varve(), query, asOf, moments, read);
    }

    /** Returns a lake whose calls add their warnings to a list. */
    public static Varve warning(Varve lake, List<String> warnings) {
        return lake.reportingTo(new Progress() {
            @Override
            public void warning(String text) {
                warnings.add(text);
            }
        });
    }

    /** Runs a query in production, or in the environment that {@code lake} works in. */
    public <T> T run(
            Varve lake, String query, Optional<String> asOf, List<String> moments, Function<QueryResult, T> read) {
        SqlRequest request = SqlRequest.of(query).confined(limits.time());
        request = asOf.map(request::asOf).orElse(request);
        for (String moment : moments) {
            request = request.at(moment);
        }
        SqlRequest whole = request;
        return inTurn(() -> {
            try (QueryResult result = lake.sql(whole)) {
                return read.apply(result);
            }
        });
    }

    /** Runs work that a listener can stop, under a query's limit of time. */
    public <T> T inTime(Function<Varve, T> work) {
        return inTurn(() -> {
            long end = System.nanoTime() + limits.time().toNanos();
            Progress deadline = new Progress() {
                @Override
                public boolean wantsToStop() {
                    return System.nanoTime() - end > 0;
                }
            };
            try {
                return work.apply(project.varve().reportingTo(deadline));
            } catch (VarveException e) {
                if (!deadline.wantsToStop()) {
                    throw e;
                }
                throw new HttpError(
                        HttpStatus.UNPROCESSABLE_CONTENT,
                        "The answer takes longer than %s. Ask about fewer slices, or use the command line."
                                .formatted(Words.count(limits.time().toSeconds(), "second")));
            }
        });
    }

    /** Runs work that is as heavy as a query, under the same limit on how many run at once. */
    public <T> T inTurn(Supplier<T> work) {
        try {
            if (!turns.tryAcquire(limits.time().toMillis(), TimeUnit.MILLISECONDS)) {
                throw new HttpError(
                        HttpStatus.TOO_MANY_REQUESTS, "The server is busy with other queries. Try again later.");
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new HttpError(HttpStatus.SERVICE_UNAVAILABLE, "The server is stopping.");
        }
        try {
            return work.get();
        } finally {
            turns.release();
        }
    }

    /** Returns all rows as JSON, or refuses. A result that was cut short could be mistaken for the whole. */
    String json(QueryResult result) {
        List<String> names = result.columns().stream().map(ColumnInfo::name).toList();
        StringJoiner rows = new StringJoiner(",", "[", "]");
        long count = 0;
        for (List<@Nullable Object> row : result) {
            if (++count > limits.rows()
                    || rows.add(JsonText.of(ValueText.object(names, row))).length() > QueryLimits.CHARACTERS) {
                throw new HttpError(
                        HttpStatus.UNPROCESSABLE_CONTENT,
                        "The result is larger than %s or %s MB. Add a LIMIT, or use varve sql."
                                .formatted(Words.count(limits.rows(), "row"), QueryLimits.CHARACTERS >> 20));
            }
        }
        return rows.toString();
    }
}
