package dev.varve.run;

import dev.varve.catalog.Workspace;
import dev.varve.landing.FileStillChanging;
import dev.varve.load.EditEffects;
import dev.varve.load.ResentFile;
import dev.varve.plan.SourceChecks;
import dev.varve.plan.SourceEvidence;
import dev.varve.project.Definitions;
import dev.varve.project.Project;
import dev.varve.project.Source;
import dev.varve.receipt.LandedFile;
import dev.varve.receipt.LoadedFile;
import dev.varve.receipt.Receipt;
import dev.varve.storage.Scratch;
import dev.varve.table.TableSnapshot;
import dev.varve.time.Slice;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Answers a source's planner from the lake and the landing files. */
record LakeEvidence(Workspace workspace, Source source) implements SourceEvidence {
    @Override
    public boolean isProduction() {
        return workspace.catalog().overlay().isEmpty();
    }

    @Override
    public boolean wasLoadedToday(Receipt receipt) {
        boolean ofEnvironment = workspace
                .catalog()
                .overlay()
                .flatMap(overlay -> overlay.fork(source.name()))
                .filter(fork -> fork.owns(receipt))
                .isPresent();
        return ofEnvironment
                || workspace
                        .catalog()
                        .folder(source.name())
                        .entry(receipt.version())
                        .filter(entry -> !LocalDate.ofInstant(entry.timestamp(), workspace.zone())
                                .isBefore(workspace.today()))
                        .isPresent();
    }

    @Override
    public Optional<Overlap> compare(Slice slice, LoadedFile loaded, LandedFile present) {
        try (Scratch scratch = workspace.storage().readersScratch()) {
            return Optional.of(workspace.work(
                    source,
                    scratch,
                    context -> new ResentFile(workspace, source, context).compare(slice, loaded, present)));
        } catch (FileStillChanging e) {
            return Optional.empty();
        }
    }

    @Override
    public Map<Slice, String> changedByEdit(
            String before, Source edited, SourceChecks checks, Map<Slice, List<LoadedFile>> files) {
        Optional<EditEffects> effects = workspace.projectHistory().entries().stream()
                .flatMap(entry -> workspace.projectHistory().read(entry.id()).stream())
                .map(Definitions::withoutModels)
                .distinct()
                .flatMap(definitions -> recall(definitions, before, edited).stream())
                .findFirst();
        Map<Slice, String> changed = new TreeMap<>();
        try (Scratch scratch = Scratch.temporary()) {
            files.forEach((slice, gone) -> effects.map(known ->
                            workspace.work(scratch, context -> known.on(slice, gone, checks.usedBy(slice), context)))
                    .orElse(Optional.of("the settings that they were loaded under are not on record"))
                    .ifPresent(why -> changed.put(slice, why)));
        }
        return changed;
    }

    /** Finds the source that had this hash of its settings, under any name. */
    private Optional<EditEffects> recall(Definitions definitions, String hash, Source edited) {
        TableSnapshot table = workspace.catalog().snapshot(source.name());
        Project then = workspace.services().read(definitions, workspace.project());
        return then.definitions().values().stream()
                .flatMap(definition -> definition instanceof Source old
                        ? Stream.of(old.withZoned(old.zonedColumns(table.state())))
                        : Stream.empty())
                .filter(old -> old.settingsHash(then.zone()).equals(hash))
                .findFirst()
                .map(old -> new EditEffects(workspace, old, then.zone(), edited));
    }
}
