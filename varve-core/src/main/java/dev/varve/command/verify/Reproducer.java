package dev.varve.command.verify;

import static java.util.Objects.requireNonNull;

import dev.varve.lake.engine.EngineSession;
import dev.varve.lake.storage.Scratch;
import dev.varve.lake.table.DataFile;
import dev.varve.lake.table.TableSnapshot;
import dev.varve.lake.workspace.QueryContext;
import dev.varve.lake.workspace.Workspace;
import dev.varve.pipeline.bind.InputViews;
import dev.varve.pipeline.bind.PastReads;
import dev.varve.pipeline.build.SliceQuery;
import dev.varve.pipeline.commit.SliceResult;
import dev.varve.pipeline.load.DeliveryLoader;
import dev.varve.pipeline.plan.SourcePlan;
import dev.varve.project.Source;
import dev.varve.project.model.RecipeCodec;
import dev.varve.project.model.ResolvedModel;
import dev.varve.shared.error.Failure;
import dev.varve.shared.error.UserError;
import dev.varve.shared.receipt.LandedFile;
import dev.varve.shared.receipt.LoadedFile;
import dev.varve.shared.receipt.Receipt;
import dev.varve.shared.receipt.Recipe;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.time.Slice;
import dev.varve.shared.time.SliceLayout;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** Computes a slice again from its receipt alone, whatever has become of its query and its inputs since, and compares. */
public record Reproducer(Workspace workspace) {
    /** @param slice by default the newest, or every one of an scd2 */
    public Verifier.Result reproduce(TableName name, Optional<Slice> slice, Optional<Long> version) {
        TableSnapshot table = workspace
                .catalog()
                .snapshot(name, version.orElse(workspace.tables().stored(name).version()));
        if (!table.isManaged() || !name.equals(name.owner())) {
            throw new UserError(name + " has no receipts of its own. Name a source or a model.");
        }

        List<Receipt> receipts = slice.isEmpty() && table.layout() == SliceLayout.HISTORY
                ? table.state()
                        .stored()
                        .filter(receipt -> !receipt.slice().isWhole())
                        .toList()
                : List.of(table.state().require(slice));
        PastReads past = new PastReads(workspace.catalog(), workspace.zone());
        try (Scratch scratch = workspace.storage().readersScratch()) {
            return new Verifier.Result(
                    receipts.size(),
                    receipts.stream()
                            .flatMap(receipt -> {
                                List<DataFile> stored = past.files(new PastReads.Read(
                                        table, List.of(table.layout().storedAs(receipt.slice()))));
                                return difference(table, stored, receipt, scratch)
                                        .map(detail -> new Verifier.Difference(name, receipt.slice(), detail))
                                        .stream();
                            })
                            .toList(),
                    List.of(),
                    List.of(),
                    receipts.stream()
                            .flatMap(receipt -> receipt.inputs().stream())
                            .filter(stamp -> workspace.project().isExternal(stamp.table()))
                            .toList());
        }
    }

    private Optional<String> difference(TableSnapshot table, List<DataFile> stored, Receipt receipt, Scratch scratch) {
        if (!(receipt.origin() instanceof Receipt.Computed origin)) {
            Function<QueryContext, Optional<String>> compare = context -> Verifier.compare(
                    context, table, stored, receipt.slice(), reload(context, table, receipt), Map.of());
            return workspace
                    .project()
                    .definition(table.name())
                    .map(definition -> workspace.engines().work(definition, scratch, compare))
                    .orElseGet(() -> workspace.engines().work(scratch, compare));
        }
        Recipe recipe = requireNonNull(table.state().recipes().get(origin.recipe()));
        if (recipe.parts().containsKey("watermark")) {
            throw new Failure(
                    table.name()
                            + " is built up from watermarks, so no one query gives its rows. Read an old version with varve sql --at.");
        }
        ResolvedModel resolved = RecipeCodec.read(table.name(), recipe);
        try (EngineSession session = workspace.engines().session(recipe.dialect(), resolved.zone())) {
            QueryContext context = workspace.engines().context(session, scratch);
            SliceResult again = new SliceQuery(
                            resolved, new InputViews(workspace.project(), workspace.catalog(), resolved), context)
                    .wholeSlice(receipt.slice(), origin, "");
            return Verifier.compare(
                    context,
                    table,
                    stored,
                    receipt.slice(),
                    again,
                    workspace.project().formerColumns(table.name()));
        }
    }

    /** Loads a delivery again. A receipt holds only hashes of the settings and the files, so both must be unchanged. */
    private SliceResult reload(QueryContext context, TableSnapshot table, Receipt receipt) {
        if (!(workspace.project().definitions().get(table.name()) instanceof Source declared)
                || receipt.hasOtherSettingsThan(
                        workspace.catalog().asStored(declared, table).settingsHash(workspace.zone()))
                || receipt.checked()
                        .filter(used -> !used.recipe()
                                .equals(ResolvedModel.of(workspace.project(), declared.checksAsModel())
                                        .recipe()
                                        .hash()))
                        .isPresent()) {
            throw new Failure(
                    receipt.slice().in(table.name())
                            + " was loaded under other settings than the project has now. Reproduce a model that read it instead.");
        }
        Source source = workspace.catalog().asStored(declared, table);
        source.feed().ifPresent(feed -> {
            throw new Failure(
                    "%s was taken from %s, which cannot be read again as it was. Reproduce a model that read it instead."
                            .formatted(table.name(), feed));
        });
        List<LandedFile> now = workspace
                .lister(source)
                .landed(receipt.files().stream().map(LoadedFile::location).toList());
        List<LandedFile> files = new ArrayList<>();
        for (LoadedFile loaded : receipt.files()) {
            LandedFile file = now.get(files.size());
            if (!file.hash().equals(loaded.file().hash())) {
                throw new Failure(
                        loaded.path() + " is gone, or has changed since. Reproduce a model that read it instead.");
            }
            files.add(file.knownAs(loaded.path()));
        }
        return new DeliveryLoader(workspace.project(), workspace.lister(), source, context, receipt.checked())
                .load(
                        new SourcePlan.Load(receipt.slice(), files, List.of(), ""),
                        table.settledColumns().orElse(List.of()),
                        table.notations().neighboursOf(receipt.slice(), false),
                        Optional::empty)
                .result();
    }
}
