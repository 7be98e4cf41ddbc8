package dev.varve.model;

import static java.util.stream.Collectors.joining;

import dev.varve.project.DmsFiles;
import dev.varve.project.IntakeSettings;
import dev.varve.schema.SystemColumns;
import dev.varve.sql.Relation;
import dev.varve.sql.Sql;
import dev.varve.sql.TextOrder;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Leaves out the rows of a change log that a truncate or a new full load has done away with. */
public final class FreshStarts {
    private static final String TRUNCATES = "_op = 'T'";
    private static final String RELOADS = "_file LIKE " + Sql.text("%" + DmsFiles.AFTER + "%");

    private FreshStarts() {}

    /** Returns the rows among these that start the table afresh, or empty if the input's format has none. */
    public static Optional<Relation> among(Input input, Relation stored) {
        if (!stored.schema().has(SystemColumns.OP.name())) {
            return Optional.empty();
        }
        return input.is(IntakeSettings.Format.DEBEZIUM)
                ? Optional.of(stored.where(TRUNCATES))
                : input.is(IntakeSettings.Format.DMS) ? Optional.of(stored.where(RELOADS)) : Optional.empty();
    }

    /** @param stored all keys' rows, since a truncate has no key */
    public static Relation since(Input input, Relation stored) {
        return among(input, stored)
                .map(starts -> input.is(IntakeSettings.Format.DMS)
                        ? sinceReload(stored, starts)
                        : sinceTruncate(input, stored, starts))
                .orElse(stored);
    }

    /** A delete always stays. It may have no value to be ordered by, and an earlier one takes nothing away. */
    private static Relation sinceTruncate(Input input, Relation stored, Relation truncates) {
        List<String> order = Stream.concat(
                        input.rules().orderBy().stream(),
                        Stream.of(SystemColumns.SLICE, SystemColumns.FILE.name(), SystemColumns.ROW.name()))
                .distinct()
                .map(column -> column.equals(SystemColumns.FILE.name())
                        ? input.fileOrder()
                        : TextOrder.of(column, stored.schema(), input.rules().alphabetical()))
                .toList();
        Function<String, Stream<String>> each = form ->
                IntStream.range(0, order.size()).mapToObj(i -> form.formatted(order.get(i), Sql.name("v$" + i)));
        return without(
                stored,
                "SELECT %s FROM %s AS \"t$\" ORDER BY %s LIMIT 1"
                        .formatted(
                                each.apply("%s AS %s").collect(joining(", ")),
                                truncates.from(),
                                each.apply("%2$s DESC NULLS LAST").collect(joining(", "))),
                each.apply("WHEN %s <> %s THEN %1$s < %2$s")
                        .collect(joining(" ", "CASE WHEN _op IN ('T', 'D') THEN _op = 'T' ", " ELSE false END")));
    }

    private static Relation sinceReload(Relation stored, Relation reloads) {
        String mark = "regexp_extract(_file, %s, 1)".formatted(Sql.text(DmsFiles.AFTER + "(.*)"));
        return without(
                stored,
                "SELECT %s AS \"v$after\" FROM %s AS \"t$\" ORDER BY 1 DESC LIMIT 1".formatted(mark, reloads.from()),
                "CASE WHEN %s THEN %s < \"v$after\" ELSE regexp_replace(_file, '^.*/', '') <= \"v$after\" END"
                        .formatted(Sql.matches("_file", DmsFiles.FULL_LOAD), mark));
    }

    private static Relation without(Relation stored, String lastStart, String precedes) {
        return new Relation(
                "SELECT * FROM %s AS \"l$\" ANTI JOIN %s AS \"r$\" ON %s"
                        .formatted(stored.from(), Sql.group(lastStart), precedes),
                stored.schema());
    }
}
