package dev.varve.command.dml;

import static java.util.stream.Collectors.toCollection;
import static java.util.stream.Collectors.toMap;

import dev.varve.lake.catalog.Ownership;
import dev.varve.lake.table.Commit;
import dev.varve.lake.table.DataFile;
import dev.varve.lake.table.PartitionFiles;
import dev.varve.lake.table.TableMetadata;
import dev.varve.lake.table.TableSnapshot;
import dev.varve.lake.workspace.Lakehouse;
import dev.varve.lake.workspace.QueryContext;
import dev.varve.lake.workspace.Workspace;
import dev.varve.lake.workspace.WriteSession;
import dev.varve.pipeline.commit.SchemaChange;
import dev.varve.pipeline.execution.ProgressListener;
import dev.varve.pipeline.execution.RunLog;
import dev.varve.pipeline.ingest.BadRowFailure;
import dev.varve.pipeline.ingest.Delivery;
import dev.varve.pipeline.ingest.DeliveryReader;
import dev.varve.pipeline.ingest.IngestResult;
import dev.varve.pipeline.ingest.format.FileNotes;
import dev.varve.project.DeclaredColumn;
import dev.varve.project.Source;
import dev.varve.shared.error.Failure;
import dev.varve.shared.error.UserError;
import dev.varve.shared.receipt.LandedFile;
import dev.varve.shared.receipt.LoadedFile;
import dev.varve.shared.receipt.Receipt;
import dev.varve.shared.schema.Schema;
import dev.varve.shared.schema.SettledColumn;
import dev.varve.shared.schema.SettledType;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.text.Words;
import dev.varve.shared.time.EventHours;
import dev.varve.shared.time.Slice;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Takes files into a free table, by the same intake as a source's. They load as one commit, or not at all. */
public record FreeTableLoad(WriteSession writer, TableName name, RunLog runLog) {
    public enum Mode {
        APPEND,
        OVERWRITE
    }

    public static void run(
            Lakehouse lakehouse,
            TableName name,
            List<Path> paths,
            Mode mode,
            RunLog runLog,
            ProgressListener listener) {
        paths.stream().filter(path -> !Files.isRegularFile(path)).findFirst().ifPresent(path -> {
            throw new UserError(path + " is not a file.");
        });
        try {
            lakehouse
                    .write(name, listener, writer -> new FreeTableLoad(writer, name, runLog).load(paths, mode))
                    .ifPresent(runLog::add);
        } catch (BadRowFailure e) {
            runLog.add(
                    RunLog.Outcome.FAILED,
                    name,
                    Slice.WHOLE,
                    e.problem() + " Correct the file, or make it a source, whose settings can take such rows.");
        } catch (Failure e) {
            runLog.add(RunLog.Outcome.FAILED, name, Slice.WHOLE, Failure.messageOf(e));
        }
    }

    private Workspace workspace() {
        return writer.workspace();
    }

    private Optional<RunLog.Entry> load(List<Path> paths, Mode mode) {
        TableSnapshot table = workspace().catalog().snapshot(name);
        Ownership.requireFree(workspace().project(), table);
        List<LoadedFile> before = table.state()
                .receipt(Slice.WHOLE)
                .filter(receipt -> mode == Mode.APPEND)
                .map(Receipt::files)
                .orElse(List.of());
        List<LandedFile> files = paths.stream()
                .map(this::spell)
                .distinct()
                .map(workspace().lister()::landed)
                .filter(file -> isNew(file, before))
                .toList();
        return files.isEmpty()
                ? Optional.empty()
                : Optional.of(workspace()
                        .engines()
                        .work(writer.scratch(), context -> load(context, table, files, before, mode)));
    }

    /** Returns a file's path, relative to the project if it lies within it, so that the project can be moved. */
    private String spell(Path file) {
        Path absolute = file.toAbsolutePath().normalize();
        return (absolute.startsWith(workspace().project().root())
                        ? workspace().project().root().relativize(absolute)
                        : absolute)
                .toString();
    }

