package dev.varve.command.erase;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toCollection;

import dev.varve.lake.storage.LocalCopies;
import dev.varve.lake.storage.Location;
import dev.varve.lake.storage.Storage;
import dev.varve.lake.table.DataFile;
import dev.varve.lake.table.LogEntry;
import dev.varve.lake.table.TableFolder;
import dev.varve.lake.table.TableSnapshot;
import dev.varve.lake.workspace.QueryContext;
import dev.varve.pipeline.run.Planner;
import dev.varve.project.model.RecipeCodec;
import dev.varve.shared.receipt.Receipt;
import dev.varve.shared.receipt.TableState;
import dev.varve.shared.schema.ColumnType;
import dev.varve.shared.schema.Scalar;
import dev.varve.shared.schema.SystemColumns;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.sql.Sql;
import dev.varve.shared.time.Slice;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Searches for a value that its source no longer has. A delivery may have been vacuumed away while the value survives in tables built from it,
 * or in a log's statistics. Its column is unknown there, so it counts wherever it stands as a whole word.
 *
 * @param tables the source, and all that was built from it
 */
record ValueSearch(Planner planner, QueryContext context, Set<TableName> tables, String value, ColumnType type) {
    private static final int FILES_PER_QUERY = 50;

    boolean findsIt() {
        return tables.stream()
                .flatMap(table -> Stream.of(table, table.rejects()))
                .map(context.catalog()::snapshot)
                .filter(TableSnapshot::exists)
                .anyMatch(table -> isInLog(table) || isInFiles(table));
    }

    /** Returns a regular expression that Java and DuckDB read alike. A number does not match inside a date or another number. */
    private String pattern() {
        String literal = value.replaceAll("\\p{Punct}", "\\\\$0");
        return type == Scalar.STRING
                ? "(?i)(^|[^\\pL\\pN])" + literal + "($|[^\\pL\\pN])"
                : "(^|[^\\pL\\pN.:-])" + literal + "(\\.0+)?($|[^\\pL\\pN.:-])";
    }

    /** Returns whether the log still holds the value in the statistics of a vacuumed file. */
    private boolean isInLog(TableSnapshot table) {
        TableFolder folder = context.catalog().folder(table.name());
        Predicate<String> holdsIt = Pattern.compile(pattern()).asPredicate();
        return Stream.concat(
                        context
                                .catalog()
                                .snapshot(table.name(), folder.versions().first())
                                .files()
                                .stream(),
                        folder.history().flatMap(entry -> entry.files(LogEntry.ActionType.ADD)))
                .anyMatch(file -> file.loggedValues().anyMatch(holdsIt) && !folder.has(file));
    }

    /**
     * Returns whether a data file holds the value. Files built from rows that the inputs still have are skipped, so that a count of 7 is not
     * taken for the id 7.
     */
    private boolean isInFiles(TableSnapshot table) {
        if (table.settledColumns().isPresent()
                || context.catalog()
                        .snapshot(table.name().owner())
                        .settledColumns()
                        .isPresent()) {
            return false;
        }
        List<Slice> suspect = restingOnOlderRows(table.name().owner());
        boolean accumulates = table.state().recipes().values().stream()
                .anyMatch(recipe -> recipe.parts().containsKey("watermark"));
        Set<String> innocent = table.files().stream().map(DataFile::key).collect(toCollection(HashSet::new));
        (accumulates || (!suspect.isEmpty() && !table.schema().has(SystemColumns.SLICE))
                        ? table.files()
                        : table.files(suspect))
                .forEach(file -> innocent.remove(file.key()));
        TableFolder folder = context.catalog().folder(table.name());
        List<Location> files = folder.dataFiles().stream()
                .map(Storage.Entry::key)
                .filter(key -> !innocent.contains(key))
                .map(folder::locate)
                .toList();
        for (int at = 0; at < files.size(); at += FILES_PER_QUERY) {
            try (LocalCopies copies = new LocalCopies()) {
                List<String> selects = files.subList(at, Math.min(files.size(), at + FILES_PER_QUERY)).stream()
                        .map(file -> select(copies.add(file.hold())))
                        .toList();
                if (!context.session().query(Sql.union(selects) + " LIMIT 1").isEmpty()) {
                    return true;
                }
            }
        }
        return false;
    }

    /** Returns the slices of a table that were built from rows which its inputs no longer have. */
    private List<Slice> restingOnOlderRows(TableName name) {
        TableState table = context.catalog().state(name);
        Map<String, ReceiptReads> byRecipe = new HashMap<>();
        Function<Receipt, ReceiptReads> reads = receipt -> byRecipe.computeIfAbsent(
                receipt.recipe().orElseThrow(),
                hash -> new ReceiptReads(
                        planner,
                        RecipeCodec.read(name, requireNonNull(table.recipes().get(hash)))));
        return table.receipts().values().stream()
                .filter(receipt -> ReceiptReads.stampsOf(receipt)
                        .filter(stamp -> tables.contains(stamp.table().owner())
                                || !context.catalog().snapshot(stamp.table()).exists())
                        .anyMatch(stamp -> !reads.apply(receipt).isCurrent(stamp, receipt)))
                .map(Receipt::slice)
                .toList();
    }

    private String select(Path file) {
        return """
                SELECT 1 FROM read_parquet(%s, hive_partitioning = false)
                WHERE regexp_matches(concat_ws(' ', UNPACK(COLUMNS(lambda c: c NOT IN ('_inserted_at', '_sources', '_row'))::VARCHAR)), %s)""".formatted(Sql.path(file), Sql.text(pattern()));
    }
}
