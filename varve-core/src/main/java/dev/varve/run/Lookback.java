package dev.varve.run;

import static java.util.stream.Collectors.joining;

import dev.varve.maintain.RowDiff;
import dev.varve.maintain.Workbench;
import dev.varve.project.Source;
import dev.varve.table.TableSnapshot;
import dev.varve.value.ColumnNames;
import dev.varve.value.Relation;
import dev.varve.value.Scalar;
import dev.varve.value.Schema;
import dev.varve.value.Sql;
import java.util.List;

/**
 * Takes out of a database's rows those that the table has already, since each take goes back over the end of the last.
 *
 * @param watermark the column, as the database names it
 */
record Lookback(Workbench bench, Source source, String watermark) {
    /** @param before how many rows earlier takes had, after which these are numbered */
    Gate.Passed unseen(Gate.Passed taken, long before) {
        TableSnapshot table = bench.lake().snapshot(source.name());
        TableSnapshot quarantine = bench.lake().snapshot(source.name().rejects());
        Relation rows = bench.scan(taken.rows());
        Relation fresh = table.files().isEmpty() ? rows : unseen(rows, window(table, rows));
        return new Gate.Passed(
                bench.write(renumbered(fresh, before)),
                taken.rejects().stream()
                        .map(bench::scan)
                        .map(rejects -> quarantine.exists()
                                ? rejects.without(bench.scan(quarantine, quarantine.files()), List.of("raw"))
                                : rejects)
                        .map(rejects -> bench.write(renumbered(rejects, before)))
                        .toList(),
                taken.unmet());
    }

    /** The stored rows that the take could have met again. */
    private Relation window(TableSnapshot table, Relation rows) {
        Schema columns =
                rows.schema().plus(source.tableGrain().column().stream().toList());
        Relation stored = bench.scan(table, table.files()).as(columns);
        return rows.schema()
                .column(ColumnNames.normalize(watermark))
                .filter(column -> column.type() != Scalar.STRING)
                .map(column -> Sql.name(column.name()))
                .map(name ->
                        stored.where("%s >= (SELECT min(%1$s) FROM %s) OR %1$s IS NULL".formatted(name, rows.from())))
                .orElse(stored);
    }

    private Relation unseen(Relation rows, Relation stored) {
        List<String> key = source.rules().key();
        if (source.delivery() == Source.Delivery.EVENTS && !key.isEmpty()) {
            return rows.without(stored, key);
        }
        // A row that changes, and changes back within one value of the watermark, equals an older row and is news all
        // the same.
        Relation newest = key.isEmpty()
                ? stored
                : new Relation(
                        """
                SELECT s.* FROM %s AS s JOIN (SELECT %s, count(*) AS "v$count" FROM %s GROUP BY ALL) AS n ON %s
                QUALIFY row_number() OVER (PARTITION BY %s ORDER BY s._slice DESC, s._row DESC) <= "v$count\"""".formatted(
                                        stored.from(),
                                        Sql.names(key),
                                        rows.from(),
                                        Sql.same("s", "n", key),
                                        key.stream()
                                                .map(column -> "s." + Sql.name(column))
                                                .collect(joining(", "))),
                        stored.schema());
        return RowDiff.between(newest.as(rows.schema()), rows, List.of())
                .where(RowDiff.CHANGE_TYPE.name() + " = " + Sql.text(RowDiff.INSERT))
                .as(rows.schema());
    }

    private static Relation renumbered(Relation rows, long before) {
        return new Relation(
                "SELECT * REPLACE (_row + %s AS _row) FROM %s".formatted(before, rows.from()), rows.schema());
    }
}
