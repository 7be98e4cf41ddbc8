package dev.varve.command.erase;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toCollection;
import static java.util.stream.Collectors.toSet;

import dev.varve.command.environment.Environment;
import dev.varve.command.publish.FileExport;
import dev.varve.command.publish.WarehouseCopy;
import dev.varve.lake.catalog.CachedStates;
import dev.varve.lake.catalog.DroppedTables;
import dev.varve.lake.catalog.Ownership;
import dev.varve.lake.storage.Scratch;
import dev.varve.lake.storage.Storage;
import dev.varve.lake.table.LogEntry;
import dev.varve.lake.table.Rename;
import dev.varve.lake.table.TableFolder;
import dev.varve.lake.table.TableSnapshot;
import dev.varve.lake.table.Tags;
import dev.varve.lake.workspace.Lakehouse;
import dev.varve.lake.workspace.QueryContext;
import dev.varve.lake.workspace.Workspace;
import dev.varve.lake.workspace.WriteSession;
import dev.varve.pipeline.execution.Blockers;
import dev.varve.pipeline.execution.ProgressListener;
import dev.varve.pipeline.execution.RunContext;
import dev.varve.pipeline.execution.RunLog;
import dev.varve.pipeline.load.ErasedValues;
import dev.varve.pipeline.run.Planner;
import dev.varve.pipeline.run.Runner;
import dev.varve.pipeline.run.Runs;
import dev.varve.project.Selectors;
import dev.varve.project.Source;
import dev.varve.shared.error.Failure;
import dev.varve.shared.error.UserError;
import dev.varve.shared.receipt.LoadedFile;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.text.Words;
import dev.varve.shared.time.Slice;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Removes rows from a source, and from all that was built from it, down to the last byte under the lake. The hashes are
 * recorded first, and every later step goes by them alone, so that the same command finishes an erase that was cut short.
 */
public final class Eraser {
    /**
     * @param rows those that the source has now
     * @param tables whose history goes
     * @param landingFiles which still hold the rows, and are not Varve's to change
     * @param published the copies in a warehouse, which hold the rows until the next publish
     * @param exported the files that publish has written, and that may hold the rows
     * @param tags which no longer reach those tables
     * @param otherValues what the erased keys had in the column besides
     */
    public record Result(
            long rows,
            List<TableName> tables,
            List<String> landingFiles,
            List<String> published,
            List<String> exported,
            List<String> tags,
            List<String> otherValues) {
        Result exporting(List<String> files) {
            return new Result(rows, tables, landingFiles, published, files, tags, otherValues);
        }
    }

    private final Workspace workspace;
    private final Source source;
    private final QueryContext context;
    private final ErasedValues erased;

    private final ErasureRequest request;
    private final SourceSearch search;
    private final Set<TableName> affected = new LinkedHashSet<>();

    private Eraser(Workspace workspace, ErasureRequest request, QueryContext context) {
        TableName name = request.source();
        if (request.value().isBlank()) {
            throw new UserError(
                    "The value to erase is empty. Name the rows as COLUMN=VALUE, such as email=ann@example.org.");
        }
        Ownership.requireOurs(workspace.project(), name);
        if (!(workspace
                        .project()
                        .definitions()
                        .get(workspace.tables().stored(name).name())
                instanceof Source loaded)) {
            throw new UserError(
                    name
                            + " is not a source. Erase from the source that it is built from; on a free table, use DELETE and then vacuum.");
        }
        this.workspace = workspace;
        this.source = loaded;
        this.context = context;
        this.erased = ErasedValues.of(table(), source);
        this.request = request;
        this.search = SourceSearch.of(request, source, erased, context);
        Set<TableName> descendants = descendants();
        if (!search.files().isEmpty()
                || erased.hasBegun(search.hash())
                || (hasForgotten()
                        && new ValueSearch(
                                        Planner.of(workspace),
                                        context,
                                        descendants,
                                        request.value(),
                                        search.column().type())
                                .findsIt())) {
            affected.addAll(descendants);
        }
    }

