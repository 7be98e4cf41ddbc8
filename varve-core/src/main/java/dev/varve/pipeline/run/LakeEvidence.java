package dev.varve.pipeline.run;

import dev.varve.lake.landing.FileStillChanging;
import dev.varve.lake.storage.Scratch;
import dev.varve.lake.table.TableSnapshot;
import dev.varve.lake.workspace.QueryContext;
import dev.varve.lake.workspace.Workspace;
import dev.varve.pipeline.load.DeliveryLoader;
import dev.varve.pipeline.load.EditEffects;
import dev.varve.pipeline.load.ResentFile;
import dev.varve.pipeline.plan.SourceChecks;
import dev.varve.pipeline.plan.SourceEvidence;
import dev.varve.project.Definitions;
import dev.varve.project.Project;
import dev.varve.project.Source;
import dev.varve.shared.receipt.LandedFile;
import dev.varve.shared.receipt.LoadedFile;
import dev.varve.shared.receipt.Receipt;
import dev.varve.shared.time.Slice;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** Answers a source's planner from the lake and the landing files. */
record LakeEvidence(Workspace workspace, Source source) implements SourceEvidence {
    @Override
    public boolean isProduction() {
        return workspace.catalog().isProduction();
    }

    @Override
    public boolean wasLoadedToday(Receipt receipt) {
        return !workspace.catalog().isInProduction(source.name(), receipt.version())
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
            return Optional.of(workspace
                    .engines()
                    .work(
                            source,
                            scratch,
                            context -> new ResentFile(loader(source, context, Optional.empty()))
                                    .compare(slice, loaded, present)));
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
            files.forEach((slice, gone) -> effects.map(known -> workspace
                            .engines()
                            .work(
                                    scratch,
                                    context -> known.on(slice, gone, loader(edited, context, checks.usedBy(slice)))))
                    .orElse(Optional.of("the settings that they were loaded under are not on record"))
                    .ifPresent(why -> changed.put(slice, why)));
        }
        return changed;
    }

    private DeliveryLoader loader(Source reading, QueryContext context, Optional<Receipt.Computed> checked) {
        return new DeliveryLoader(workspace.project(), workspace.lister(), reading, context, checked);
    }

    /** Finds the source that had this hash of its settings, under any name. */
    private Optional<EditEffects> recall(Definitions definitions, String hash, Source edited) {
        TableSnapshot table = workspace.catalog().snapshot(source.name());
        Project then = workspace.services().read(definitions, workspace.project());
        return then.sources().stream()
                .map(old -> workspace.catalog().asStored(old, table))
                .filter(old -> old.settingsHash(then.zone()).equals(hash))
                .findFirst()
                .map(old -> new EditEffects(table, old, then.zone(), edited, workspace.zone()));
    }
}
