package dev.varve.run;

import static java.util.stream.Collectors.toMap;

import com.fasterxml.jackson.databind.JsonNode;
import dev.varve.ingest.Ingested;
import dev.varve.ingest.Tap;
import dev.varve.maintain.Portion;
import dev.varve.maintain.Workbench;
import dev.varve.plan.Scope;
import dev.varve.plan.SourcePlan;
import dev.varve.project.Feed;
import dev.varve.project.Source;
import dev.varve.storage.Scratch;
import dev.varve.table.Commit;
import dev.varve.table.CommitConflict;
import dev.varve.table.Lake;
import dev.varve.table.TableSnapshot;
import dev.varve.value.Digest;
import dev.varve.value.Failure;
import dev.varve.value.Grain;
import dev.varve.value.Json;
import dev.varve.value.LandedFile;
import dev.varve.value.LoadedFile;
import dev.varve.value.Receipt;
import dev.varve.value.Slice;
import dev.varve.value.Words;
import dev.varve.value.WrittenRows;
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
final class FeedRun {
    private final Run run;
    private final SourcePlan plan;
    private final Source source;
    private final Feed feed;
    private final Scope scope;
    private final Lake lake;
    private long loadedRows;

    FeedRun(Run run, SourcePlan plan, Feed feed, Scope scope) {
        this.run = run;
        this.plan = plan;
        this.source = plan.source();
        this.feed = feed;
        this.scope = scope;
        this.lake = run.workspace().lake();
    }

    private TableSnapshot table() {
        return lake.snapshot(source.name());
    }

    void run() {
        if (!plan.drops().isEmpty()) {
            new Revision("LOAD", table().schema(), List.of(), List.of(), plan.drops())
                    .commit(run, source, Optional.empty());
            plan.drops()
                    .forEach(slice -> run.journal()
                            .add(Journal.Outcome.DROPPED, source.name(), slice, "it is sliced in another way now"));
        }
        undoLoneRejects();
        retime();
        // Going back in time would put newer rows before older ones.
        Slice slice = source.tableGrain() == Grain.WHOLE
                ? Slice.WHOLE
                : Collections.max(Stream.concat(Stream.of(Slice.of(scope.today())), table().state().slices().stream())
                        .toList());
        try {
            drain(slice);
        } catch (CommitConflict e) {
            throw e;
        } catch (Failure e) {
            run.fail(source, slice, e);
        }
    }

    private void drain(Slice slice) {
        Tap.Provider provider =
                Parts.find(Words.of(feed.kind()), Tap.Provider.class, each -> each.kind() == feed.kind());
        Tap.Request request = new Tap.Request(
                feed,
                run.workspace().project().root(),
                run.workspace().zone(),
                position().path("feed"),
                scope.forces() ? Tap.Resume.ANYHOW : Tap.Resume.STRICTLY,
                warning -> run.journal().warn(source.name() + ": " + warning));
        try (Tap tap = call(provider, () -> provider.open(request))) {
            for (boolean more = true; more && !run.listener().wantsToStop(); ) {
                try (Scratch scratch = run.scratch().folder()) {
                    more = run.workspace().work(scratch, bench -> {
                        Optional<Tap.Batch> batch = call(provider, () -> tap.next(bench.session(), scratch));
                        batch.ifPresent(taken -> load(taken, slice, bench));
                        return batch.isPresent();
                    });
                }
            }
        }
    }

    /** A client's error may repeat its settings, so only its words go on, and those without the secrets. */
    private <T> T call(Tap.Provider provider, Callable<T> action) {
        return Parts.within(provider.getClass(), () -> {
            try {
                return action.call();
            } catch (Exception e) {
                throw new Failure("Cannot read %s: %s".formatted(feed, feed.scrub(Failure.messageOf(e))));
            }
        });
    }

    private JsonNode position() {
        return table().position().orElse(Json.object());
    }

