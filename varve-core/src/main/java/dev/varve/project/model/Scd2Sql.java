package dev.varve.project.model;

import static java.util.stream.Collectors.joining;

import dev.varve.project.Model;
import dev.varve.shared.receipt.TableState;
import dev.varve.shared.schema.Column;
import dev.varve.shared.schema.ColumnType;
import dev.varve.shared.schema.Schema;
import dev.varve.shared.schema.SystemColumns;
import dev.varve.shared.sql.Relation;
import dev.varve.shared.sql.Sql;
import dev.varve.shared.time.ClosedPeriod;
import dev.varve.shared.time.Grain;
import dev.varve.shared.time.Slice;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.TreeSet;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The SQL of an {@code scd2} table, which is a snapshot table with each key's unchanged neighbours folded into one row.
 * That loses nothing, so any slice can be replaced, inserted or removed without computing the others again.
 */
public final class Scd2Sql {
    public static final String FROM = SystemColumns.VALID_FROM;
    public static final String TO = SystemColumns.VALID_TO;

    private final Grain grain;
    private final boolean sparse;
    private final Optional<ClosedPeriod> closed;
    private final NavigableSet<Slice> before;
    private final NavigableSet<Slice> after;
    private final NavigableSet<Slice> changed = new TreeSet<>();

    /** @param before the slices that the table holds now */
    public Scd2Sql(
            Model model,
            Optional<ClosedPeriod> closed,
            Collection<Slice> before,
            Collection<Slice> built,
            Collection<Slice> dropped) {
        this.closed = closed;
        this.grain = model.grain();
        this.sparse = model.schedule().sparse();
        this.before = new TreeSet<>(before);
        this.after = new TreeSet<>(before);
        after.addAll(built);
        after.removeAll(dropped);
        changed.addAll(built);
        changed.addAll(dropped);
    }

    public static List<Column> columns(Grain grain) {
        ColumnType type = grain.column().orElseThrow().type();
        return List.of(new Column(FROM, type), new Column(TO, type));
    }

    public static boolean isValidity(String column) {
        return column.equals(FROM) || column.equals(TO);
    }

    /** The rows that a snapshot would hold for a slice. */
    public static Relation at(Slice slice, Relation stretches) {
        return stretches
                .where("_valid_from <= %s AND coalesce(_valid_to > %1$s, true)".formatted(Sql.literal(slice)))
                .only(name -> !isValidity(name));
    }

    /** The parts of some stretches that lie before a slice. */
    public static Relation before(Slice slice, Relation stretches) {
        return new Relation(
                "SELECT %s FROM %s AS s WHERE _valid_from < %s"
                        .formatted(
                                stretches.schema().names().stream()
                                        .map(name -> name.equals(TO)
                                                ? "least(coalesce(_valid_to, %s), %<s) AS _valid_to"
                                                        .formatted(Sql.literal(slice))
                                                : Sql.name(name))
                                        .collect(joining(", ")),
                                stretches.from(),
                                Sql.literal(slice)),
                stretches.schema());
    }

    /** Returns what a table holds of the time before its first slice, if it may hold any. */
    public static Optional<Relation> earlier(TableState table, Supplier<Relation> stored) {
        return table.slices().stream()
                .filter(slice -> !slice.isWhole() && RecipeCodec.hasEarlierHistory(table))
                .findFirst()
                .map(first -> before(first, stored.get()));
    }

    /** The first slice after the change. */
    public Slice first() {
        return after.first();
    }

    public boolean leavesNothing() {
        return after.isEmpty();
    }

    /** Returns whether rows that all ended by this date or instant stay as they are. */
    public boolean leavesAlone(String latestEnd) {
        return grain.at(
                                latestEnd.contains("T")
                                        ? LocalDateTime.ofInstant(Instant.parse(latestEnd), ZoneOffset.UTC)
                                        : LocalDate.parse(latestEnd).atStartOfDay())
                        .compareTo(
                                sparse
                                        ? changed.first()
                                        : Optional.ofNullable(before.lower(changed.first()))
                                                .map(slice -> slice.plus(1))
                                                .orElse(changed.first()))
                < 0;
    }

