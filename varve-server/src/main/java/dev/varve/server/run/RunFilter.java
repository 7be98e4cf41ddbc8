package dev.varve.server.run;

import dev.varve.server.HttpError;
import dev.varve.shared.text.Words;
import io.javalin.http.Context;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Which runs to list.
 *
 * @param before the id of a run, of which only older ones count
 */
public record RunFilter(Optional<RunOutcome> verdict, Optional<String> job, Optional<String> before) {
    public static final RunFilter ALL = new RunFilter(Optional.empty(), Optional.empty(), Optional.empty());

    /** Reads {@code result}, {@code job} and {@code before} from a request's address. */
    public static RunFilter of(Context context) {
        Function<String, Optional<String>> given =
                name -> Optional.ofNullable(context.queryParam(name)).filter(text -> !text.isEmpty());
        return new RunFilter(given.apply("result").map(RunFilter::verdict), given.apply("job"), given.apply("before"));
    }

    private static RunOutcome verdict(String word) {
        List<String> words = Stream.of(RunOutcome.values()).map(Words::of).toList();
        return Stream.of(RunOutcome.values())
                .filter(verdict -> Words.of(verdict).equals(word))
                .findFirst()
                .orElseThrow(() -> HttpError.badRequest(
                        "No run has the result " + Words.quote(word) + "." + Words.suggestOrList(word, words)));
    }

    boolean takes(String id) {
        return before.map(newer -> id.compareTo(newer) < 0).orElse(true);
    }

    boolean takes(RunOutcome itsVerdict, Optional<String> itsJob) {
        return verdict.map(itsVerdict::equals).orElse(true) && (job.isEmpty() || job.equals(itsJob));
    }
}
