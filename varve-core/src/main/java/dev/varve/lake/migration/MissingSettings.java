package dev.varve.lake.migration;

import dev.varve.lake.table.TableSnapshot;
import dev.varve.project.FilePattern;
import dev.varve.project.Project;
import dev.varve.project.Source;
import dev.varve.shared.receipt.AppliedSettings;
import dev.varve.shared.receipt.LoadedFile;
import dev.varve.shared.receipt.Receipt;
import dev.varve.shared.receipt.TableState;
import java.util.Optional;

/**
 * Earlier releases did not record every setting that a table was written under. Today's is taken for it where the stored slices agree with
 * that. Otherwise it stays unknown, so that the next plan treats today's as an edit, and guards the slices against it.
 */
final class MissingSettings {
    private MissingSettings() {}

    static TableSnapshot addPattern(TableSnapshot table, Source source) {
        AppliedSettings settings = table.state().settings();
        FilePattern pattern = source.landing().files();
        if (settings.files().isPresent()
                || (source.feed().isEmpty()
                        && !table.state()
                                .loadedFiles()
                                .map(LoadedFile::location)
                                .allMatch(pattern::matches))) {
            return table;
        }
        return table.edited(update -> update.recordSettings(settings.withFiles(pattern.toString())));
    }

    /** A table from which {@code keep} has dropped nothing needs no record of it. */
    static TableSnapshot addKeep(TableSnapshot table, Project project) {
        TableState state = table.state();
        return Optional.ofNullable(project.definitions().get(table.name()))
                .flatMap(definition -> definition.rules().keep())
                .filter(keep -> state.settings().keep().isEmpty()
                        && state.receipts().values().stream().anyMatch(Receipt::isDropped))
                .filter(keep -> keep.beyond(
                                state.slices().stream()
                                        .filter(slice -> !slice.isWhole())
                                        .toList(),
                                state,
                                project.zone())
                        .isEmpty())
                .map(keep -> table.edited(
                        update -> update.recordSettings(state.settings().withKeep(keep.entries()))))
                .orElse(table);
    }
}
