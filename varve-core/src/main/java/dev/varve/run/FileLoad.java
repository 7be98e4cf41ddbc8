package dev.varve.run;

import static java.util.stream.Collectors.toMap;

import com.fasterxml.jackson.databind.node.ArrayNode;
import dev.varve.ingest.Delivery;
import dev.varve.ingest.DeliveryReader;
import dev.varve.ingest.Ingested;
import dev.varve.maintain.Ownership;
import dev.varve.maintain.Portion;
import dev.varve.maintain.Reshape;
import dev.varve.maintain.Workbench;
import dev.varve.project.DeclaredColumn;
import dev.varve.project.Source;
import dev.varve.storage.Scratch;
import dev.varve.table.Commit;
import dev.varve.table.DataFile;
import dev.varve.table.TableDefinition;
import dev.varve.table.TableSnapshot;
import dev.varve.value.Failure;
import dev.varve.value.Hours;
import dev.varve.value.Json;
import dev.varve.value.LandedFile;
import dev.varve.value.LoadedFile;
import dev.varve.value.Mistake;
import dev.varve.value.Receipt;
import dev.varve.value.Schema;
import dev.varve.value.Slice;
import dev.varve.value.TableName;
import dev.varve.value.Words;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Takes files into a free table, by the same intake as a source's. They load as one commit, or not at all. */
public record FileLoad(Workspace workspace, TableName name, Journal journal) {
    public enum Mode {
        APPEND,
        OVERWRITE
    }

    public void run(List<Path> paths, Mode mode, Listener listener) {
        paths.stream().filter(path -> !Files.isRegularFile(path)).findFirst().ifPresent(path -> {
            throw new Mistake(path + " is not a file.");
        });
        try {
            workspace
                    .writing(listener::waiting, journal::warn, scratch -> load(paths, mode, scratch))
                    .ifPresent(journal::add);
        } catch (Failure e) {
            journal.add(
                    Journal.Outcome.FAILED,
                    name,
                    Slice.WHOLE,
                    Failure.messageOf(e)
                            .replaceFirst(
                                    "(Take it with|Add it to|Set ragged|To load the rest).*quarantine\\.$",
                                    "Correct the file, or make it a source, whose settings can take such rows."));
        }
    }

    private Optional<Journal.Entry> load(List<Path> paths, Mode mode, Scratch scratch) {
        TableSnapshot table = workspace.lake().snapshot(name);
        Ownership.requireFree(workspace.project(), table);
        List<LoadedFile> before = table.state()
                .receipt(Slice.WHOLE)
                .filter(receipt -> mode == Mode.APPEND)
                .map(Receipt::files)
                .orElse(List.of());
        List<LandedFile> files = paths.stream()
                .map(this::spell)
                .distinct()
                .map(workspace.lister()::landed)
                .filter(file -> isNew(file, before))
                .toList();
        return files.isEmpty()
                ? Optional.empty()
                : Optional.of(workspace.work(scratch, bench -> load(bench, table, files, before, mode)));
    }

    /** Relative to the project where it lies within, so that the project can move. */
    private String spell(Path file) {
        Path absolute = file.toAbsolutePath().normalize();
        return (absolute.startsWith(workspace.project().root())
                        ? workspace.project().root().relativize(absolute)
                        : absolute)
                .toString();
    }

    private boolean isNew(LandedFile file, List<LoadedFile> before) {
        Optional<LoadedFile> twin = before.stream()
                .filter(loaded -> loaded.file().hash().equals(file.hash()))
                .max(Comparator.comparing(loaded -> loaded.path().equals(file.path())));
        boolean again = twin.filter(loaded -> loaded.path().equals(file.path())).isPresent();
        twin.ifPresent(loaded -> journal.warn(
                again
                        ? file.path() + " was appended before, and is skipped."
                        : "%s has the same bytes as %s, and both are loaded.".formatted(file.path(), loaded.path())));
        return !again;
    }

    private Journal.Entry load(
            Workbench bench, TableSnapshot table, List<LandedFile> files, List<LoadedFile> before, Mode mode) {
        List<DataFile> staying = mode == Mode.APPEND ? table.files() : List.of();
        Schema known = mode == Mode.APPEND ? table.schema() : Schema.EMPTY;
        ArrayNode settled = Json.array();
        table.settledColumns()
                .ifPresent(stored -> stored.valueStream()
                        .filter(column -> known.has(column.path("name").asText()))
                        .forEach(settled::add));
        // A column that SQL made has its type by declaration.
        Schema declared = known.filter(column -> settled.valueStream()
                .noneMatch(stored -> stored.path("name").asText().equals(column)));
        declared.names()
                .forEach(column -> settled.addObject().put("name", column).put("header", column));
        Source source = Source.plain(
                name,
                declared.columns().stream()
                        .map(column -> new DeclaredColumn(
                                column.name(), Optional.of(column.type()), Optional.empty(), List.of()))
                        .toList());
        Ingested ingested = new DeliveryReader(bench.embedded(), bench.scratch(), workspace.zone())
                .read(new Delivery(
                        source,
                        Slice.WHOLE,
                        new TreeMap<>(files.stream()
                                .collect(toMap(
                                        LandedFile::path,
                                        file -> workspace.project().root().resolve(file.path())))),
                        settled,
                        () -> Optional.of(bench.scan(table, staying)).filter(rows -> !staying.isEmpty()),
                        Optional.empty()));
        Schema schema = ingested.rows().schema().data();
        if (schema.columns().isEmpty()) {
            throw new Failure(
                    Words.list(files.stream().map(LandedFile::path).toList()) + " has no columns to make a table of.");
        }
        TableDefinition old = table.definition();
        List<Portion> portions =
                bench.arrange(bench.write(bench.scan(ingested.rows()).as(schema)), old.partitionColumns(), List.of());
        Commit commit = new Reshape(bench, table, Map.of())
                .apply(
                        new Commit(table, "LOAD"),
                        new TableDefinition(schema, old.partitionColumns(), old.properties(), old.description()),
                        staying,
                        portions);
        ArrayNode inferred = Json.array()
                .addAll(ingested.settled()
                        .valueStream()
                        .filter(column -> !declared.has(column.path("name").asText()))
                        .toList());
        List<LoadedFile> loaded = Stream.concat(
                        before.stream(), files.stream().map(file -> new LoadedFile(file, "", 0, 0, Hours.NONE)))
                .toList();
        bench.lake()
                .commit(commit.parameter("mode", Words.of(mode))
                        .settleColumns(inferred)
                        .put(Receipt.pending(Slice.WHOLE, Portion.rows(portions), new Receipt.Delivered("", loaded))));
        ingested.notices().forEach(notice -> journal.notice(name, notice));
        return new Journal.Entry(
                Journal.Outcome.LOADED,
                name,
                Slice.WHOLE,
                Words.of(mode),
                Optional.of(new Journal.Counts(Portion.rows(portions), 0)));
    }
}
