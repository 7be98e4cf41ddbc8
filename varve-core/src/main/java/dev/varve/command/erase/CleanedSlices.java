package dev.varve.command.erase;

import dev.varve.lake.catalog.CachedStates;
import dev.varve.lake.catalog.Catalog;
import dev.varve.lake.parquet.ParquetOutput;
import dev.varve.lake.parquet.Scan;
import dev.varve.lake.table.DataFile;
import dev.varve.lake.table.Partition;
import dev.varve.lake.table.TableSnapshot;
import dev.varve.lake.workspace.QueryContext;
import dev.varve.lake.workspace.Workspace;
import dev.varve.pipeline.bind.PastReads;
import dev.varve.pipeline.run.Planner;
import dev.varve.project.Model;
import dev.varve.project.model.RecipeCodec;
import dev.varve.project.model.Scd2Sql;
import dev.varve.shared.error.Failure;
import dev.varve.shared.receipt.InputStamp;
import dev.varve.shared.receipt.Receipt;
import dev.varve.shared.receipt.Recipe;
import dev.varve.shared.schema.Schema;
import dev.varve.shared.schema.SystemColumns;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.sql.Relation;
import dev.varve.shared.time.Slice;
import dev.varve.shared.time.SliceLayout;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * Works out what each stored slice would hold had the erased rows never come, and commits nothing. A source's slice loses them. A model's slice that read any is computed again from its own
 * receipt, over its inputs as it read them, less those rows. That goes for the old versions of those inputs too, as far as some stored slice read them.
 */
final class CleanedSlices {
    private static final int SLICES_PER_FOLD = 64;

    /** What becomes of a slice. */
    sealed interface Outcome {}

    /** Nothing in it was made from the erased rows. */
    record Clean() implements Outcome {}

    /** @param rows in the columns of its version, less {@code _slice} */
    record Rewritten(ParquetOutput rows, List<ParquetOutput> rejects) implements Outcome {}

    /** It cannot be computed from its receipt, and may hold what the erased rows made. */
    record Lost(String why) implements Outcome {}

    /** One build of a slice, in one set of columns. Many versions of a table may have it. */
    record Build(TableName table, Slice slice, String id, Schema columns) {
        static Build of(TableSnapshot version, Slice slice) {
            return new Build(
                    version.name(),
                    slice,
                    version.state().receipt(slice).orElseThrow().buildId(),
                    version.schema());
        }
    }

    private final Planner planner;
    private final Workspace workspace;
    private final QueryContext context;
    private final SourceRows sourceRows;
    private final Set<TableName> affected;
    private final Optional<CachedStates> states;
    private final PastReads past;
    private final Map<Build, Outcome> outcomes = new HashMap<>();
    private final Map<List<Object>, Recomputation> recipes = new HashMap<>();
    private final List<ReceiptReads.Found> oldReads = new ArrayList<>();

    /** @param states an empty cache, if there is one to work in */
    CleanedSlices(
            Planner planner,
            QueryContext context,
            SourceRows sourceRows,
            Set<TableName> affected,
            Optional<CachedStates> states) {
        this.planner = planner;
        this.workspace = planner.workspace();
        this.context = context;
        this.sourceRows = sourceRows;
        this.affected = affected;
        this.states = states;
        this.past = new PastReads(workspace.catalog(), workspace.zone());
    }

    /** The reads of affected tables that need more than their latest versions. */
    List<ReceiptReads.Found> oldReads() {
        return oldReads;
    }

    List<DataFile> files(PastReads.Read read) {
        return past.files(read);
    }

