package dev.varve.pipeline.run;

import static java.util.stream.Collectors.toSet;

import dev.varve.lake.landing.FileLister;
import dev.varve.lake.table.TableSnapshot;
import dev.varve.project.Project;
import dev.varve.project.Source;
import dev.varve.shared.receipt.LandedFile;
import dev.varve.shared.receipt.LoadedFile;
import dev.varve.shared.receipt.Receipt;
import dev.varve.shared.time.Slice;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

/** Finds the deliveries that one version of a source has and another lacks, and that no run could load again. */
public final class IrreplaceableDeliveries {
    private IrreplaceableDeliveries() {}

    /** Returns their slices. A topic or a database with a watermark is read again from where the other version stopped. */
    public static List<Slice> lostFrom(TableSnapshot going, TableSnapshot staying, Project project, FileLister lister) {
        if (!going.isManaged()
                || going.settledColumns().isEmpty()
                || project.source(going.name())
                        .flatMap(Source::feed)
                        .filter(feed -> !feed.isWhole())
                        .isPresent()) {
            return List.of();
        }
        Set<String> kept =
                staying.state().loadedFiles().map(file -> file.file().hash()).collect(toSet());
        Predicate<LoadedFile> goes =
                file -> file.rows() > 0 && !kept.contains(file.file().hash());
        List<String> locations = going.state()
                .loadedFiles()
                .filter(goes)
                .map(LoadedFile::location)
                .distinct()
                .toList();
        Set<String> there = going.position().isPresent()
                ? Set.of()
                : lister.landed(locations).stream().map(LandedFile::hash).collect(toSet());
        return going.state().receipts().values().stream()
                .filter(receipt -> receipt.files().stream()
                        .filter(goes)
                        .anyMatch(file -> !there.contains(file.file().hash())))
                .map(Receipt::slice)
                .toList();
    }
}
