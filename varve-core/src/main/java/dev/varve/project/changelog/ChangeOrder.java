package dev.varve.project.changelog;

import static java.util.stream.Collectors.joining;

import dev.varve.shared.schema.Column;
import dev.varve.shared.schema.SystemColumns;
import dev.varve.shared.sql.Relation;
import dev.varve.shared.sql.Sql;
import dev.varve.shared.sql.TextOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The order of a change log's rows within a key. A delete often carries nothing but its key. So where it has no value in {@code order_by}, it takes
 * the greatest among the rows that were delivered before it. A snapshot's row stands right behind the last change
 * that was delivered before it, since a change that is streamed after a snapshot may have a lower position than the snapshot has.
 */
record ChangeOrder(ChangeLog log, Relation stored) {
    private static final String STREAMED = Sql.name("v$streamed");

    /** Expressions over {@link #from} that sort the rows, oldest first. */
    List<String> terms() {
        return around(Stream.concat(
                Stream.of(STREAMED).filter(any -> hasSnapshots()),
                IntStream.range(0, log.orderBy().size()).mapToObj(ChangeOrder::rank)));
    }

    private boolean hasSnapshots() {
        return !log.orderBy().isEmpty() && stored.schema().has(SystemColumns.OF_SNAPSHOT.name());
    }

    /** Returns the expression by which a column of {@code order_by} sorts. */
    private String value(int position) {
        return TextOrder.of(log.orderBy().get(position), stored.schema(), log.alphabetical());
    }

    /** Returns a condition for a row that takes all values of its key along. One that only meets {@code delete_when} does not. */
    String removes() {
        return stored.schema().has(SystemColumns.OP.name()) ? "stored._op = 'D'" : "false";
    }

    private String deletes() {
        return conditionsOfDeletes().isEmpty()
                ? "false"
                : "((" + String.join(" OR ", conditionsOfDeletes()) + ") IS TRUE)";
    }

    private List<String> conditionsOfDeletes() {
        return Stream.concat(
                        Stream.of("_op = 'D'")
                                .filter(condition -> stored.schema().has(SystemColumns.OP.name())),
                        log.deleteWhen().map(Sql::group).stream())
                .toList();
    }

    /** Returns a condition, over the rows as {@code stored}, for a change that leaves a column as it was. It is empty if none can. */
    Optional<String> unknown(Column column) {
        String value = "stored." + Sql.name(column.name());
        List<String> forms = new ArrayList<>();
        log.format().placeholder(value, column.type()).ifPresent(forms::add);
        if (stored.schema().has(SystemColumns.GIVEN_NULLS.name())) {
            forms.add("%s IS NULL AND NOT contains(stored._given_nulls, %s)"
                    .formatted(value, Sql.text("," + column.name() + ",")));
        }
        return forms.isEmpty()
                        || SystemColumns.includes(column.name())
                        || log.key().contains(column.name())
                ? Optional.empty()
                : Optional.of("(" + String.join(" OR ", forms) + ")");
    }

    /** As {@link #terms}, but rows tie where they agree in the first column of {@code order_by}. */
    List<String> coarseTerms() {
        return log.orderBy().isEmpty() ? terms() : List.of(hasSnapshots() ? STREAMED : rank(0));
    }

    /** Tells the changes from the full load that comes before them, in a format that has one. */
    Optional<String> phase() {
        return log.format().fullLoad().map(condition -> "NOT " + condition);
    }

    private List<String> around(Stream<String> ranks) {
        List<String> terms = new ArrayList<>(phase().stream().toList());
        ranks.forEach(terms::add);
        terms.addAll(List.of(Sql.name(SystemColumns.SLICE), log.fileOrder(), Sql.name(SystemColumns.ROW.name())));
        log.format().orderWithinRecord().ifPresent(terms::add);
        return terms;
    }

    private static String rank(int position) {
        return Sql.name("v$order" + position);
    }

    /** The stored rows, with all that {@link #terms} name. */
    String from() {
        if (!hasSnapshots()) {
            return ranked();
        }
        String position = log.orderBy().size() == 1
                ? rank(0)
                : IntStream.range(0, log.orderBy().size())
                        .mapToObj(ChangeOrder::rank)
                        .collect(joining(", ", "row(", ")"));
        return """
        (SELECT *, CASE WHEN NOT "v$borrows" THEN %s WHEN "v$before" < %1$s OR NOT (_of_snapshot IS TRUE) THEN "v$before" WHEN "v$before" IS NOT NULL THEN %1$s END AS %s
        FROM (SELECT *, max(CASE WHEN NOT "v$borrows" AND %s IS NOT NULL THEN %1$s END) OVER (PARTITION BY %s ORDER BY %s ROWS UNBOUNDED PRECEDING) AS "v$before"
            FROM (SELECT *, _of_snapshot IS TRUE OR (%s) AS "v$borrows" FROM %s)))""".formatted(
                        position,
                        STREAMED,
                        rank(0),
                        Sql.names(log.key()),
                        String.join(", ", around(Stream.empty())),
                        isBare(),
                        ranked());
    }

    private String isBare() {
        return "(%s) AND %s".formatted(Sql.anyNull(log.orderBy()), deletes());
    }

    /** The stored rows, with the value by which each counts in each column of {@code order_by}. Only the keys that have a bare delete are sorted for it. */
    private String ranked() {
        if (log.orderBy().isEmpty()) {
            return stored.from();
        }
        String asGiven = IntStream.range(0, log.orderBy().size())
                .mapToObj(i -> value(i) + " AS " + rank(i))
                .collect(joining(", ", "SELECT *, ", " FROM "));
        if (conditionsOfDeletes().isEmpty()) {
            return Sql.group(asGiven + stored.from());
        }
        String isBare = isBare();
        String ranked = stored.matching(stored.where(isBare), log.key()).from();
        List<String> group = new ArrayList<>(List.of(Sql.names(log.key())));
        for (int i = 0; i < log.orderBy().size(); i++) {
            ranked = """
                    (SELECT *, CASE WHEN %s IS NULL AND %s THEN max(%1$s) OVER (PARTITION BY %s ORDER BY %s ROWS UNBOUNDED PRECEDING) ELSE %1$s END AS %s
                    FROM %s)""".formatted(
                            value(i),
                            deletes(),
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
