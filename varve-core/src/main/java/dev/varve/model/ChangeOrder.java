package dev.varve.model;

import static java.util.stream.Collectors.joining;

import dev.varve.project.DmsFiles;
import dev.varve.project.IntakeSettings;
import dev.varve.schema.SystemColumns;
import dev.varve.sql.Relation;
import dev.varve.sql.Sql;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The order of a change log's rows within a key. A delete often carries nothing but its key. So where it has no value in {@code order_by}, it takes
 * the greatest among the rows that were delivered before it.
 */
record ChangeOrder(Input input, Relation stored) {
    private List<String> orderBy() {
        return input.rules().orderBy();
    }

    /** Expressions over {@link #from} that sort the rows, oldest first. */
    List<String> terms() {
        return around(IntStream.range(0, orderBy().size()).mapToObj(ChangeOrder::rank));
    }

    /** As {@link #terms}, but rows tie where they agree in the first column of {@code order_by}. */
    List<String> coarseTerms() {
        return orderBy().isEmpty() ? terms() : List.of(rank(0));
    }

    /** Tells the changes from the full load that comes before them, in a format that has one. */
    Optional<String> phase() {
        return Optional.of("NOT " + Sql.matches("_file", DmsFiles.FULL_LOAD))
                .filter(any -> input.is(IntakeSettings.Format.DMS));
    }

    private List<String> around(Stream<String> ranks) {
        List<String> terms = new ArrayList<>(phase().stream().toList());
        ranks.forEach(terms::add);
        Stream.of(SystemColumns.SLICE, SystemColumns.FILE.name(), SystemColumns.ROW.name())
                .map(Sql::name)
                .forEach(terms::add);
        if (input.is(IntakeSettings.Format.DEBEZIUM)) {
            // An update of a key gives a delete and a row with one number, and their keys may be equal once they are
            // typed.
            terms.add("_op <> 'D'");
        }
        return terms;
    }

    private static String rank(int position) {
        return Sql.name("v$order" + position);
    }

    /** The stored rows, with the value by which each counts in each column of {@code order_by}. Only the keys that have such a delete are sorted for it. */
    String from() {
        if (orderBy().isEmpty()) {
            return stored.from();
        }
        String asGiven = IntStream.range(0, orderBy().size())
                .mapToObj(i -> Sql.name(orderBy().get(i)) + " AS " + rank(i))
                .collect(joining(", ", "SELECT *, ", " FROM "));
        List<String> deletes = Stream.concat(
                        Stream.of("_op = 'D'")
                                .filter(condition -> stored.schema().has(SystemColumns.OP.name())),
                        input.rules().deleteWhen().map(Sql::group).stream())
                .toList();
        if (deletes.isEmpty()) {
            return Sql.group(asGiven + stored.from());
        }
        String isDelete = "(" + String.join(" OR ", deletes) + ") IS TRUE";
        String isBare = "(%s) AND %s".formatted(Sql.anyNull(orderBy()), isDelete);
        String ranked =
                stored.matching(stored.where(isBare), input.rules().key()).from();
        List<String> group = new ArrayList<>(List.of(Sql.names(input.rules().key())));
        for (int i = 0; i < orderBy().size(); i++) {
            ranked = """
                    (SELECT *, CASE WHEN %s IS NULL AND %s THEN max(%1$s) OVER (PARTITION BY %s ORDER BY %s ROWS UNBOUNDED PRECEDING) ELSE %1$s END AS %s
                    FROM %s)""".formatted(
                            Sql.name(orderBy().get(i)),
                            isDelete,
                            String.join(", ", group),
                            String.join(", ", around(Stream.empty())),
                            rank(i),
                            ranked);
            group.add(rank(i));
        }
        return "(%s%s WHERE NOT (%s) UNION ALL SELECT * FROM %s WHERE %3$s)"
                .formatted(asGiven, stored.from(), isBare, ranked);
    }
}
