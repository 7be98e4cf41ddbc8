package dev.varve.maintain;

import dev.varve.table.Commit;
import dev.varve.table.Lake;
import dev.varve.table.TableSnapshot;
import dev.varve.value.TableName;
import java.util.Optional;
import java.util.function.Predicate;

/** Makes an old version current, in a new commit. */
public final class Restore {
    private Restore() {}

    public static TableSnapshot table(Lake lake, TableSnapshot older) {
        return lake.commit(new Commit(lake.snapshot(older.name()), "RESTORE")
                .restore(older)
                .parameter("version", String.valueOf(older.version())));
    }

    /** Restores the rejects that went with that version, which share its content ids. Gives a warning if they are gone. */
    public static Optional<String> rejectsOf(Lake lake, TableSnapshot older) {
        TableName name = older.name().rejects();
        Predicate<TableSnapshot> belongs = rejects -> older.state().receipts().values().stream()
                        .filter(receipt -> !receipt.isDropped())
                        .allMatch(receipt -> rejects.state()
                                .receipt(receipt.slice())
                                .map(own -> own.contentId().equals(receipt.contentId()))
                                .orElse(receipt.slice().isWhole()))
                && older.state()
                        .receipts()
                        .keySet()
                        .containsAll(rejects.state().receipts().keySet());
        if (!older.isManaged() || !lake.snapshot(name).exists() || belongs.test(lake.snapshot(name))) {
            return Optional.empty();
        }
        Optional<TableSnapshot> found = lake.folder(name).versions().descendingSet().stream()
                .map(version -> lake.snapshot(name, version))
                .filter(belongs)
                .findFirst()
                .filter(rejects -> rejects.files().stream().allMatch(lake.folder(name)::has));
        found.ifPresent(rejects -> table(lake, rejects));
        return found.isPresent()
                ? Optional.empty()
                : Optional.of(name + " has no version that goes with this one, and stays as it is.");
    }
}