    /** Returns what becomes of a slice. The rows of an scd2 are its {@link SliceLayout#HISTORY_ROWS}, and lack only what its slices have lost. */
    Outcome of(TableSnapshot version, Slice slice) {
        if (!affected.contains(version.name().owner())
                || version.state().stored(slice).isEmpty()) {
            return new Clean();
        }
        Build build = Build.of(version, slice);
        Outcome outcome = outcomes.get(build);
        if (outcome == null) {
            try {
                outcome = compute(version, slice);
            } catch (Failure e) {
                outcome = new Lost(Failure.messageOf(e));
            }
            outcomes.put(build, outcome);
        }
        return outcome;
    }

    private Outcome compute(TableSnapshot version, Slice slice) {
        if (sourceRows.isOf(version.name())) {
            return sourceRows
                    .without(version, past.files(new PastReads.Read(version, List.of(slice))))
                    .<Outcome>map(rows -> new Rewritten(rows, List.of()))
                    .orElse(new Clean());
        }
        if (!version.name().equals(version.name().owner())) {
            return ofRejects(version, slice);
        }
        return slice.isWhole() && !folded(version).isEmpty()
                ? fold(version)
                : recompute(version, version.state().receipt(slice).orElseThrow());
    }

    /** Returns the slices of an scd2, and none of any other table. */
    static List<Slice> folded(TableSnapshot version) {
        return version.layout() != SliceLayout.HISTORY
                ? List.of()
                : version.state().slices().stream()
                        .filter(slice -> !slice.isWhole())
                        .toList();
    }

    /** A model's rejects come from the build of its rows that has the same id. */
    private Outcome ofRejects(TableSnapshot rejects, Slice slice) {
        TableName owner = rejects.name().owner();
        Catalog catalog = workspace.catalog();
        Optional<String> id = rejects.state().receipt(slice).map(Receipt::buildId);
        Outcome outcome = Stream.concat(
                        Stream.of(catalog.snapshot(owner)),
                        catalog.folder(owner).versions().descendingSet().stream()
                                .map(version -> catalog.snapshot(owner, version)))
                .filter(version ->
                        version.state().stored(slice).map(Receipt::buildId).equals(id))
                .findFirst()
                .map(version -> of(version, slice))
                .orElse(new Lost("The build that gave " + slice.in(rejects.name()) + " is gone."));
        return outcome instanceof Rewritten rows
                ? new Rewritten(
                        context.write(context.session().scan(Scan.of(SystemColumns.REJECTS, rows.rejects))), List.of())
                : outcome;
    }

    private Outcome fold(TableSnapshot version) {
        List<Slice> slices = folded(version);
        List<Slice> changed = slices.stream()
                .filter(slice -> of(version, slice) instanceof Rewritten)
                .toList();
        Model model = recipe(version, version.state().require(Optional.empty()))
                .reads()
                .resolved()
                .model();
        Receipt first = version.state().receipt(slices.get(0)).orElseThrow();
        Optional<ParquetOutput> rows = Optional.empty();
        for (int at = 0; at < changed.size(); at += SLICES_PER_FOLD) {
            Map<Slice, Relation> built = new TreeMap<>();
            changed.subList(at, Math.min(changed.size(), at + SLICES_PER_FOLD))
                    .forEach(slice -> built.put(slice, context.scan(((Rewritten) of(version, slice)).rows)));
            Relation stored = rows.map(context::scan)
                    .orElseGet(() ->
                            context.session().scan(past.scan(new PastReads.Read(version, List.of(Slice.WHOLE)))));
            rows = Optional.of(context.write(new Scd2Sql(
                            model, version.state().closed(), slices, built.keySet(), List.of())
                    .fold(
                            stored,
                            built,
                            model.rules().key(),
                            recipe(version, first)
                                    .earlierHistory(first)
                                    .map(earlier -> context.scan(earlier).as(stored.schema()))
                                    .or(() -> Scd2Sql.earlier(version.state(), () -> stored)))));
        }
        return rows.<Outcome>map(all -> new Rewritten(all, List.of())).orElse(new Clean());
    }