    private boolean isNew(LandedFile file, List<LoadedFile> before) {
        Optional<LoadedFile> twin = before.stream()
                .filter(loaded -> loaded.file().hash().equals(file.hash()))
                .max(Comparator.comparing(loaded -> loaded.path().equals(file.path())));
        boolean again = twin.filter(loaded -> loaded.path().equals(file.path())).isPresent();
        twin.ifPresent(loaded -> runLog.warn(
                again
                        ? file.path() + " was appended before, and is skipped."
                        : "%s has the same bytes as %s, and both are loaded.".formatted(file.path(), loaded.path())));
        return !again;
    }

    private RunLog.Entry load(
            QueryContext context, TableSnapshot table, List<LandedFile> files, List<LoadedFile> before, Mode mode) {
        List<DataFile> staying = mode == Mode.APPEND ? table.files() : List.of();
        Schema known = mode == Mode.APPEND ? table.schema() : Schema.EMPTY;
        List<SettledColumn> settled = table.settledColumns().orElse(List.of()).stream()
                .filter(column -> known.has(column.name()))
                .collect(toCollection(ArrayList::new));
        // A column that SQL made has its type by declaration.
        Schema declared = known.filter(
                column -> settled.stream().noneMatch(stored -> stored.name().equals(column)));
        declared.names()
                .forEach(column ->
                        settled.add(new SettledColumn(column, Optional.of(column), List.of(), SettledType.NONE)));
        Source source = Source.plain(
                name,
                declared.columns().stream()
                        .map(column -> DeclaredColumn.typed(column.name(), Optional.of(column.type())))
                        .toList());
        IngestResult ingested = new DeliveryReader(context.session(), context.scratch(), context.clock())
                .read(
                        new Delivery(
                                source,
                                Slice.WHOLE,
                                settled,
                                Optional.empty(),
                                FileNotes.OnDoubt.WARN,
                                () -> staying.isEmpty() ? Optional.empty() : Optional.of(context.scan(table, staying)),
                                Map.of(),
                                Optional.empty()),
                        new TreeMap<>(files.stream()
                                .collect(toMap(
                                        LandedFile::path,
                                        file -> workspace().project().root().resolve(file.path())))));
        Schema schema = ingested.rows().schema().data();
        if (schema.columns().isEmpty()) {
            throw new Failure(
                    Words.list(files.stream().map(LandedFile::path).toList()) + " has no columns to make a table of.");
        }
        TableMetadata old = table.metadata();
        List<PartitionFiles> parts = context.arrange(
                context.write(context.scan(ingested.rows()).as(schema)), old.partitionColumns(), List.of());
        Commit commit = new SchemaChange(context, table, Map.of())
                .apply(
                        writer.begin(table, "LOAD"),
                        new TableMetadata(schema, old.partitionColumns(), old.properties(), old.description()),
                        staying,
                        parts);
        List<SettledColumn> inferred = ingested.settled().stream()
                .filter(column -> !declared.has(column.name()))
                .toList();
        List<LoadedFile> loaded = Stream.concat(
                        before.stream(), files.stream().map(file -> new LoadedFile(file, "", 0, 0, EventHours.NONE)))
                .toList();
        writer.commit(commit.parameter("mode", Words.of(mode))
                .bookkeeping(update -> update.settleColumns(inferred)
                        .put(Receipt.pending(
                                Slice.WHOLE, PartitionFiles.rows(parts), new Receipt.Delivered("", loaded)))));
        ingested.notices().forEach(notice -> runLog.addFileWarning(name, notice));
        return new RunLog.Entry(
                RunLog.Outcome.LOADED,
                name,
                Slice.WHOLE,
                Words.of(mode),
                Optional.of(new RunLog.Counts(PartitionFiles.rows(parts), 0)));
    }
}
