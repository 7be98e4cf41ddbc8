package dev.varve.command.erase;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;

import dev.varve.lake.catalog.CachedStates;
import dev.varve.lake.engine.EngineSession;
import dev.varve.lake.parquet.ParquetOutput;
import dev.varve.lake.parquet.Scan;
import dev.varve.lake.table.PartitionFiles;
import dev.varve.lake.table.Rename;
import dev.varve.lake.table.TableSnapshot;
import dev.varve.lake.workspace.QueryContext;
import dev.varve.lake.workspace.Workspace;
import dev.varve.pipeline.bind.InputViews;
import dev.varve.pipeline.bind.PastReads;
import dev.varve.pipeline.bind.StoredReads;
import dev.varve.pipeline.build.SliceQuery;
import dev.varve.pipeline.commit.SliceResult;
import dev.varve.pipeline.commit.ValueComparison;
import dev.varve.project.model.Input;
import dev.varve.project.model.ResolvedModel;
import dev.varve.shared.receipt.InputStamp;
import dev.varve.shared.receipt.Receipt;
import dev.varve.shared.schema.Schema;
import dev.varve.shared.schema.SystemColumns;
import dev.varve.shared.sql.Relation;
import dev.varve.shared.time.SliceLayout;
import dev.varve.shared.time.Window;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;

/** Computes the slices of one recipe again, over cleaned inputs. */
final class Recomputation {
    private final Workspace workspace;
    private final ReceiptReads reads;
    private final ResolvedModel resolved;
    private final Map<String, ParquetOutput> earlier = new HashMap<>();
    private final QueryContext context;
    private final PastReads past;
    private final Map<InputStamp, PastReads.Read> found = new HashMap<>();
    private final InputViews stored;
    private final InputViews cleaned;

    /** Serves the reads that have been found already. */
    private record Known(Map<InputStamp, PastReads.Read> found, Function<PastReads.Read, Scan> files)
            implements StoredReads {
        @Override
        public PastReads.Read find(Input input, InputStamp stamp) {
            return requireNonNull(found.get(stamp));
        }

        @Override
        public Scan scan(PastReads.Read read) {
            return files.apply(read);
        }
    }

    Recomputation(
            Workspace workspace,
            ReceiptReads reads,
            CleanedSlices slices,
            Optional<CachedStates> states,
            QueryContext context) {
        this.workspace = workspace;
        this.reads = reads;
        this.resolved = reads.resolved();
        this.context = context;
        this.past = new PastReads(workspace.catalog(), resolved.zone());
        this.stored = new InputViews(
                workspace.project(), workspace.catalog(), resolved, Optional.empty(), new Known(found, past::scan));
        this.cleaned = new InputViews(
                workspace.project(), workspace.catalog(), resolved, states, new Known(found, slices::scan));
    }

    ReceiptReads reads() {
        return reads;
    }

    /** Returns the stamp under which the views serve a read. Those in one version share what is worked out of it. */
    private InputStamp served(ReceiptReads.Found read) {
        InputStamp stamp =
                read.stamp().movedTo(read.read().table().version(), read.stamp().content());
        found.put(stamp, read.read());
        return stamp;
    }

    /** Returns whether a read of slices that have changed can tell. One that takes rows by their time may have taken none of those that did. */
    boolean seesADifference(ReceiptReads.Found read) {
        InputStamp stamp = served(read);
        if (stamp.table().equals(resolved.name())
                || (stamp.window().mode() != Window.Mode.BY
                        && resolved.input(stamp.table()).semantics() != Input.Semantics.EVENTS)) {
            return true;
        }
        try (EngineSession session =
                workspace.engines().session(resolved.model().dialect(), resolved.zone())) {
            QueryContext own = workspace.engines().context(session, context.scratch());
            Function<InputViews, Relation> seen =
                    views -> requireNonNull(views.rows(own, List.of(stamp)).get(stamp.table()));
            return differ(session, seen.apply(stored), seen.apply(cleaned));
        }
    }

    /** Returns the cleaned history before an scd2's first slice, if that slice has been computed again. */
    Optional<ParquetOutput> earlierHistory(Receipt first) {
        return Optional.ofNullable(earlier.get(first.buildId()));
    }

    CleanedSlices.Outcome compute(
            TableSnapshot version, Receipt receipt, List<ReceiptReads.Found> known, boolean inLatest) {
        UnaryOperator<InputStamp> serve = stamp -> served(known.stream()
                .filter(read -> read.stamp().equals(stamp))
                .findFirst()
                .orElseGet(() -> reads.find(stamp, receipt, inLatest)));
        Receipt.Computed origin = ((Receipt.Computed) receipt.origin())
                .reading(
                        receipt.inputs().stream().map(serve).toList(),
                        receipt.previous().map(serve));
        SliceResult result;
        try (EngineSession session =
                workspace.engines().session(resolved.model().dialect(), resolved.zone())) {
            SliceQuery query =
                    new SliceQuery(resolved, cleaned, workspace.engines().context(session, context.scratch()));
            result = query.wholeSlice(receipt.slice(), origin, "");
            if (CleanedSlices.folded(version).indexOf(receipt.slice()) == 0) {
                query.earlierHistory(receipt.slice(), origin, version.schema())
                        .ifPresent(rows ->
                                earlier.put(receipt.buildId(), query.context().write(rows)));
            }
        }
        Map<String, List<String>> formerNames = Rename.ofColumns(version).entrySet().stream()
                .collect(groupingBy(Map.Entry::getValue, Collectors.mapping(Map.Entry::getKey, Collectors.toList())));
        boolean isFolded = version.layout() == SliceLayout.HISTORY;
        Relation rows = context.scan(result.rows().parts().get(0).written())
                .renaming(formerNames)
                .as(version.schema().filter(name -> !name.equals(SystemColumns.SLICE)));
        // What has come out the same stays, and so do its readers. An scd2's slices and the rejects are not worth
        // comparing.
        if (!isFolded
                && !resolved.model().quarantines()
                && !differ(
                        context.session(),
                        context.session().scan(past.scan(new PastReads.Read(version, List.of(receipt.slice())))),
                        rows)) {
            result.discard();
            return new CleanedSlices.Clean();
        }
        ParquetOutput written = result.rows().parts().get(0).written();
        return new CleanedSlices.Rewritten(
                written.schema().equals(rows.schema()) ? written : context.write(rows),
                result.rejects().parts().stream().map(PartitionFiles::written).toList());
    }

    private static boolean differ(EngineSession session, Relation before, Relation after) {
        Schema columns = after.schema()
                .filter(name ->
                        !name.equals(SystemColumns.INSERTED_AT.name()) && !name.equals(SystemColumns.SOURCES.name()));
        return !new ValueComparison(session, before.as(columns), after.as(columns)).areSame(columns.names());
    }
}
