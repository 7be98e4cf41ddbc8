package dev.varve;

import static java.util.stream.Collectors.toMap;

import dev.varve.command.erase.Eraser;
import dev.varve.command.erase.ErasureRequest;
import dev.varve.command.upkeep.Optimizer;
import dev.varve.command.upkeep.Tagger;
import dev.varve.command.upkeep.Vacuum;
import dev.varve.lake.catalog.Ownership;
import dev.varve.lake.table.TableSnapshot;
import dev.varve.lake.table.Tags;
import dev.varve.lake.workspace.Lakehouse;
import dev.varve.lake.workspace.Workspace;
import dev.varve.lake.workspace.WriteSession;
import dev.varve.pipeline.commit.RejectsProtocol;
import dev.varve.pipeline.execution.RunLog;
import dev.varve.pipeline.load.ErasedValues;
import dev.varve.pipeline.run.IrreplaceableDeliveries;
import dev.varve.shared.error.Failure;
import dev.varve.shared.error.UserError;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.time.Slice;
import dev.varve.shared.time.TimeSpan;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Maintains a lake's tables and their history. Each call that writes waits for the lake's other writers. Get one from {@link Varve#upkeep}. */
public final class Upkeep {
    /** The size that {@code optimize} aims for, unless it is given another. */
    public static final long TARGET_SIZE = 256L << 20;

    /** What {@code vacuum} retains by default. Less may take files from under a query that is still running. */
    public static final Duration SAFE_RETENTION = Vacuum.SAFE;

    /** Whether to do it, or only to say what would be done. */
    public enum Mode {
        CARRY_OUT,
        DRY_RUN
    }

    /** @param method {@code packing}, {@code zorder} or {@code hilbert} */
    public record Optimized(String table, long version, String method, int filesRemoved, int filesAdded) {}

    /** @param files paths below the table's folder */
    public record Vacuumed(String table, List<String> files, long bytes, int logFiles) {}

    /** @param version the new one, which has the rows of {@code restoredVersion} */
    public record Restored(String table, long version, long restoredVersion, List<String> warnings) {}

    /**
     * In the lists of slices, {@code all} stands for a table without any.
     *
     * @param stale by table, the slices that a run would have loaded or built again when the tag was made
     * @param blocked by table, those that had failed or were waiting
     */
    public record Tag(
            String name,
            Instant created,
            Map<String, Long> versions,
            Map<String, List<String>> stale,
            Map<String, List<String>> blocked) {}

    /** Which rows an erase takes from a source that has a key. */
    public enum Reach {
        /** Only those that have the value. */
        BY_VALUE,
        /** All rows of the keys that have had it. */
        BY_KEY
    }

    /**
     * @param rows those that the source had
     * @param tables whose history is gone
     * @param landingFiles which still hold the rows, and are not Varve's to change
     * @param published the copies in a warehouse, which hold the rows until the next publish
     * @param tags which no longer reach those tables
     * @param report what was rebuilt, and what could not be
     * @param exportedFiles which publish has written, and which may still hold the rows
     * @param otherValues up to 100 other values that the erased keys had in the column
     */
    public record Erased(
            long rows,
            List<String> tables,
            List<String> landingFiles,
            List<String> published,
            List<String> tags,
            RunReport report,
            List<String> exportedFiles,
            List<String> otherValues) {}

    private final Supplier<Lakehouse> opener;
    private final Progress progress;

    private final boolean allowsLoss;

    Upkeep(Supplier<Lakehouse> opener, Progress progress, boolean allowsLoss) {
        this.opener = opener;
        this.progress = progress;
        this.allowsLoss = allowsLoss;
    }

    /** Returns these calls, of which a restore may take away deliveries whose files are gone, and an erase may build a frozen or pinned slice from today's inputs. */
    public Upkeep allowingLoss() {
        return new Upkeep(opener, progress, true);
    }

    /**
     * Packs small files, or orders rows so that readers can skip files.
     *
     * @param table null for all
     * @param zorder if there are none, a table with {@code cluster_by} is clustered, and any other packed
     */
    public List<Optimized> optimize(@Nullable String table, List<String> zorder, long targetSize) {
        return VarveException.translating(() -> opener.get().share(new ProgressAdapter(progress), lake -> {
            if (targetSize < 1 || (table == null && !zorder.isEmpty())) {
                throw new UserError(
                        targetSize < 1
                                ? "The target size must be above zero."
                                : "Name the table that --zorder is for.");
            }
            return each(
                    lake.workspace(),
                    table,
                    lake.catalog().ownTables(),
                    name -> lake.inTurn(name, writer -> {
                        Optimizer.Result result = writer.engines()
                                .work(
                                        writer.scratch(),
                                        context -> new Optimizer(
                                                        writer,
                                                        context,
                                                        writer.catalog().snapshot(name),
                                                        targetSize)
                                                .run(zorder));
                        return new Optimized(
                                name.toString(), result.version(), result.method(), result.removed(), result.added());
                    }));
        }));
    }

    /**
     * Deletes the files that no version of the last {@code retain}, no tag and no pin needs, and such log entries past 30 days.
     *
     * @param table null for all
     * @param retain null for {@link #SAFE_RETENTION}, or the table's own longer setting
     */
    public List<Vacuumed> vacuum(@Nullable String table, @Nullable Duration retain, Mode mode) {
        Function<Workspace, List<Vacuumed>> work = workspace -> {
            // Every command that writes to an environment deletes what that no longer needs.
            if (!workspace.catalog().isProduction()) {
                return List.of();
            }
            Vacuum vacuum = new Vacuum(workspace);
            if (table == null && mode == Mode.CARRY_OUT) {
                vacuum.clearLeftovers();
            }
            return each(workspace, table, workspace.catalog().production().folders(), name -> {
                Vacuum.Sweep sweep = vacuum.sweep(name, Optional.ofNullable(retain));
                if (mode == Mode.CARRY_OUT) {
                    sweep.carryOut();
                }
                Vacuum.Result result = sweep.result();
                return new Vacuumed(name.toString(), result.files(), result.bytes(), result.logFiles());
            });
        };
        return mode == Mode.DRY_RUN
                ? VarveException.translating(() -> work.apply(opener.get().read()))
                : writing((writer, workspace) -> work.apply(workspace));
    }

    /** A length of time as settings write it, such as {@code 7d}, counted back from now. */
    public static Duration duration(String span) {
        Instant now = Clock.systemUTC().instant();
        return VarveException.translating(
                () -> Duration.between(TimeSpan.parse(span).before(now, ZoneOffset.UTC), now));
    }

    /** Makes an old version current, in a new commit. */
    public Restored restore(String table, long version) {
        return restoreAt(table, table + "=" + version);
    }

    /** @param moment a time or a tag */
    public Restored restoreAt(String table, String moment) {
        return VarveException.translating(() -> opener.get()
                .write(TableName.parse(table), new ProgressAdapter(progress), writer -> {
                    Workspace workspace = writer.workspace();
                    TableSnapshot latest = own(workspace, table);
                    TableSnapshot older = workspace.timeTravel(List.of(moment)).of(latest.name());
                    older.checkWritable();
                    Ownership.requireSameClosedSlices(workspace.catalog().state(latest.name()), older.state());
                    List<Slice> lost =
                            IrreplaceableDeliveries.lostFrom(latest, older, workspace.project(), workspace.lister());
                    if (!lost.isEmpty() && !allowsLoss) {
                        throw new Failure(
                                "Version %s lacks deliveries whose files are gone, so no run could bring them back: %s. Nothing was changed. To go ahead, add --allow-loss."
                                        .formatted(older.version(), Slice.in(latest.name(), lost)));
                    }
                    Stream<String> rejects = RejectsProtocol.restoreWith(writer, older).stream();
                    long version = writer.restore(older).version();
                    Stream<String> catchUp = workspace.project().writerOf(latest.name()).stream()
                            .map(defined -> lost.isEmpty()
                                    ? "The next run brings %s up to date again. To hold a slice in the past, pin it, or exclude the newer files."
                                            .formatted(latest.name())
                                    : "The next run loads the files that are there. It does not bring back %s, whose files are gone; only a restore of version %s does, until a vacuum."
                                            .formatted(Slice.in(latest.name(), lost), latest.version()));
                    return new Restored(
                            latest.name().toString(),
                            version,
                            older.version(),
                            Stream.concat(catchUp, rejects).toList());
                }));
    }

    /** Names the present version of every table, and protects it from vacuum. */
    public Tag tag(String name) {
        requireProduction("Tags are made");
        return writing((writer, workspace) -> convert(Tagger.tag(writer, name)));
    }

    /** Returns the tags, oldest first. */
    public List<Tag> tags() {
        return VarveException.translating(() ->
                opener.get().read().tags().all().stream().map(Upkeep::convert).toList());
    }

    /** Deletes a tag, and returns it. */
    public Tag deleteTag(String name) {
        requireProduction("Tags are deleted");
        return writing((writer, workspace) -> {
            Tags tags = workspace.tags();
            Tag tag = convert(tags.get(name));
            tags.delete(name);
            workspace.catalog().production().dropped().sweep();
            return tag;
        });
    }

    /** Removes the rows with this value, and all others of their keys, from a source, all that was built from it, and their history. It cannot be undone. It is refused if those keys have had more than ten other values in the column. */
    public Erased erase(String source, String column, String value, Mode mode) {
        return erase(source, column, value, Optional.empty(), mode);
    }

    /** As {@link #erase(String, String, String, Mode)}, and says how far to go. */
    public Erased erase(String source, String column, String value, Reach reach, Mode mode) {
        return erase(
                source,
                column,
                value,
                Optional.of(reach == Reach.BY_KEY ? ErasedValues.Reach.KEY : ErasedValues.Reach.VALUE),
                mode);
    }

    private Erased erase(String source, String column, String value, Optional<ErasedValues.Reach> reach, Mode mode) {
        requireProduction("Rows are erased");
        return VarveException.translating(() -> {
            RunLog runLog = new RunLog();
            opener.get().project().requireWhole();
            ErasureRequest request = new ErasureRequest(TableName.parse(source), column, value, reach, allowsLoss);
            Eraser.Result result = mode == Mode.DRY_RUN
                    ? Eraser.dryRun(opener.get().read(), request, runLog)
                    : Eraser.erase(opener.get(), request, runLog, new ProgressAdapter(progress));
            return new Erased(
                    result.rows(),
                    result.tables().stream().map(TableName::toString).toList(),
                    result.landingFiles(),
                    result.published(),
                    result.tags(),
                    RunReport.of(runLog),
                    result.exported(),
                    result.otherValues());
        });
    }

    private void requireProduction(String what) {
        VarveException.translating(() -> opener.get().requireProduction(what));
    }

    private static Tag convert(Tags.Tag tag) {
        return new Tag(
                tag.name(),
                tag.created(),
                new TreeMap<>(tag.tables().entrySet().stream()
                        .collect(toMap(
                                table -> table.getKey().toString(),
                                table -> table.getValue().version()))),
                tag.unsettled().stale(),
                tag.unsettled().blocked());
    }

    private static TableSnapshot own(Workspace workspace, String table) {
        TableSnapshot stored = workspace.tables().stored(TableName.parse(table));
        Ownership.requireOurs(workspace.project(), stored.name());
        return stored;
    }

    /** Applies the work to one table, or to all. In the second case, a table that another tool has made unwritable is skipped with a warning. */
    private <T> List<T> each(
            Workspace workspace, @Nullable String table, List<TableName> all, Function<TableName, T> work) {
        return table != null
                ? List.of(work.apply(own(workspace, table).name()))
                : all.stream()
                        .filter(name -> {
                            try {
                                workspace.catalog().snapshot(name).checkWritable();
                                return true;
                            } catch (Failure e) {
                                progress.warning(Failure.messageOf(e));
                                return false;
                            }
                        })
                        .map(work)
                        .toList();
    }

    private <T> T writing(BiFunction<WriteSession, Workspace, T> work) {
        return VarveException.translating(() ->
                opener.get().write(new ProgressAdapter(progress), writer -> work.apply(writer, writer.workspace())));
    }
}
