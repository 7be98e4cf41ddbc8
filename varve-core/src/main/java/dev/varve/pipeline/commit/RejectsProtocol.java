package dev.varve.pipeline.commit;

import static java.util.stream.Collectors.toSet;

import dev.varve.lake.catalog.Catalog;
import dev.varve.lake.table.Commit;
import dev.varve.lake.table.TableMetadata;
import dev.varve.lake.table.TableSnapshot;
import dev.varve.lake.workspace.WriteSession;
import dev.varve.shared.receipt.Receipt;
import dev.varve.shared.receipt.TableState;
import dev.varve.shared.schema.Column;
import dev.varve.shared.schema.SystemColumns;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.time.Grain;
import dev.varve.shared.time.Slice;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Keeps a table and its rejects in step, although each has a log of its own. The rejects of a slice are committed first, under
 * the build id that its rows are about to get. Where the two ids differ, a crash came between the commits.
 */
public final class RejectsProtocol {
    private RejectsProtocol() {}

    /** Commits the rejects, and then the rows. One that would change nothing is left out. */
    static void commit(WriteSession writer, Optional<Commit> rejects, Optional<Commit> rows) {
        rejects.ifPresent(writer::commitIfChanged);
        rows.ifPresent(writer::commitIfChanged);
    }

    /** How the rejects of a table with slices of this grain are stored. */
    static TableMetadata layout(Grain grain, TableSnapshot rejects) {
        List<Column> slice = grain.column().stream().toList();
        return new TableMetadata(
                SystemColumns.REJECTS.plus(slice),
                slice.stream().map(Column::name).toList(),
                rejects.metadata().properties(),
                "");
    }

    /** Returns the slices whose rejects an update must remove: those that lose their rows, that a crash left without rows, or that have another grain. */
    static List<Slice> obsolete(TableUpdate update, TableState rows, TableState rejects, Grain grain) {
        Set<Slice> renewed = update.slices().stream()
                .filter(slice -> !slice.receipt().isDropped())
                .map(PendingSlice::slice)
                .collect(toSet());
        Set<Slice> gone = Stream.concat(
                        update.removed().stream(), update.slices().stream().map(PendingSlice::slice))
                .collect(toSet());
        return rejects.receipts().values().stream()
                .filter(receipt -> (!renewed.contains(receipt.slice())
                                && (gone.contains(receipt.slice())
                                        || rows.receipt(receipt.slice()).isEmpty()))
                        || (receipt.slice().grain() != grain && !receipt.isDropped()))
                .map(Receipt::slice)
                .toList();
    }

    /** The slices whose rejects are newer than their rows. They must be loaded or built again. */
    public static Set<Slice> halfCommitted(TableState rows, TableState rejects) {
        return rejects.receipts().values().stream()
                .filter(receipt -> rows.receipt(receipt.slice()).isPresent() && !sharesBuild(rows, receipt))
                .map(Receipt::slice)
                .collect(toSet());
    }

    private static boolean sharesBuild(TableState table, Receipt other) {
        return table.receipt(other.slice())
                .filter(own -> own.buildId().equals(other.buildId()))
                .isPresent();
    }

    /** Takes back a feed's rejects whose rows were never committed. The feed is about to send the same records again. */
    public static void undoLoneRejects(WriteSession writer, TableName source) {
        Catalog catalog = writer.catalog();
        TableSnapshot rejects = catalog.snapshot(source.rejects());
        boolean lone = !rejects.state().receipts().values().stream()
                .allMatch(receipt -> sharesBuild(catalog.state(source), receipt));
        if (lone
                && catalog.folder(rejects.name())
                        .entry(rejects.version())
                        .filter(entry -> entry.operation().equals("LOAD"))
                        .isPresent()) {
            if (rejects.version() == 0) {
                writer.drop(rejects.name());
            } else {
                writer.restore(catalog.snapshot(rejects.name(), rejects.version() - 1));
            }
        }
    }

    /** Restores the rejects that went with an older version of their table. Gives a warning if they are gone. */
    public static Optional<String> restoreWith(WriteSession writer, TableSnapshot older) {
        Catalog catalog = writer.catalog();
        TableName name = older.name().rejects();
        if (!older.isManaged()
                || !catalog.snapshot(name).exists()
                || rejectsMatchRows(catalog.state(name), older.state())) {
            return Optional.empty();
        }
        Optional<TableSnapshot> found = catalog.folder(name).versions().descendingSet().stream()
                .map(version -> catalog.snapshot(name, version))
                .filter(rejects -> rejectsMatchRows(rejects.state(), older.state()))
                .findFirst()
                .filter(rejects -> rejects.files().stream().allMatch(catalog.folder(name)::has));
        found.ifPresent(writer::restore);
        return found.isPresent()
                ? Optional.empty()
                : Optional.of(name + " has no version that goes with this one, and stays as it is.");
    }

    private static boolean rejectsMatchRows(TableState rejects, TableState rows) {
        return rows.receipts().keySet().containsAll(rejects.receipts().keySet())
                && rows.stored()
                        .allMatch(receipt -> sharesBuild(rejects, receipt)
                                || (receipt.slice().isWhole()
                                        && rejects.receipt(Slice.WHOLE).isEmpty()));
    }
}