    private void load(Tap.Batch batch, Slice slice, Workbench bench) {
        if (batch.files().isEmpty()) {
            advance(position(0, batch));
            return;
        }
        Optional<Receipt> stored = table().state().receipt(slice);
        String content = batch.position().path("content").asText();
        if (feed.isWhole()
                && !scope.forces()
                && stored.filter(receipt -> !receipt.hasOtherSettingsThan(shape())
                                && receipt.files().stream()
                                        .anyMatch(file -> file.file().hash().equals(content)))
                        .isPresent()) {
            return;
        }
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
        DeliveryLoader.Loaded loaded = new DeliveryLoader(run.workspace(), source, bench)
                .load(load, batch.files(), table().settledColumns().orElse(Json.array()), passed -> {
                    taken.set(passed.rows().rows()
                            + passed.rejects().stream()
                                    .mapToLong(WrittenRows::rows)
                                    .sum());
                    return feed.watermark()
                            .map(mark -> new Lookback(bench, source, mark.column()).unseen(passed, before))
                            .orElse(passed);
                });
        Product product = loaded.product();
        boolean isNews = feed.isWhole()
                || Portion.rows(product.rows().portions())
                                + Portion.rows(product.rejects().portions())
                        > 0
                || (!table().exists() && !product.schema().data().columns().isEmpty());
        if (isNews) {
            commit(loaded, position(taken.get(), batch));
        } else {
            advance(position(0, batch));
        }
        loaded.notices().stream()
                .filter(notice -> !notice.text().equals(Ingested.NO_ROWS) || feed.isWhole())
                .forEach(notice -> run.journal().notice(source.name(), notice));
        run.listener().finished(source.name(), slice);
    }

    /** The count of rows lets each take from a database be numbered after the last. */
    private JsonNode position(long taken, Tap.Batch batch) {
        return Json.object()
                .put("rows", position().path("rows").asLong() + taken)
                .set("feed", feed.isWhole() ? Json.object() : batch.position());
    }

    /** Past what held no new row. */
    private void advance(JsonNode position) {
        Optional.of(new Commit(table(), "LOAD").advance(position))
                .filter(commit -> table().exists() && !commit.isEmpty())
                .ifPresent(lake::commit);
    }

    private void commit(DeliveryLoader.Loaded loaded, JsonNode position) {
        Product product = loaded.product();
        Ingested ingested = loaded.ingested().orElseThrow();
        new Revision(
                        "LOAD",
                        product.schema(),
                        List.of(gathered(product.rows())),
                        List.of(gathered(product.rejects())),
                        List.of(),
                        ingested.formerNames(),
                        commit -> commit.settleColumns(ingested.settled())
                                .advance(position)
                                .recordSettings(plan.settings()))
                .commit(run, source, Optional.empty());
        loadedRows += Portion.rows(product.rows().portions());
        run.journal().tally(source.name(), product.slice(), product.unmet());
        run.journal()
                .add(new Journal.Entry(
                        Journal.Outcome.LOADED,
                        source.name(),
                        product.slice(),
                        "%s taken from %s".formatted(Words.count(loadedRows, "row"), feed),
                        Optional.of(product.counts())));
    }

    /** So that a receipt does not grow with each batch, those of one name whose events lie in the same hours become one. No further slice goes stale by that. */
    private Written gathered(Written written) {
        Receipt receipt = written.receipt();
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
        return new Written(
                new Receipt(
                        receipt.slice(),
                        receipt.contentId(),
                        receipt.version(),
                        receipt.rows(),
                        new Receipt.Delivered(shape(), files)),
                written.portions(),
                written.untouched());
    }

    private String shape() {
        return source.shape(run.workspace().zone());
    }

    /** Rejects are committed first. If the rows then were not, the same records are about to come again. */
    private void undoLoneRejects() {
        TableSnapshot rejects = lake.snapshot(source.name().rejects());
        boolean lone = rejects.state().receipts().values().stream()
                .anyMatch(receipt -> table().state()
                        .receipt(receipt.slice())
                        .filter(own -> own.contentId().equals(receipt.contentId()))
                        .isEmpty());
        if (lone
                && lake.folder(rejects.name())
                        .entry(rejects.version())
                        .filter(entry -> entry.operation().equals("LOAD"))
                        .isPresent()) {
            if (rejects.version() == 0) {
                lake.drop(rejects.name());
            } else {
                lake.commit(
                        new Commit(rejects, "RESTORE").restore(lake.snapshot(rejects.name(), rejects.version() - 1)));
            }
        }
    }

    /** Stored rows cannot be read again under new settings, but those may put their events into other hours. */
    private void retime() {
        for (Receipt receipt : table().state().receipts().values()) {
            if (source.eventTime().isPresent() && receipt.hasOtherSettingsThan(shape())) {
                Product product = run.work(
                        source,
                        bench -> new DeliveryLoader(run.workspace(), source, bench)
                                .load(
                                        new SourcePlan.Load(receipt.slice(), List.of(), receipt.files(), ""),
                                        Json.array(),
                                        Optional::empty)
                                .product());
                new Revision(
                                "LOAD",
                                product.schema(),
                                List.of(gathered(product.rows())),
                                List.of(gathered(product.rejects())),
                                List.of())
                        .commit(run, source, Optional.empty());
            }
        }
    }
}
