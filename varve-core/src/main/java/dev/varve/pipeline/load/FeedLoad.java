package dev.varve.pipeline.load;

import static java.util.stream.Collectors.toMap;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.varve.lake.landing.FileLister;
import dev.varve.lake.parquet.ParquetOutput;
import dev.varve.lake.storage.Scratch;
import dev.varve.lake.table.CommitConflict;
import dev.varve.lake.table.PartitionFiles;
import dev.varve.lake.table.TableSnapshot;
import dev.varve.lake.workspace.QueryContext;
import dev.varve.pipeline.commit.CutOff;
import dev.varve.pipeline.commit.PendingSlice;
import dev.varve.pipeline.commit.RejectsProtocol;
import dev.varve.pipeline.commit.SliceResult;
import dev.varve.pipeline.commit.TableUpdate;
import dev.varve.pipeline.execution.RunContext;
import dev.varve.pipeline.execution.RunLog;
import dev.varve.pipeline.ingest.IngestResult;
import dev.varve.pipeline.ingest.format.FileNotes;
import dev.varve.pipeline.ingest.typing.SchemaInference;
import dev.varve.pipeline.plan.PlanScope;
import dev.varve.pipeline.plan.ReplacedExport;
import dev.varve.pipeline.plan.SourceEvidence;
import dev.varve.pipeline.plan.SourcePlan;
import dev.varve.pipeline.quality.DropCheck;
import dev.varve.project.Feed;
import dev.varve.project.Source;
import dev.varve.project.model.Blocker;
import dev.varve.shared.error.Failure;
import dev.varve.shared.receipt.LandedFile;
import dev.varve.shared.receipt.LoadedFile;
import dev.varve.shared.receipt.NeighbourNotations;
import dev.varve.shared.receipt.Receipt;
import dev.varve.shared.text.Digest;
import dev.varve.shared.text.Json;
import dev.varve.shared.text.Secrets;
import dev.varve.shared.text.Words;
import dev.varve.shared.time.Grain;
import dev.varve.shared.time.Slice;
import dev.varve.spi.FeedReader;
import dev.varve.spi.OptionalParts;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;

/**
 * Loads what a topic or a database has, batch by batch, into the delivery of the run's date. Each commit holds the rows and the
 * position after them, so whatever is cut short is taken again, and lands once.
 */
public final class FeedLoad {
    private final RunContext run;
    private final SourcePlan plan;
    private final Source source;
    private final Feed feed;
    private final PlanScope scope;

    private final SourceEvidence evidence;
    private final FileLister lister;
    private final LoadNotices notices;
    private long loadedRows;

    public FeedLoad(RunContext run, SourcePlan plan, PlanScope scope, FileLister lister, SourceEvidence evidence) {
        this.lister = lister;
        this.evidence = evidence;
        this.run = run;
        this.plan = plan;
        this.source = plan.source();
        this.feed = source.feed().orElseThrow();
        this.notices = new LoadNotices(run, source);
        this.scope = scope;
    }

    private TableSnapshot table() {
        return run.catalog().snapshot(source.name());
    }

    public void run() {
        if (!plan.drops().isEmpty()) {
            new TableUpdate("LOAD", table().schema(), List.of(), List.of(), plan.drops()).commit(run.writer(), source);
            plan.drops()
                    .forEach(slice -> run.runLog()
                            .add(RunLog.Outcome.DROPPED, source.name(), slice, "it is sliced in another way now"));
        }
        RejectsProtocol.undoLoneRejects(run.writer(), source.name());
        retime();
        // Rows never go into a slice before the newest one, because that would put newer rows before older ones.
        Slice slice = source.tableGrain() == Grain.WHOLE
                ? Slice.WHOLE
                : Collections.max(Stream.concat(Stream.of(Slice.of(scope.today())), table().state().slices().stream())
                        .toList());
        Optional<Blocker> blocker = plan.checks().blocker(slice);
        if (blocker.isPresent()) {
            run.block(source, slice, blocker.get());
            return;
        }
        try {
            drain(slice);
            notices.finish();
            // Descriptions and properties reach the table even when the feed has nothing new.
            if (table().exists()) {
                new TableUpdate("LOAD", table().schema(), List.of(), List.of(), List.of())
                        .with(update -> update.recordSettings(plan.settings()))
                        .commit(run.writer(), source);
            }
        } catch (CommitConflict e) {
            throw e;
        } catch (Failure e) {
            // A message about a record quotes its values.
            Secrets secrets = run.writer().engines().python().secrets();
            boolean leaks = feed.type() == Feed.Type.PYTHON
                    && secrets.foundIn(Failure.messageOf(e)).isPresent();
            run.fail(source, slice, leaks ? new Failure(secrets.scrub(Failure.messageOf(e))) : e);
        }
    }

