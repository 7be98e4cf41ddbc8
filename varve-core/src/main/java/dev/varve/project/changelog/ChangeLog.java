package dev.varve.project.changelog;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import dev.varve.shared.receipt.ColumnIds;
import dev.varve.shared.schema.Column;
import dev.varve.shared.schema.SystemColumns;
import dev.varve.shared.sql.Relation;
import dev.varve.shared.sql.Sql;
import dev.varve.shared.sql.SqlText;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/**
 * The one description of a change log, and the SQL that follows from it.
 *
 * @param alphabetical the columns of {@code orderBy} that sort by the alphabet
 * @param deleteWhen a condition for the rows that are deletes, besides those whose {@code _op} says so
 * @param fileOrder an expression by which the files of one delivery sort
 */
public record ChangeLog(
        List<String> key,
        List<String> orderBy,
        Set<String> alphabetical,
        Optional<String> deleteWhen,
        ChangeLogFormat format,
        String fileOrder) {
    /** Returns the state that the stored rows lead to. */
    public Relation state(Relation stored) {
        return lastOfEachKey(sinceFreshStart(stored));
    }

    /** Returns the changes themselves, with null for each value that one leaves as it was. */
    public Relation changes(Relation stored) {
        return format.isPlain()
                ? stored
                : new Relation(
                        stored.schema().columns().stream()
                                .map(column -> {
                                    String name = Sql.name(column.name());
                                    return format.placeholder(name, column.type())
                                            .filter(any -> !SystemColumns.includes(column.name()))
                                            .map(leftOut -> "CASE WHEN %s THEN NULL ELSE %s END AS %2$s"
                                                    .formatted(leftOut, name))
                                            .orElse(name);
                                })
                                .collect(joining(", ", "SELECT ", " FROM " + stored.from())),
                        stored.schema());
    }

    /** Returns the rows among these that start the table afresh, or empty if the format has none. */
    public Optional<Relation> freshStarts(Relation stored) {
        return format.freshStart()
                .filter(any -> stored.schema().has(SystemColumns.OP.name()))
                .map(stored::where);
    }

    /** @param stored all keys' rows, since a fresh start has no key */
    public Relation sinceFreshStart(Relation stored) {
        return freshStarts(stored)
                .map(starts -> format.sinceLast(starts, stored, this))
                .orElse(stored);
    }

    /**
     * Returns the last row of each key, less the deleted.
     *
     * @param stored as {@link #sinceFreshStart} gives them, for all keys or for some
     */
    public Relation lastOfEachKey(Relation stored) {
        ChangeOrder order = new ChangeOrder(this, stored);
        String newestFirst = "PARTITION BY %s ORDER BY %s"
                .formatted(
                        Sql.names(key),
                        order.terms().stream()
                                .map(term -> "(" + term + ") DESC NULLS LAST")
                                .collect(joining(", ")));
        String columns = stored.schema().columns().stream()
                .map(column -> order.unknown(column)
                                .map(unknown -> lastKnown(column, unknown, order.removes(), newestFirst) + " AS ")
                                .orElse("")
                        + Sql.name(column.name()))
                .collect(joining(", "));
        Relation last = new Relation(
                "SELECT %s FROM (SELECT %s, row_number() OVER (%s) AS \"v$age\" FROM %s AS stored) WHERE \"v$age\" = 1"
                        .formatted(Sql.names(stored.schema().names()), columns, newestFirst, order.from()),
                stored.schema());
        Relation alive = stored.schema().has(SystemColumns.OP.name()) ? last.where("_op IS DISTINCT FROM 'D'") : last;
        return deleteWhen
                .map(condition -> alive.where(Sql.group(condition) + " IS NOT TRUE"))
                .orElse(alive);
    }

    /** The newest value that is known, back to the key's last delete. A real null is a value too. In an ordered frame, {@code arbitrary} gives the first. */
    private static String lastKnown(Column column, String unknown, String removes, String newestFirst) {
        return "arbitrary(CASE WHEN NOT (%s) THEN stored.%s END) FILTER (WHERE %1$s OR %s IS NOT TRUE) OVER (%s ROWS BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING)"
                .formatted(removes, Sql.name(column.name()), unknown, newestFirst);
    }

    /** The columns that decide the state. A condition gives all its words. */
    public Set<String> decidingColumns() {
        return Stream.of(
                        key,
                        orderBy,
                        List.of(
                                SystemColumns.OP.name(),
                                SystemColumns.GIVEN_NULLS.name(),
                                SystemColumns.OF_SNAPSHOT.name(),
                                ColumnIds.ROW_ORDER),
                        new SqlText(deleteWhen.orElse("")).names())
                .flatMap(Collection::stream)
                .collect(toSet());
    }

    /** Returns a text that differs wherever the same rows could give another state. */
    public String fingerprint() {
        return List.of(key, orderBy, new TreeSet<>(alphabetical), deleteWhen, format)
                .toString();
    }

    /** Leaves out the rows that precede one fresh start. */
    static Relation without(Relation stored, String lastStart, String precedes) {
        return new Relation(
                "SELECT * FROM %s AS \"l$\" ANTI JOIN %s AS \"r$\" ON %s"
                        .formatted(stored.from(), Sql.group(lastStart), precedes),
                stored.schema());
    }
}
