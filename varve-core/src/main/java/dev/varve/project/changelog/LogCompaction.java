package dev.varve.project.changelog;

import static java.util.stream.Collectors.joining;

import dev.varve.shared.schema.SystemColumns;
import dev.varve.shared.sql.Relation;
import dev.varve.shared.sql.Sql;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Leaves out the rows of a change log that can never count again. The rest are stored rows as they are, deletes and all, so with any later slices they give
 * the same state as the whole log would.
 */
public final class LogCompaction {
    private LogCompaction() {}

    public static Relation of(ChangeLog log, Relation stored) {
        Relation live = log.sinceFreshStart(stored);
        ChangeOrder order = new ChangeOrder(log, live);
        // A delete may have its place in the order from another row. All that tie in the first column stay, and a full
        // load is judged apart, so that row stays too.
        String group = Stream.concat(Stream.of(Sql.names(log.key())), order.phase().stream())
                .collect(joining(", "));
        String newestFirst = order.coarseTerms().stream()
                .map(term -> "(" + term + ") DESC NULLS LAST")
                .collect(joining(", "));
        // A row with an unknown value needs those before it, back to one that has every value.
        String complete = Stream.concat(
                        Stream.of("true"),
                        stored.schema().data().columns().stream()
                                .flatMap(column -> order.unknown(column).stream())
                                .map(unknown -> "(%s OR %s IS NOT TRUE)".formatted(order.removes(), unknown)))
                .collect(joining(" AND "));
        Relation needed = new Relation(
                """
                SELECT %s FROM (SELECT *, rank() OVER (PARTITION BY %s ORDER BY %s) AS "v$rank", %5$s AS "v$complete" FROM %4$s AS stored)
                QUALIFY "v$rank" <= coalesce(min("v$rank") FILTER (WHERE "v$complete") OVER (PARTITION BY %2$s), "v$rank")""".formatted(Sql.names(stored.schema().names()), group, newestFirst, order.from(), complete),
                stored.schema());
        // A fresh start also does away with the older rows that are yet to come.
        return log.freshStarts(stored)
                .map(starts -> needed.plus(starts.without(
                        needed, List.of(SystemColumns.SLICE, SystemColumns.FILE.name(), SystemColumns.ROW.name()))))
                .orElse(needed);
    }

    /** Returns the rows among later ones that may make a row count which was left out: a fresh start, or a full load, which comes before all changes. */
    public static Optional<Relation> upsets(ChangeLog log, Relation later) {
        return log.format().fullLoad().map(later::where).or(() -> log.freshStarts(later));
    }
}
