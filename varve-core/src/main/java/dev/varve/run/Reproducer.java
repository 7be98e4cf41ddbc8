package dev.varve.run;

import static java.util.Objects.requireNonNull;

import dev.varve.engine.Session;
import dev.varve.maintain.Workbench;
import dev.varve.model.Blueprint;
import dev.varve.model.Recipes;
import dev.varve.plan.ModelPlan;
import dev.varve.plan.SourcePlan;
import dev.varve.project.Source;
import dev.varve.storage.Scratch;
import dev.varve.table.DataFile;
import dev.varve.table.TableSnapshot;
import dev.varve.value.Failure;
import dev.varve.value.Json;
import dev.varve.value.LandedFile;
import dev.varve.value.Mistake;
import dev.varve.value.Receipt;
import dev.varve.value.Recipe;
import dev.varve.value.Slice;
import dev.varve.value.SystemColumns;
import dev.varve.value.TableName;
import java.util.List;
import java.util.Optional;

/** Computes a slice again from its receipt alone, whatever has become of its query and its inputs since, and compares. */
public record Reproducer(Workspace workspace) {
    /** @param slice by default the newest, or every one of an scd2 */
    public Verifier.Result reproduce(TableName name, Optional<Slice> slice, Optional<Long> version) {
        TableSnapshot table = workspace
                .lake()
                .snapshot(name, version.orElse(workspace.stored(name).version()));
        if (!table.isManaged() || !name.equals(name.owner())) {
            throw new Mistake(name + " has no receipts of its own. Name a source or a model.");
        }
        List<Slice> all = table.state().slices();
        List<Receipt> receipts = slice.isEmpty() && all.size() > 1 && all.contains(Slice.WHOLE)
                ? table.state().receipts().values().stream()
                        .filter(receipt -> !receipt.slice().isWhole() && !receipt.isDropped())
                        .toList()
                : List.of(table.state().require(slice));
        PastReads past = new PastReads(workspace.lake(), workspace.zone());
        try (Scratch scratch = workspace.storage().readersScratch()) {
            return new Verifier.Result(
                    receipts.size(),
                    receipts.stream()
                            .flatMap(receipt -> {
                                List<DataFile> stored = past.files(new PastReads.Read(
                                        table,
                                        List.of(
                                                table.schema().has(SystemColumns.SLICE)
                                                        ? receipt.slice()
                                                        : Slice.WHOLE)));
                                return difference(table, stored, receipt, scratch)
                                        .map(detail -> new Verifier.Difference(name, receipt.slice(), detail))
                                        .stream();
                            })
                            .toList(),
                    List.of());
        }
    }

    private Optional<String> difference(TableSnapshot table, List<DataFile> stored, Receipt receipt, Scratch scratch) {
        if (!(receipt.origin() instanceof Receipt.Computed origin)) {
            return workspace.work(
                    scratch,
                    bench -> Verifier.compare(bench, table, stored, receipt.slice(), reload(bench, table, receipt)));
        }
        Recipe recipe = requireNonNull(table.state().recipes().get(origin.recipe()));
        if (recipe.parts().containsKey("watermark")) {
            throw new Failure(
                    table.name()
                            + " is built up from watermarks, so no one query gives its rows. Read an old version with varve sql --at.");
        }
        Blueprint blueprint = Recipes.read(table.name(), recipe);
        try (Session session = workspace.session(recipe.dialect(), blueprint.zone())) {
            Workbench bench = new Workbench(workspace.lake(), session, scratch);
            Product again = new SliceBuilder(blueprint, new InputViews(workspace, blueprint), bench)
                    .build(new ModelPlan.Build(receipt.slice(), origin, "", false));
            return Verifier.compare(bench, table, stored, receipt.slice(), again);
        }
    }

    /** A receipt keeps only a hash of a source's settings and files, so both must still be the same. */
    private Product reload(Workbench bench, TableSnapshot table, Receipt receipt) {
        if (!(workspace.project().definitions().get(table.name()) instanceof Source declared)
                || receipt.hasOtherSettingsThan(
                        declared.withZoned(declared.zonedColumns(table.state())).shape(workspace.zone()))) {
            throw new Failure(
                    receipt.slice().in(table.name())
                            + " was loaded under other settings than the project has now. Reproduce a model that read it instead.");
        }
        Source source = declared.withZoned(declared.zonedColumns(table.state()));
        source.feed().ifPresent(feed -> {
            throw new Failure(
                    "%s was taken from %s, which cannot be read again as it was. Reproduce a model that read it instead."
                            .formatted(table.name(), feed));
        });
        List<LandedFile> files = receipt.files().stream()
                .map(loaded -> {
                    LandedFile now =
                            workspace.lister().landed(loaded.location()).knownAs(loaded.path());
                    if (!now.hash().equals(loaded.file().hash())) {
                        throw new Failure(loaded.path()
                                + " is gone, or has changed since. Reproduce a model that read it instead.");
                    }
                    return now;
                })
                .toList();
        return new DeliveryLoader(workspace, source, bench)
                .load(
                        new SourcePlan.Load(receipt.slice(), files, List.of(), ""),
                        table.settledColumns().orElse(Json.array()),
                        Optional::empty)
                .product();
    }
}
