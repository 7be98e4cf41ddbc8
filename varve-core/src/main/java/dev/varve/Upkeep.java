package dev.varve;

import static java.util.stream.Collectors.toMap;

import dev.varve.maintain.Optimizer;
import dev.varve.maintain.Ownership;
import dev.varve.maintain.Restore;
import dev.varve.maintain.Vacuum;
import dev.varve.maintain.Workbench;
import dev.varve.run.Eraser;
import dev.varve.run.Journal;
import dev.varve.run.Workspace;
import dev.varve.table.TableSnapshot;
import dev.varve.table.Tags;
import dev.varve.value.Failure;
import dev.varve.value.Mistake;
import dev.varve.value.Span;
import dev.varve.value.TableName;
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

/** Looks after a lake's tables and their past. Each call that writes waits for the lake's other writers. Get one from {@link Varve#upkeep}. */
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

    public record Tag(String name, Instant created, Map<String, Long> versions) {}

    /**
     * @param rows those that the source had
     * @param tables whose history is gone
     * @param landingFiles which still hold the rows, and are not Varve's to change
     * @param published the copies in a warehouse, which hold the rows until the next publish
     * @param tags which no longer reach those tables
     * @param report what was rebuilt, and what could not be
     */
    public record Erased(
            long rows,
            List<String> tables,
            List<String> landingFiles,
            List<String> published,
            List<String> tags,
            RunReport report) {}

    private final Supplier<Workspace> opener;
    private final Progress progress;

    Upkeep(Supplier<Workspace> opener, Progress progress) {
        this.opener = opener;
        this.progress = progress;
    }

    /**
     * Packs small files, or orders rows so that readers can skip files.
     *
     * @param table null for all
     * @param zorder if there are none, a table with {@code cluster_by} is clustered, and any other packed
     */
    public List<Optimized> optimize(@Nullable String table, List<String> zorder, long targetSize) {
        return writing((workspace, bench) -> {
            if (targetSize < 1 || (table == null && !zorder.isEmpty())) {
                throw new Mistake(
                        targetSize < 1
                                ? "The target size must be above zero."
                                : "Name the table that --zorder is for.");
            }
            return each(workspace, table, workspace.lake().tables(), name -> {
                Optimizer.Result result = new Optimizer(bench, workspace.lake().snapshot(name), targetSize).run(zorder);
                return new Optimized(
                        name.toString(), result.version(), result.method(), result.removed(), result.added());
            });
        });
    }

    /**
     * Deletes the files that no version of the last {@code retain}, no tag and no pin needs, and such log entries past 30 days.
     *
     * @param table null for all
     * @param retain null for {@link #SAFE_RETENTION}, or the table's own longer setting
     */
    public List<Vacuumed> vacuum(@Nullable String table, @Nullable Duration retain, Mode mode) {
        return writing((workspace, bench) -> {
            Vacuum vacuum = new Vacuum(workspace.lake(), new Tags(workspace.storage()), Instant.now());
            if (table == null && mode == Mode.CARRY_OUT) {
                vacuum.clearReadersScratch(workspace.storage());
            }
            return each(workspace, table, workspace.lake().folders(), name -> {
                Vacuum.Sweep sweep = vacuum.sweep(name, Optional.ofNullable(retain));
                if (mode == Mode.CARRY_OUT) {
                    sweep.carryOut();
                }
                Vacuum.Result result = sweep.result();
                return new Vacuumed(name.toString(), result.files(), result.bytes(), result.logFiles());
            });
        });
    }

    /** A length of time as settings write it, such as {@code 7d}, counted back from now. */
    public static Duration duration(String span) {
        Instant now = Instant.now();
        return VarveException.translating(
                () -> Duration.between(Span.parse(span).before(now, ZoneOffset.UTC), now));
    }

    /** Makes an old version current, in a new commit. */
    public Restored restore(String table, long version) {
        return restoreAt(table, table + "=" + version);
    }

    /** @param moment a time or a tag */
    public Restored restoreAt(String table, String moment) {
        return writing((workspace, bench) -> {
            TableSnapshot latest = own(workspace, table);
            TableSnapshot older = workspace.moments(List.of(moment)).of(latest.name());
            older.checkWritable();
            Stream<String> rejects = Restore.rejectsOf(workspace.lake(), older).stream();
            long version = Restore.table(workspace.lake(), older).version();
            Stream<String> catchUp = workspace.project().writerOf(latest.name()).stream()
                    .map(writer ->
                            "The next run brings %s up to date again. To hold a slice in the past, pin it, or exclude the newer files."
                                    .formatted(latest.name()));
            return new Restored(
                    latest.name().toString(),
                    version,
                    older.version(),
                    Stream.concat(catchUp, rejects).toList());
        });
    }

    /** Names the present version of every table, and protects it from vacuum. */
    public Tag tag(String name) {
        return writing((workspace, bench) -> convert(new Tags(workspace.storage())
                .create(
                        name,
                        workspace.tables().stream()
                                .map(workspace.lake()::snapshot)
                                .filter(TableSnapshot::exists)
                                .toList())));
    }

    /** Oldest first. */
    public List<Tag> tags() {
        return VarveException.translating(() -> new Tags(opener.get().storage())
                .all().stream().map(Upkeep::convert).toList());
    }

    /** Gives the tag as it was. */
    public Tag deleteTag(String name) {
        return writing((workspace, bench) -> {
            Tags tags = new Tags(workspace.storage());
            Tag tag = convert(tags.get(name));
            tags.delete(name);
            return tag;
        });
    }

    /** Removes the rows with this value, and all others of their keys, from a source, all that was built from it, and their history. It cannot be undone. */
    public Erased erase(String source, String column, String value, Mode mode) {
        return VarveException.translating(() -> {
            Journal journal = new Journal();
            TableName name = TableName.parse(source);
            Eraser.Result result = mode == Mode.DRY_RUN
                    ? Eraser.rehearse(opener.get(), name, column, value)
                    : Eraser.erase(opener.get(), name, column, value, journal, new Hearing(progress));
            return new Erased(
                    result.rows(),
                    result.tables().stream().map(TableName::toString).toList(),
                    result.landingFiles(),
                    result.published(),
                    result.tags(),
                    RunReport.of(journal));
        });
    }

    private static Tag convert(Tags.Tag tag) {
        return new Tag(
                tag.name(),
                tag.created(),
                new TreeMap<>(tag.tables().entrySet().stream()
                        .collect(toMap(
                                table -> table.getKey().toString(),
                                table -> table.getValue().version()))));
    }

    private static TableSnapshot own(Workspace workspace, String table) {
        TableSnapshot stored = workspace.stored(TableName.parse(table));
        Ownership.requireOurs(workspace.project(), stored.name());
        return stored;
    }

    /** Of all tables, one that another tool has made unwritable is passed over with a warning. */
    private <T> List<T> each(
            Workspace workspace, @Nullable String table, List<TableName> all, Function<TableName, T> work) {
        return table != null
                ? List.of(work.apply(own(workspace, table).name()))
                : all.stream()
                        .filter(name -> {
                            try {
                                workspace.lake().snapshot(name).checkWritable();
                                return true;
                            } catch (Failure e) {
                                progress.warning(Failure.messageOf(e));
                                return false;
                            }
                        })
                        .map(work)
                        .toList();
    }

    private <T> T writing(BiFunction<Workspace, Workbench, T> work) {
        return VarveException.translating(() -> {
            Workspace workspace = opener.get();
            return workspace.writing(
                    progress::waiting,
                    progress::warning,
                    scratch -> workspace.work(scratch, bench -> work.apply(workspace, bench)));
        });
    }
}