    private void drain(Slice slice) {
        FeedReader.Provider provider = provider();
        FeedReader.Request request = new FeedReader.Request(
                feed,
                run.project().root(),
                source.intake()
                        .zoneOf(
                                feed.watermark()
                                        .map(mark -> source.intake().columnFor(mark.column()))
                                        .orElse(""),
                                run.project().zone()),
                run.writer().clock(),
                new SchemaInference(
                                source,
                                run.project().zone(),
                                table().settledColumns().orElse(List.of()),
                                slice,
                                Optional.empty(),
                                FileNotes.OnDoubt.FAIL)
                        .known(),
                position().path("feed"),
                scope.forces() ? FeedReader.Resume.ANYHOW : FeedReader.Resume.STRICTLY,
                warning -> run.runLog().warn(source.name() + ": " + warning));
        try (FeedReader reader = call(provider, () -> provider.open(request))) {
            for (boolean more = true; more && !run.listener().wantsToStop(); ) {
                try (Scratch scratch = run.writer().scratch().folder()) {
                    more = run.writer().engines().work(scratch, context -> {
                        Optional<FeedReader.Batch> batch =
                                call(provider, () -> reader.next(context.session(), scratch));
                        batch.ifPresent(taken -> load(taken, slice, context));
                        return batch.isPresent();
                    });
                }
            }
        }
    }

    private FeedReader.Provider provider() {
        if (feed.type() != Feed.Type.PYTHON) {
            return OptionalParts.find(
                    Words.of(feed.type()), FeedReader.Provider.class, each -> each.type() == feed.type());
        }
        return new FeedReader.Provider() {
            @Override
            public Feed.Type type() {
                return Feed.Type.PYTHON;
            }

            @Override
            public FeedReader open(FeedReader.Request request) {
                return new PythonFetch(
                        request,
                        run.writer().engines().python(),
                        source.name(),
                        scope.today(),
                        run.listener()::wantsToAbort);
            }
        };
    }

    /** Calls the feed's client. Its errors may quote its settings, so only their message is passed on, with the secrets removed. */
    private <T> T call(FeedReader.Provider provider, Callable<T> action) {
        return OptionalParts.within(provider.getClass(), () -> {
            try {
                return action.call();
            } catch (Exception e) {
                throw new Failure((feed.type() == Feed.Type.PYTHON ? "" : "Cannot read " + feed + ": ")
                        + feed.scrub(Failure.messageOf(e)));
            }
        });
    }

    private JsonNode position() {
        return table().position().orElse(Json.object());
    }

    private void load(FeedReader.Batch batch, Slice slice, QueryContext context) {
        if (batch.files().isEmpty()) {
            advance(position(0, batch));
            return;
        }
        Optional<Receipt> stored = table().state().receipt(slice);
        String content = batch.position().path("content").asText();
        if (feed.isWhole()
                && !scope.forces()
                && stored.filter(receipt -> !receipt.hasOtherSettingsThan(settingsHash())
                                && receipt.files().stream()
                                        .anyMatch(file -> file.file().hash().equals(content)))
                        .isPresent()) {
            if (feed.type() == Feed.Type.PYTHON) {
                advance(position(0, batch));
            }
            return;
        }
        stored.filter(receipt -> feed.isWhole()
                        && receipt.files().stream()
                                .noneMatch(file -> file.file().hash().equals(content)))
                .flatMap(receipt ->
                        ReplacedExport.refusal(table().state(), receipt, "What was read of " + feed, scope, evidence))
                .ifPresent(refusal -> {
                    throw new Failure(refusal);
                });
        run.listener().planned(source.name(), 1);
        SourcePlan.Load load = new SourcePlan.Load(
                slice,
                batch.files().keySet().stream()
                        .map(name -> new LandedFile(name, 0, "", content))
                        .toList(),
                stored.filter(receipt -> !feed.isWhole()).map(Receipt::files).orElse(List.of()),
                "");
        long before = position().path("rows").asLong();
        AtomicLong taken = new AtomicLong();
        DeliveryLoader.Loaded loaded = new DeliveryLoader(
                        run.project(), lister, source, context, plan.checks().usedBy(slice))
                .load(load, batch.files(), table().settledColumns().orElse(List.of()), checked -> {
                    taken.set(checked.rows().rows()
                            + checked.rejects().stream()
                                    .mapToLong(ParquetOutput::rows)
                                    .sum());
                    return feed.watermark()
                            .map(mark -> new LookbackFilter(context, source, mark.column()).unseen(checked, before))
                            .orElse(checked);
                });
        SliceResult result = loaded.result();
        boolean hasNewRows = feed.isWhole()
                || PartitionFiles.rows(result.rows().parts())
                                + PartitionFiles.rows(result.rejects().parts())
                        > 0
                || (!table().exists() && !result.schema().data().columns().isEmpty());
        if (hasNewRows) {
            commit(loaded.comparedBy(new CutOff(context, source, feed.isWhole())), position(taken.get(), batch));
        } else {
            advance(position(0, batch));
        }
        notices.add(loaded);
        notices.flush(true);
        run.listener().finished(source.name(), slice);
    }