    /** When a slice's rows stop being valid: with the next slice if the table is sparse, and otherwise with its own end. Never, for the last. They last through the closed slices that cannot be added. */
    private @Nullable Slice end(Slice slice) {
        Slice next = after.higher(slice);
        if (sparse || next == null) {
            return next;
        }
        return closed.filter(period -> period.covers(slice.plus(1)))
                .map(period -> Collections.min(List.of(next, grain.at(period.end(), period.zone()))))
                .orElse(slice.plus(1));
    }

    /**
     * The stored rows that the change may touch, as they are after it.
     *
     * @param stored has the table's columns
     * @param built the rows of each built slice, in the same columns less those of validity
     * @param earlier the stretches before the first slice, in the table's columns
     */
    public Relation fold(Relation stored, Map<Slice, Relation> built, List<String> key, Optional<Relation> earlier) {
        Schema values = stored.schema().filter(name -> !isValidity(name));
        String carried = Sql.names(values.names());
        List<String> pieces = new ArrayList<>(
                List.of("SELECT _valid_from AS \"v$from\", _valid_to AS \"v$to\", %s FROM %s WHERE false"
                        .formatted(carried, stored.from())));
        earlier.filter(any -> !after.isEmpty())
                .ifPresent(rows -> pieces.add("SELECT _valid_from, _valid_to, %s FROM %s AS e"
                        .formatted(carried, before(first(), rows).from())));
        List<String> runs = keptRuns();
        if (!runs.isEmpty()) {
            pieces.add("""
                    SELECT greatest(s._valid_from, "r$first"), CASE WHEN s._valid_to <= "r$last" THEN s._valid_to ELSE "r$next" END, %s
                    FROM %s AS s JOIN (VALUES %s) AS r("r$first", "r$last", "r$next")
                    ON s._valid_from <= "r$last" AND coalesce(s._valid_to > "r$first", true)""".formatted(carried, stored.from(), String.join(", ", runs)));
        }
        built.forEach((slice, rows) -> pieces.add(
                "SELECT %s, %s, %s FROM %s".formatted(literal(slice), literal(end(slice)), carried, rows.from())));
        String data = Sql.names(values.data().names());
        ColumnType time = columns(grain).get(0).type();
        Relation all = new Relation(
                Sql.union(pieces),
                Schema.of(new Column("v$from", time), new Column("v$to", time)).plus(values.columns()));
        return new Relation(
                        """
                SELECT %s, min("v$from") AS _valid_from, CASE WHEN count("v$to") = count(*) THEN max("v$to") END AS _valid_to, min(_inserted_at) AS _inserted_at
                FROM (SELECT *, count(*) FILTER (WHERE "v$opens") OVER (PARTITION BY %s ORDER BY "v$from" ROWS UNBOUNDED PRECEDING) AS "v$stretch"
                  FROM (SELECT *, lag("v$to") OVER (PARTITION BY %s ORDER BY "v$from") IS DISTINCT FROM "v$from" AS "v$opens" FROM (%s) AS p))
                GROUP BY %s, "v$stretch"
                """.formatted(
                                data, Sql.names(key), data, all.withSortedMaps().select(), data),
                        values.data().plus(columns(grain)).plus(List.of(SystemColumns.INSERTED_AT)))
                .as(stored.schema());
    }

    /** Returns the runs of unchanged slices that are neighbours both before and after the change, each with the slice that follows it. */
    private List<String> keptRuns() {
        List<String> runs = new ArrayList<>();
        Slice first = null;
        for (Slice slice : before) {
            if (changed.contains(slice)) {
                continue;
            }
            first = first == null ? slice : first;
            Slice next = after.higher(slice);
            if (next == null || changed.contains(next) || !next.equals(before.higher(slice))) {
                runs.add("(%s, %s, %s)".formatted(literal(first), literal(slice), literal(end(slice))));
                first = null;
            }
        }
        return runs;
    }

    private String literal(@Nullable Slice slice) {
        return slice == null ? Sql.literal(null, grain.column().orElseThrow().type()) : Sql.literal(slice);
    }
}