    /** Explains how to finish an erase that was interrupted, or that could not rebuild every slice. */
    public static Optional<String> unfinished(TableSnapshot source) {
        Set<String> columns = ErasedValues.unfinished(source);
        return columns.isEmpty()
                ? Optional.empty()
                : Optional.of(
                        "An erase is unfinished, so the value may still be in the lake. To finish it, mend what it reported, and give the same command again: varve erase %s %s=VALUE"
                                .formatted(source.name(), columns.iterator().next()));
    }

    /** Returns what an erase would do, and changes nothing. */
    public static Result dryRun(Workspace workspace, ErasureRequest request, RunLog runLog) {
        try (Scratch scratch = workspace.storage().readersScratch()) {
            return workspace.engines().work(scratch, context -> {
                Eraser eraser = new Eraser(workspace, request, context);
                eraser.plan(Planner.of(workspace), Optional.empty());
                eraser.reportSpellings(runLog);
                return eraser.result();
            });
        }
    }

    public static Result erase(Lakehouse lakehouse, ErasureRequest request, RunLog runLog, ProgressListener listener) {
        return Runs.underLock(
                lakehouse,
                Runtime.getRuntime().availableProcessors(),
                runLog,
                listener,
                (runner, run) -> run.writer().engines().work(run.writer().scratch(), context -> {
                    Eraser eraser = new Eraser(run.writer().workspace(), request, context);
                    Result result = eraser.carryOut(runner, run);
                    eraser.reportSpellings(runLog);
                    return result;
                }));
    }

    private ErasurePlan plan(Planner planner, Optional<CachedStates> states) {
        ErasurePlan plan = ErasurePlan.of(
                planner,
                new CleanedSlices(planner, context, new SourceRows(source, erased, context), affected, states),
                affected);
        plan.refusal().filter(any -> !request.allowsLoss()).ifPresent(refusal -> {
            throw new Failure(refusal);
        });
        return plan;
    }

    private void reportSpellings(RunLog runLog) {
        if (!search.spellings().isEmpty()) {
            runLog.add(
                    RunLog.Outcome.FAILED,
                    source.name(),
                    Slice.WHOLE,
                    "%s has the value in other spellings too, which are not erased: %s. Erase each of those that is meant."
                            .formatted(
                                    search.column().name(),
                                    search.spellings().stream()
                                            .map(Words::quote)
                                            .collect(joining(", "))));
        }
    }

    private Result carryOut(Runner runner, RunContext run) {
        Result result = result();
        RunLog runLog = run.runLog();
        runLog.orderBy(affected);
        run.writer().states().clear();
        ErasurePlan plan = plan(runner.planner(), Optional.of(run.writer().states()));
        if (!affected.isEmpty()) {
            erased.begin(search.hash(), search.column().name());
        }
        recordErasures(run.writer());
        Blockers blockers = run.blockers();
        if (!blockers.failures(source.name()).isEmpty()) {
            runLog.warn("%s %s failed to load, so its files were not searched, and may hold the value."
                    .formatted(
                            source.name(),
                            Slice.fold(blockers.failures(source.name()).keySet())));
        }
        new ErasureWriter(run, runner, context, plan).write();
        run.writer().states().clear();
        Selectors.withReaders(workspace.project(), Set.of(source.name())).forEach(blockers::redact);
        blockers.save(run.writer(), any -> true);
        Workspace.serverRecords(workspace.storage(), workspace.project()).redact();
        reachAside(run);
        if (!affected.isEmpty() && runLog.entries(RunLog.Outcome.FAILED).isEmpty()) {
            workspace.storage().locate(Storage.READERS_SCRATCH).discard();
            erased.finish(table().version());
            recordErasures(run.writer());
            return result.exporting(FileExport.filesOf(affected, workspace, true));
        }
        return result;
    }

    /** Clears the environments, and deletes the dropped tables that may hold the value. Neither can be rebuilt from here. */
    private void reachAside(RunContext run) {
        for (DroppedTables.Table table : dropped()) {
            if (!affected.isEmpty()) {
                workspace.catalog().production().dropped().delete(table);
            } else if (hasForgotten() || table.name().owner().equals(source.name())) {
                run.runLog()
                        .warn("The dropped table %s was not searched. It goes when these tags are deleted: %s."
                                .formatted(table.name(), Words.list(table.tags())));
            }
        }
        try {
            Environment.all(workspace.project(), workspace.services()).forEach(environment -> clear(environment, run));
        } catch (Failure e) {
            run.runLog()
                    .warn("The environments could not be listed, so each is cleared only before its next command. "
                            + e.getMessage());
        }
    }