    /** Returns the position to store. It counts the rows so far, so that the next rows from a database are numbered after them. */
    private JsonNode position(long taken, FeedReader.Batch batch) {
        return Json.object()
                .put("rows", position().path("rows").asLong() + taken)
                .set(
                        "feed",
                        batch.position()
                                .<ObjectNode>deepCopy()
                                .without(feed.isWhole() ? List.of("content") : List.<String>of()));
    }

    /** Moves the position past records that held no new row, so that they are not asked for again. */
    private void advance(JsonNode position) {
        if (table().exists()) {
            run.writer()
                    .commitIfChanged(
                            run.writer().begin(table(), "LOAD").bookkeeping(update -> update.advance(position)));
        }
    }

    private void commit(DeliveryLoader.Loaded loaded, JsonNode position) {
        SliceResult result = loaded.result()
                .plus(new DropCheck(source, table().state(), run.runLog()::warn)
                        .apply(
                                loaded.result().rows().receipt(),
                                List.of(),
                                List.of(),
                                scope.acceptsDrop(
                                        loaded.result().slice(), run.project().zone())));
        IngestResult ingested = loaded.ingested().orElseThrow();
        new TableUpdate(
                        "LOAD",
                        result.schema(),
                        List.of(gathered(result.rows())),
                        List.of(gathered(result.rejects())),
                        List.of(),
                        ingested.formerNames(),
                        update -> update.settleColumns(ingested.settled())
                                .advance(position)
                                .recordSettings(plan.settings()))
                .commit(run.writer(), source);
        loadedRows += PartitionFiles.rows(result.rows().parts());
        run.runLog().addUnmet(source.name(), result.slice(), result.unmet());
        run.runLog()
                .add(new RunLog.Entry(
                        RunLog.Outcome.LOADED,
                        source.name(),
                        result.slice(),
                        "%s taken from %s".formatted(Words.count(loadedRows, "row"), feed),
                        Optional.of(result.counts())));
    }

    /**
     * Merges the receipt's entries that have the same name and the same event hours, so that it does not grow with each batch. This makes no
     * further slice stale.
     */
    private PendingSlice gathered(PendingSlice pending) {
        Receipt receipt = pending.receipt();
        List<LoadedFile> files = List.copyOf(receipt.files().stream()
                .collect(toMap(
                        file -> List.of(file.path(), file.eventHours()),
                        file -> file,
                        (one, other) -> new LoadedFile(
                                one.file(),
                                Digest.of(one.contentId(), other.contentId()),
                                one.rows() + other.rows(),
                                one.rejected() + other.rejected(),
                                one.eventHours()),
                        LinkedHashMap::new))
                .values());
        return pending.with(receipt.withOrigin(new Receipt.Delivered(settingsHash(), files)));
    }

    private String settingsHash() {
        return source.settingsHash(run.project().zone());
    }

    /** Recomputes the event hours of stored slices after a change of settings. The rows themselves cannot be read from the feed again. */
    private void retime() {
        for (Receipt receipt : table().state().receipts().values()) {
            if (source.eventTime().isPresent() && receipt.hasOtherSettingsThan(settingsHash())) {
                SliceResult result = run.work(
                        source,
                        context -> new DeliveryLoader(
                                        run.project(),
                                        lister,
                                        source,
                                        context,
                                        plan.checks().usedBy(receipt.slice()))
                                .load(
                                        new SourcePlan.Load(receipt.slice(), List.of(), receipt.files(), ""),
                                        List.of(),
                                        NeighbourNotations.NONE,
                                        Optional::empty)
                                .result());
                new TableUpdate(
                                "LOAD",
                                result.schema(),
                                List.of(gathered(result.rows())),
                                List.of(gathered(result.rejects())),
                                List.of())
                        .commit(run.writer(), source);
            }
        }
    }
}
