package dev.varve.run;

import static java.util.stream.Collectors.toCollection;

import dev.varve.maintain.Workbench;
import dev.varve.storage.Holdings;
import dev.varve.storage.Storage;
import dev.varve.table.DataFile;
import dev.varve.table.LogEntry;
import dev.varve.table.TableFolder;
import dev.varve.table.TableSnapshot;
import dev.varve.value.ColumnType;
import dev.varve.value.Location;
import dev.varve.value.Scalar;
import dev.varve.value.Slice;
import dev.varve.value.Sql;
import dev.varve.value.SystemColumns;
import dev.varve.value.TableName;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Looks for a value that its source no longer has. A delivery may have been vacuumed away, and live on in what was built
 * from it, or in the statistics of a log. Its column is not known there, so any column counts in which it stands as a word.
 *
 * @param tables the source, and all that was built from it
 */
record TraceSearch(Planning planning, Workbench bench, Set<TableName> tables, String value, ColumnType type) {
    private static final int FILES_PER_QUERY = 50;

    boolean findsIt() {
        return tables.stream()
                .flatMap(table -> Stream.of(table, table.rejects()))
                .map(bench.lake()::snapshot)
                .filter(TableSnapshot::exists)
                .anyMatch(table -> isInLog(table) || isInFiles(table));
    }

    /** Java and the engine read this alike. A number is no word where it is part of a date or of another number. */
    private String pattern() {
        String literal = value.replaceAll("\\p{Punct}", "\\\\$0");
        return type == Scalar.STRING
                ? "(?i)(^|[^\\pL\\pN])" + literal + "($|[^\\pL\\pN])"
                : "(^|[^\\pL\\pN.:-])" + literal + "(\\.0+)?($|[^\\pL\\pN.:-])";
    }

    /** What a vacuumed file has left there. */
    private boolean isInLog(TableSnapshot table) {
        TableFolder folder = bench.lake().folder(table.name());
        Predicate<String> holdsIt = Pattern.compile(pattern()).asPredicate();
        return Stream.concat(
                        bench.lake().snapshot(table.name(), folder.versions().first()).files().stream(),
                        folder.history().flatMap(entry -> entry.files(LogEntry.Kind.ADD)))
                .anyMatch(file -> file.loggedValues().anyMatch(holdsIt) && !folder.has(file));
    }

    /** A live file that rests on what its inputs still have is passed over, so that a count of 7 is not taken for the id 7. */
    private boolean isInFiles(TableSnapshot table) {
        if (table.settledColumns().isPresent()
                || bench.lake().snapshot(table.name().owner()).settledColumns().isPresent()) {
            return false;
        }
        List<Slice> suspect = Cleanser.restingOnOlderRows(table.name().owner(), planning, tables);
        boolean accumulates = table.state().recipes().values().stream()
                .anyMatch(recipe -> recipe.parts().containsKey("watermark"));
        Set<String> innocent = table.files().stream().map(DataFile::key).collect(toCollection(HashSet::new));
        (accumulates || (!suspect.isEmpty() && !table.schema().has(SystemColumns.SLICE))
                        ? table.files()
                        : table.files(suspect))
                .forEach(file -> innocent.remove(file.key()));
        TableFolder folder = bench.lake().folder(table.name());
        List<Location> files = folder.dataFiles().stream()
                .map(Storage.Entry::key)
                .filter(key -> !innocent.contains(key))
                .map(folder::locate)
                .toList();
        for (int at = 0; at < files.size(); at += FILES_PER_QUERY) {
            try (Holdings holdings = new Holdings()) {
                List<String> selects = files.subList(at, Math.min(files.size(), at + FILES_PER_QUERY)).stream()
                        .map(file -> select(holdings.add(file.hold())))
                        .toList();
                if (!bench.session().query(Sql.union(selects) + " LIMIT 1").isEmpty()) {
                    return true;
                }
            }
        }
        return false;
    }

    private String select(Path file) {
        return """
                SELECT 1 FROM read_parquet(%s, hive_partitioning = false)
                WHERE regexp_matches(concat_ws(' ', UNPACK(COLUMNS(lambda c: c NOT IN ('_inserted_at', '_sources', '_row'))::VARCHAR)), %s)""".formatted(Sql.path(file), Sql.text(pattern()));
    }
}