    private static void clear(Environment environment, RunContext run) {
        try {
            environment.clear(run.listener());
        } catch (Failure e) {
            run.runLog()
                    .warn("The environment %s may hold the value until its next command. %s"
                            .formatted(environment.name(), e.getMessage()));
        }
    }

    /** Returns the dropped tables, kept for tags, that were the source or were built from it, under any of its names. */
    private List<DroppedTables.Table> dropped() {
        DroppedTables dropped = workspace.catalog().production().dropped();
        Set<TableName> names = new HashSet<>(Rename.formerNames(table()));
        names.add(source.name());
        List<DroppedTables.Table> all = dropped.all();
        Set<TableName> owners = all.stream()
                .filter(table ->
                        !Collections.disjoint(names, dropped.read(table).ancestors()))
                .map(DroppedTables.Table::name)
                .collect(toSet());
        return all.stream()
                .filter(table -> names.contains(table.name().owner())
                        || owners.contains(table.name().owner()))
                .toList();
    }

    private void recordErasures(WriteSession writer) {
        writer.commitIfChanged(
                writer.begin(table(), "ERASE").bookkeeping(update -> update.recordErasures(erased.stored())));
    }

    private TableSnapshot table() {
        return workspace.catalog().snapshot(source.name());
    }

    /** Returns whether the source once had rows that it has in no version now, and that its readers may have kept. */
    private boolean hasForgotten() {
        TableFolder folder = workspace.catalog().folder(source.name());
        NavigableSet<Long> versions = folder.versions();
        boolean logIsWhole = (versions.first() == 0 || erased.wasPurgedAt(versions.first()))
                && versions.size() == table().version() - versions.first() + 1;
        return !logIsWhole
                || !folder.history()
                        .flatMap(entry -> entry.files(LogEntry.ActionType.REMOVE))
                        .allMatch(folder::has);
    }

    /** Every table of which any version was built from the source, in the project's order. */
    private Set<TableName> descendants() {
        return Stream.concat(workspace.project().definitions().keySet().stream(), workspace.catalog().tables().stream())
                .filter(table -> table.equals(source.name())
                        || (!workspace.project().isExternal(table)
                                && workspace
                                        .catalog()
                                        .snapshot(table)
                                        .ancestors()
                                        .contains(source.name())))
                .collect(toCollection(LinkedHashSet::new));
    }

    private Result result() {
        long rows =
                context.session().count(context.scan(table(), table().files()).where(erased.matches(table().schema())));
        Set<String> ofDropped = dropped().stream()
                .filter(any -> !affected.isEmpty())
                .flatMap(table -> table.tags().stream())
                .collect(toSet());
        List<String> tags = workspace.tags().all().stream()
                .filter(tag -> ofDropped.contains(tag.name())
                        || affected.stream()
                                .anyMatch(table -> tag.versionOf(
                                                workspace.catalog().snapshot(table))
                                        .isPresent()))
                .map(Tags.Tag::name)
                .toList();
        return new Result(
                rows,
                List.copyOf(affected),
                source.feed().isPresent()
                        ? search.files().stream()
                                .limit(1)
                                .map(any -> source.feed().get().toString())
                                .toList()
                        : locations().filter(workspace.lister()::exists).toList(),
                WarehouseCopy.copiesOf(affected, workspace),
                FileExport.filesOf(descendants(), workspace, affected.isEmpty()),
                tags,
                search.otherValues());
    }

    /** Where the files that hold the rows were loaded from, and where they have moved. */
    private Stream<String> locations() {
        Stream<String> moved = table().state()
                .loadedFiles()
                .filter(file -> search.files().contains(file.path()))
                .map(LoadedFile::location);
        return Stream.concat(search.files().stream(), moved).distinct().sorted();
    }
}
