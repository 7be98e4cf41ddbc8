package dev.varve.lake.table;

import static java.util.stream.Collectors.toCollection;

import dev.varve.shared.error.Failure;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.text.Words;
import dev.varve.shared.time.Slice;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/**
 * Data files that a table's latest version names, and that are missing or have another size.
 *
 * @param message says which, and how to repair the table
 */
public record TableDamage(Set<Slice> slices, String message) {
    /** It lists the table's folder, and opens no file. */
    public static Optional<TableDamage> find(TableFolder folder, TableSnapshot table) {
        if (table.files().isEmpty()) {
            return Optional.empty();
        }
        Map<String, Long> sizes = folder.sizes();
        List<DataFile> damaged = table.files().stream()
                .filter(file -> sizes.getOrDefault(file.key(), -1L) != file.size())
                .toList();
        if (damaged.isEmpty()) {
            return Optional.empty();
        }
        Set<DataFile> lookUp = Set.copyOf(damaged);
        NavigableSet<Slice> slices = table.state().slices().stream()
                .filter(slice -> table.files(slice).stream().anyMatch(lookUp::contains))
                .collect(toCollection(TreeSet::new));
        String first = damaged.get(0).key();
        String problem = "It is damaged: its file %s %s%s."
                .formatted(
                        first,
                        sizes.containsKey(first) ? "has the wrong size" : "is missing",
                        damaged.size() == 1
                                ? ""
                                : ", and " + Words.count(damaged.size() - 1L, "more file") + " cannot be read either");
        return Optional.of(
                new TableDamage(slices, problem + " Put back what is lost from a backup, or " + repair(table, slices)));
    }

    private static String repair(TableSnapshot table, NavigableSet<Slice> slices) {
        if (!table.isManaged() || table.position().isPresent() || slices.isEmpty()) {
            return "go back to an earlier version with varve restore.";
        }
        String range = slices.first().isWhole() ? "" : " --from %s --to %s".formatted(slices.first(), slices.last());
        return "make it again with: varve run %s%s --force. If what it was made from is gone too, the rows are lost. To go on without them, %s."
                .formatted(
                        table.name().owner(),
                        range,
                        table.settledColumns().isPresent()
                                ? "add their files to exclude"
                                : "set a later start, and run with --allow-loss");
    }

    static Failure ofLog(TableName table, TableFolder folder, Failure cause) {
        return new Failure(
                ("%s. If the log of %s is damaged, put its folder back from a backup. Without one, delete the damaged entry in %s/%s and all after it,"
                                + " and run again: the table then goes on from the version before.")
                        .formatted(
                                Failure.messageOf(cause).replaceFirst("\\.$", ""),
                                table,
                                folder.location(),
                                TableFolder.LOG),
                cause);
    }
}