    private Recomputation recipe(TableSnapshot version, Receipt receipt) {
        Recipe recipe = version.state().recipeOf(receipt);
        return recipes.computeIfAbsent(
                List.of(version.name(), recipe),
                any -> new Recomputation(
                        workspace,
                        new ReceiptReads(planner, RecipeCodec.read(version.name(), recipe)),
                        this,
                        states,
                        context));
    }

    /** Returns how a model's stored slice has read its inputs. */
    ReceiptReads readsOf(TableSnapshot version, Receipt receipt) {
        return recipe(version, receipt).reads();
    }

    private Outcome recompute(TableSnapshot version, Receipt receipt) {
        Recomputation recipe = recipe(version, receipt);
        if (recipe.reads().resolved().recipe().parts().containsKey("watermark")) {
            return new Lost("It is built up from watermarks.");
        }
        try {
            return recompute(version, receipt, recipe, true);
        } catch (Failure e) {
            // The latest version of an input may have the values that were read, in columns that the old query does not
            // know.
            return recompute(version, receipt, recipe, false);
        }
    }

    private Outcome recompute(TableSnapshot version, Receipt receipt, Recomputation recipe, boolean inLatest) {
        List<ReceiptReads.Found> reads = ReceiptReads.stampsOf(receipt)
                .filter(this::mayCarry)
                .map(stamp -> recipe.reads().find(stamp, receipt, inLatest))
                .toList();
        boolean isStored = workspace
                .catalog()
                .state(version.name())
                .receipt(receipt.slice())
                .filter(own -> own.equals(receipt))
                .isPresent();
        List<ReceiptReads.Found> changed = new ArrayList<>();
        for (ReceiptReads.Found found : reads) {
            TableSnapshot input = found.read().table();
            List<Slice> slices = Stream.concat(folded(input).stream(), found.read().slices().stream())
                    .toList();
            for (Slice slice : slices) {
                if (of(input, slice) instanceof Lost lost) {
                    return lost;
                }
            }
            if (slices.stream().anyMatch(slice -> of(input, slice) instanceof Rewritten)) {
                changed.add(found);
            }
        }
        Outcome outcome = changed.stream().anyMatch(recipe::seesADifference)
                ? recipe.compute(version, receipt, reads, inLatest)
                : new Clean();
        reads.stream()
                .filter(found -> (!found.current() || !isStored)
                        && !found.read().slices().isEmpty())
                .forEach(oldReads::add);
        return outcome;
    }

    /** Nobody knows what a table that has been dropped was built from. */
    private boolean mayCarry(InputStamp stamp) {
        return affected.contains(stamp.table().owner())
                || (stamp.newest().isPresent()
                        && workspace.project().writerOf(stamp.table()).isEmpty()
                        && !workspace.catalog().snapshot(stamp.table()).exists());
    }

    /** Returns the files of a read, with the cleaned rows in the place of the stored ones. */
    Scan scan(PastReads.Read read) {
        Map<Slice, ParquetOutput> rewritten = new TreeMap<>();
        for (Slice slice : read.slices()) {
            if (of(read.table(), slice) instanceof Rewritten outcome) {
                rewritten.put(slice, outcome.rows);
            }
        }
        if (rewritten.containsKey(Slice.WHOLE)) {
            return Scan.of(rewritten.get(Slice.WHOLE));
        }
        Scan stored = past.scan(new PastReads.Read(
                read.table(),
                read.slices().stream()
                        .filter(slice -> !rewritten.containsKey(slice))
                        .toList(),
                read.sameToday()));
        Stream<Scan.File> fresh = rewritten.entrySet().stream()
                .flatMap(slice -> slice.getValue().files().stream()
                        .map(file ->
                                new Scan.File(file, Partition.of(slice.getKey()).values())));
        return stored.withFiles(Stream.concat(stored.files().stream(), fresh)
                .sorted(Comparator.comparing(file -> file.partition().getOrDefault(SystemColumns.SLICE, "")))
                .toList());
    }
}
