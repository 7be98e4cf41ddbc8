package dev.varve.run;

import static java.util.stream.Collectors.toSet;

import dev.varve.catalog.Overlay;
import dev.varve.catalog.Workspace;
import dev.varve.project.Source;
import dev.varve.project.TableDefinition;
import dev.varve.receipt.LandedFile;
import dev.varve.receipt.LoadedFile;
import dev.varve.receipt.Receipt;
import dev.varve.schema.TableName;
import dev.varve.table.TableSnapshot;
import dev.varve.time.Slice;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/** Finds the deliveries that one version of a source has and another lacks, and that no run could load again. */
public final class OnlyCopies {
    private OnlyCopies() {}

    /** Returns their slices. A topic or a database with a watermark is read again from where the other version stopped. */
    public static List<Slice> lostFrom(TableSnapshot going, TableSnapshot staying, Workspace workspace) {
        Optional<TableDefinition> definition = workspace.project().definition(going.name());
        if (!going.isManaged()
                || going.settledColumns().isEmpty()
                || definition
                        .filter(table -> table instanceof Source source
                                && source.feed().filter(feed -> !feed.isWhole()).isPresent())
                        .isPresent()) {
            return List.of();
        }
        Set<String> kept = staying.state().receipts().values().stream()
                .flatMap(receipt -> receipt.files().stream())
                .map(file -> file.file().hash())
                .collect(toSet());
        Predicate<LoadedFile> goes =
                file -> file.rows() > 0 && !kept.contains(file.file().hash());
        List<String> locations = going.state().receipts().values().stream()
                .flatMap(receipt -> receipt.files().stream())
                .filter(goes)
                .map(LoadedFile::location)
                .distinct()
                .toList();
        Set<String> there = going.position().isPresent()
                ? Set.of()
                : workspace.lister().landed(locations).stream()
                        .map(LandedFile::hash)
                        .collect(toSet());
        return going.state().receipts().values().stream()
                .filter(receipt -> receipt.files().stream()
                        .filter(goes)
                        .anyMatch(file -> !there.contains(file.file().hash())))
                .map(Receipt::slice)
                .toList();
    }

    /** Describes those that only an environment has. */
    public static List<String> in(Workspace environment) {
        return environment.catalog().overlay().orElseThrow().forked().stream()
                .flatMap(table -> in(environment, table).stream())
                .toList();
    }

    /** A fork that cannot be read has nothing to lose. */
    static Optional<String> in(Workspace environment, TableName table) {
        Overlay overlay = environment.catalog().overlay().orElseThrow();
        return overlay.fork(table)
                .filter(any -> environment.tryToRead(table).isEmpty())
                .map(fork -> lostFrom(fork.table(), overlay.production().snapshot(table), environment).stream()
                        .filter(slice ->
                                fork.owns(fork.table().state().receipt(slice).orElseThrow()))
                        .toList())
                .filter(slices -> !slices.isEmpty())
                .map(slices -> describe(table, slices));
    }

    public static String describe(TableName table, List<Slice> slices) {
        return slices.get(0).isWhole() ? table.toString() : table + " " + Slice.fold(slices);
    }
}
