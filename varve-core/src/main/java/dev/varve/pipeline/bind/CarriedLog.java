package dev.varve.pipeline.bind;

import dev.varve.lake.catalog.CachedStates;
import dev.varve.lake.parquet.ParquetOutput;
import dev.varve.lake.parquet.Scan;
import dev.varve.lake.storage.Location;
import dev.varve.lake.table.TableSnapshot;
import dev.varve.lake.workspace.QueryContext;
import dev.varve.project.changelog.ChangeLog;
import dev.varve.project.changelog.LogCompaction;
import dev.varve.project.model.Input;
import dev.varve.shared.sql.Relation;
import dev.varve.shared.text.Digest;
import dev.varve.shared.time.Slice;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;

/**
 * Carries a change log's state from one slice of a reader to the next, so that a backfill is linear, and a night reads only the newest slices. Every so
 * many slices, the log so far is compacted. The last such file is cached for the next run. Safe for use by several threads.
 */
final class CarriedLog {
    private static final int SLICES_PER_COMPACTION = 16;

    private final ChangeLog log;
    private final TableSnapshot table;
    private final StoredReads stored;
    private final CachedStates.Slot cache;
    private final List<Slice> slices;

    /** For each number of slices, an id of all that their compacted rows depend on. */
    private final List<String> ids = new ArrayList<>();

    private final NavigableMap<Integer, Location> compacted = new TreeMap<>();
    private Optional<Map.Entry<Integer, ParquetOutput>> newest = Optional.empty();
    private boolean askedCache;

    CarriedLog(Input input, TableSnapshot table, StoredReads stored, CachedStates.Slot cache, ZoneId zone) {
        this.stored = stored;
        this.log = input.storedAs(table.state()).changeLog();
        this.table = table;
        this.cache = cache;
        this.slices = table.state().slices();
        ids.add(Digest.of(
                table.id(), table.state().generation(), table.schemaString(), log.fingerprint(), zone.getId()));
        slices.forEach(slice -> ids.add(Digest.of(
                ids.get(ids.size() - 1),
                slice.key(),
                table.state().receipt(slice).orElseThrow().contentId())));
    }

    /** Returns whether it is worth carrying the state for a read of these slices, and they are the log's first. */
    static boolean serves(TableSnapshot table, List<Slice> read) {
        return read.size() >= SLICES_PER_COMPACTION
                && table.state()
                                .receipts()
                                .headMap(read.get(read.size() - 1), true)
                                .size()
                        == read.size()
                && read.stream()
                        .noneMatch(slice ->
                                table.state().receipt(slice).orElseThrow().isDropped());
    }

    /** Returns rows that give the same state as those of the log's first so many slices. */
    synchronized Relation rows(QueryContext context, int count) {
        if (!askedCache) {
            askedCache = true;
            cache.find(ids).ifPresent(found -> compacted.put(found.getKey(), found.getValue()));
        }
        Map.Entry<Integer, Location> base = compacted.floorEntry(count);
        int from = base == null ? 0 : base.getKey();
        Relation rows = scan(context, slices.subList(from, count));
        if (base != null) {
            boolean upset = LogCompaction.upsets(log, rows)
                    .filter(some -> !context.session()
                            .query("SELECT 1 FROM %s LIMIT 1".formatted(some.from()))
                            .isEmpty())
                    .isPresent();
            rows = upset
                    ? scan(context, slices.subList(0, count))
                    : scan(context, base.getValue()).plus(rows);
            from = upset ? 0 : from;
        }
        if (count - from < SLICES_PER_COMPACTION) {
            return rows;
        }
        ParquetOutput written = context.write(LogCompaction.of(log, rows));
        compacted.put(count, written.files().get(0).location());
        if (count == compacted.lastKey()) {
            newest = Optional.of(Map.entry(count, written));
        }
        return context.scan(written);
    }

    private Relation scan(QueryContext context, List<Slice> some) {
        return context.session().scan(stored.scan(new PastReads.Read(table, some)));
    }

    private Relation scan(QueryContext context, Location file) {
        return context.session().scan(new Scan(table.schema(), List.of(), List.of(new Scan.File(file, Map.of()))));
    }

    /** Leaves the newest state for the next run. Call this once no slice is being built. */
    synchronized void save() {
        newest.ifPresent(state -> cache.keep(
                ids.get(state.getKey()), state.getValue().files().get(0).location()));
    }
}
