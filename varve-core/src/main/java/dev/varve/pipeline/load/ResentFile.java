package dev.varve.pipeline.load;

import dev.varve.lake.table.TableSnapshot;
import dev.varve.lake.workspace.QueryContext;
import dev.varve.pipeline.plan.SourceEvidence;
import dev.varve.pipeline.plan.SourcePlan;
import dev.varve.shared.receipt.LandedFile;
import dev.varve.shared.receipt.LoadedFile;
import dev.varve.shared.schema.Column;
import dev.varve.shared.schema.Scalar;
import dev.varve.shared.schema.Schema;
import dev.varve.shared.schema.SystemColumns;
import dev.varve.shared.sql.Relation;
import dev.varve.shared.sql.Sql;
import dev.varve.shared.time.Slice;
import java.util.List;
import java.util.Optional;

/** Compares a file with the rows that were loaded under its name. Nothing is committed. */
public record ResentFile(DeliveryLoader loader) {
    public SourceEvidence.Overlap compare(Slice slice, LoadedFile loaded, LandedFile present) {
        QueryContext context = loader.context();
        TableSnapshot table = context.catalog().snapshot(loader.source().name());
        Relation fresh = context.scan(loader.readLanded(
                        new SourcePlan.Load(slice, List.of(present), List.of(), ""),
                        table.settledColumns().orElse(List.of()),
                        table.notations().neighboursOf(slice, true),
                        () -> Optional.of(context.scan(table, table.files())))
                .rows());

        Schema columns = fresh.schema()
                .filter(name -> table.schema().has(name)
                        && (!SystemColumns.includes(name) || name.equals(SystemColumns.OP.name())));
        Relation stored = loader.rowsOf(slice, List.of(loaded)).orElse(Relation.empty(columns));
        Schema filled = filled(stored, columns);
        Relation before = stored.as(filled);
        Relation after = fresh.as(filled);
        long rows = count(before);
        long shared = rows - count(before.except(after));
        return new SourceEvidence.Overlap(
                rows,
                shared,
                loader.source()
                        .eventTime()
                        .filter(time -> keepsEarliest(before.only(time::equals), after.only(time::equals), shared))
                        .isPresent());
    }

    /** Leaves out the columns that have no value, since to gain one does not make a file's rows other ones. */
    private Schema filled(Relation rows, Schema columns) {
        Schema optional = columns.filter(name -> !loader.source().required().contains(name));
        return columns.filter(name -> !optional.has(name)
                || (rows.schema().has(name) && count(rows.where(Sql.name(name) + " IS NOT NULL")) > 0));
    }

    /** The next batch of one day has the same earliest date as the last. So where no row is left to go by, dates must agree in their numbers too. */
    private boolean keepsEarliest(Relation before, Relation after, long shared) {
        Column time = before.schema().columns().get(0);
        if (time.type() == Scalar.DATE && shared == 0) {
            return count(before.except(after)) + count(after.except(before)) == 0;
        }
        Relation earliest = new Relation(
                "SELECT min(%s) AS %1$s FROM %s AS stored".formatted(Sql.name(time.name()), before.from()),
                before.schema());
        return count(after.matching(earliest, List.of(time.name()))) > 0;
    }

    private long count(Relation rows) {
        return loader.context().session().count(rows);
    }
}
