package dev.varve.pipeline.load;

import static java.util.stream.Collectors.joining;

import dev.varve.lake.engine.Row;
import dev.varve.lake.table.TableSnapshot;
import dev.varve.lake.workspace.QueryContext;
import dev.varve.pipeline.commit.RowDiff;
import dev.varve.pipeline.quality.QualityChecks;
import dev.varve.project.Source;
import dev.varve.shared.schema.Scalar;
import dev.varve.shared.schema.Schema;
import dev.varve.shared.schema.SystemColumns;
import dev.varve.shared.sql.Relation;
import dev.varve.shared.sql.Sql;
import java.util.List;
import java.util.function.Predicate;

/**
 * Removes the rows that the table already has from those read from a database. Each read overlaps the previous one by the lookback.
 *
 * @param watermark the column, as the database names it
 */
record LookbackFilter(QueryContext context, Source source, String watermark) {
    /** @param before how many rows earlier takes had, after which these are numbered */
    QualityChecks.CheckedRows unseen(QualityChecks.CheckedRows taken, long before) {
        TableSnapshot table = context.catalog().snapshot(source.name());
        TableSnapshot rejectsTable = context.catalog().snapshot(source.name().rejects());
        Relation rows = context.scan(taken.rows());
        Relation fresh = table.files().isEmpty() ? rows : unseen(rows, window(table, rows));
        return new QualityChecks.CheckedRows(
                context.write(renumbered(fresh, before)),
                taken.rejects().stream()
                        .map(context::scan)
                        .map(rejects -> rejectsTable.exists()
                                ? rejects.without(context.scan(rejectsTable, rejectsTable.files()), List.of("raw"))
                                : rejects)
                        .map(rejects -> context.write(renumbered(rejects, before)))
                        .toList(),
                taken.unmet());
    }

    /** Returns the stored rows that this read may have fetched again. */
    private Relation window(TableSnapshot table, Relation rows) {
        Schema columns =
                rows.schema().plus(source.tableGrain().column().stream().toList());
        Relation stored = context.scan(table, table.files()).as(columns);
        return rows.schema()
                .column(source.intake().columnFor(watermark))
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
        // Only the newest stored rows of each key are compared. A row that changes and changes back within one value
        // of the watermark equals an older row, and is still a new change.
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
        Relation changes = RowDiff.between(newest.as(rows.schema()), rows, List.of());
        Relation fresh = only(RowDiff.INSERT, changes).as(rows.schema());
        return key.isEmpty()
                ? lessThoseThatGainedColumns(
                        fresh,
                        context.scan(context.write(only(RowDiff.DELETE, changes).as(rows.schema()))))
                : fresh;
    }

    private static Relation only(String changeType, Relation changes) {
        return changes.where(RowDiff.CHANGE_TYPE.name() + " = " + Sql.text(changeType));
    }

    /**
     * A column that the database adds with a default makes each row differ from its stored self. Without a key, it would then count twice.
     *
     * @param unmatched the stored rows that this read did not give again
     */
    private Relation lessThoseThatGainedColumns(Relation fresh, Relation unmatched) {
        List<String> columns = unmatched.schema().data().names();
        Row counts = context.session()
                .query(columns.stream()
                        .map(column -> ", count(%s)".formatted(Sql.name(column)))
                        .collect(joining("", "SELECT count(*)", " FROM " + unmatched.from())))
                .get(0);
        Predicate<String> wasThere =
                column -> !columns.contains(column) || counts.number(columns.indexOf(column) + 1) > 0;
        if (counts.number(0) == 0 || columns.stream().allMatch(wasThere)) {
            return fresh;
        }
        Relation candidates = context.scan(context.write(fresh));
        return candidates
                .matching(
                        only(
                                RowDiff.INSERT,
                                RowDiff.between(unmatched.only(wasThere), candidates.only(wasThere), List.of())),
                        List.of(SystemColumns.ROW.name()))
                .orderedBy(List.of(SystemColumns.ROW.name()));
    }

    private static Relation renumbered(Relation rows, long before) {
        return new Relation(
                "SELECT * REPLACE (_row + %s AS _row) FROM %s".formatted(before, rows.from()), rows.schema());
    }
}
