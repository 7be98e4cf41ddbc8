package dev.varve.run;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toCollection;

import dev.varve.engine.QueryFailure;
import dev.varve.maintain.Ownership;
import dev.varve.maintain.Workbench;
import dev.varve.project.Mount;
import dev.varve.project.Selectors;
import dev.varve.project.Source;
import dev.varve.storage.Scratch;
import dev.varve.storage.Storage;
import dev.varve.table.Commit;
import dev.varve.table.LogEntry;
import dev.varve.table.TableFolder;
import dev.varve.table.TableSnapshot;
import dev.varve.table.Tags;
import dev.varve.value.Column;
import dev.varve.value.ColumnNames;
import dev.varve.value.LoadedFile;
import dev.varve.value.Mistake;
import dev.varve.value.Relation;
import dev.varve.value.Scalar;
import dev.varve.value.Scan;
import dev.varve.value.Schema;
import dev.varve.value.Slice;
import dev.varve.value.Sql;
import dev.varve.value.SystemColumns;
import dev.varve.value.TableName;
import dev.varve.value.Words;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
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
     * @param tags which no longer reach those tables
     */
    public record Result(
            long rows, List<TableName> tables, List<String> landingFiles, List<String> published, List<String> tags) {}

    private final Workspace workspace;
    private final Source source;
    private final Workbench bench;
    private final Erasures erasures;

    private final String column;
    private final String hash;
    private final Set<String> files = new TreeSet<>();
    private final Set<TableName> affected = new LinkedHashSet<>();

    private Eraser(Workspace workspace, TableName name, String column, String value, Workbench bench) {
        if (value.isBlank()) {
            throw new Mistake(
                    "The value to erase is empty. Name the rows as COLUMN=VALUE, such as email=ann@example.org.");
        }
        Ownership.requireOurs(workspace.project(), name);
        if (!(workspace.project().definitions().get(workspace.stored(name).name()) instanceof Source loaded)) {
            throw new Mistake(
                    name
                            + " is not a source. Erase from the source that it is built from; on a free table, use DELETE and then vacuum.");
        }
        this.workspace = workspace;
        this.source = loaded;
        this.bench = bench;
        this.erasures = Erasures.of(table(), source);
        Schema data = table().schema().data();
        Column named = data.column(ColumnNames.normalize(column))
                .filter(found -> !found.type().isNested())
                .orElseThrow(() -> new Mistake(
                        "%s has no plain column %s.%s".formatted(name, column, Words.suggest(column, data.names()))));
        Relation given = new Relation(
                "SELECT " + Sql.text(value) + " AS " + Sql.name(named.name()),
                Schema.of(new Column(named.name(), Scalar.STRING)));
        try {
            this.hash = erasures.add(bench.session(), given.as(Schema.of(named)), List.of(named.name()))
                    .get(0);
        } catch (QueryFailure e) {
            throw new Mistake(
                    "%s is a %s, and %s is not one. Write the value as varve sql shows it."
                            .formatted(named.name(), named.type(), Words.quote(value)),
                    e);
        }

        this.column = named.name();
        searchSource();
        Set<TableName> descendants = descendants();
        if (!files.isEmpty()
                || erasures.hasBegun(hash)
                || (hasForgotten()
                        && new TraceSearch(
                                        Planning.ofStored(workspace, Obstacles.of(workspace), Notes.Access.READ),
                                        bench,
                                        descendants,
                                        value,
                                        named.type())
                                .findsIt())) {
            affected.addAll(descendants);
        }
    }

    /** How to finish the erase of a source that was cut short, or that could not rebuild every slice. */
    public static Optional<String> unfinished(TableSnapshot source) {
        Set<String> columns = Erasures.unfinished(source);
        return columns.isEmpty()
                ? Optional.empty()
                : Optional.of(
                        "An erase is unfinished, so the value may still be in the lake. To finish it, mend what it reported, and give the same command again: varve erase %s %s=VALUE"
                                .formatted(source.name(), columns.iterator().next()));
    }

    /** Says what an erase would do. */
    public static Result rehearse(Workspace workspace, TableName name, String column, String value) {
        try (Scratch scratch = Scratch.temporary()) {
            return workspace.work(scratch, bench -> new Eraser(workspace, name, column, value, bench).result());
        }
    }

    public static Result erase(
            Workspace workspace, TableName name, String column, String value, Journal journal, Listener listener) {
        return Runner.with(
                workspace,
                Runtime.getRuntime().availableProcessors(),
                journal,
                listener,
                runner -> workspace.work(
                        runner.run().scratch(),
                        bench -> new Eraser(workspace, name, column, value, bench).carryOut(runner)));
    }

    private Result carryOut(Runner runner) {
        Result result = result();
        Journal journal = runner.run().journal();
        journal.orderBy(affected);
        if (!affected.isEmpty()) {
            erasures.begin(hash, column);
        }
        recordErasures();
        Obstacles obstacles = runner.run().obstacles();
        if (!obstacles.failures(source.name()).isEmpty()) {
            journal.warn("%s %s failed to load, so its files were not searched, and may hold the value."
                    .formatted(
                            source.name(),
                            Slice.fold(obstacles.failures(source.name()).keySet())));
        }
        Cleanser cleanser = new Cleanser(workspace, source, erasures, affected, bench);
        affected.forEach(table -> cleanser.cleanse(table, runner));
        Selectors.withReaders(workspace.project(), Set.of(source.name())).forEach(obstacles::redact);
        obstacles.save(runner.planning().notes());
        new RunFiles(workspace.storage()).redact();
        if (!affected.isEmpty() && journal.entries(Journal.Outcome.FAILED).isEmpty()) {
            workspace.storage().locate(Storage.READERS_SCRATCH).discard();
            erasures.finish(table().version());
            recordErasures();
        }
        return result;
    }

    private void recordErasures() {
        Commit commit = new Commit(table(), "ERASE").recordErasures(erasures.stored());
        if (!commit.isEmpty()) {
            bench.lake().commit(commit);
        }
    }

    private TableSnapshot table() {
        return workspace.lake().snapshot(source.name());
    }

    /** Looks in every file that the source has, in any version. */
    private void searchSource() {
        List<String> searched = Stream.concat(
                        erasures.columns().stream(),
                        Stream.concat(source.rules().key().stream(), Stream.of(SystemColumns.FILE.name())))
                .toList();
        Relation found =
                erasures.found(everything(source.name(), table().schema().filter(searched::contains)));
        if (!source.rules().key().isEmpty()) {
            erasures.add(bench.session(), found, source.rules().key());
        }
        Relation rejected =
                everything(source.name().rejects(), SystemColumns.REJECTS).where(erasures.mentioned());
        Stream.of(found, rejected)
                .forEach(rows -> bench.session()
                        .query("SELECT DISTINCT _file FROM " + rows.from())
                        .forEach(row -> files.add(row.text(0))));
    }

    /** Whether the source once had rows that it has in no version now, and that its readers may have kept. */
    private boolean hasForgotten() {
        TableFolder folder = workspace.lake().folder(source.name());
        NavigableSet<Long> versions = folder.versions();
        boolean logIsWhole = (versions.first() == 0 || erasures.wasPurgedAt(versions.first()))
                && versions.size() == table().version() - versions.first() + 1;
        return !logIsWhole
                || !folder.history()
                        .flatMap(entry -> entry.files(LogEntry.Kind.REMOVE))
                        .allMatch(folder::has);
    }

    /** A value that does not fit today's type is none that is being looked for. */
    private Relation everything(TableName table, Schema columns) {
        TableFolder folder = workspace.lake().folder(table);
        Relation texts = bench.session()
                .scan(new Scan(
                        columns.mapTypes(type -> Scalar.STRING),
                        List.of(),
                        folder.dataFiles().stream()
                                .map(file -> new Scan.File(folder.locate(file.key()), Map.of()))
                                .toList()));
        return new Relation(
                columns.columns().stream()
                        .map(column -> "TRY_CAST(%s AS %s) AS %1$s"
                                .formatted(Sql.name(column.name()), Sql.type(column.type())))
                        .collect(joining(", ", "SELECT ", " FROM " + texts.from())),
                columns);
    }

    /** Every table of which any version was built from the source, in the project's order. */
    private Set<TableName> descendants() {
        return Stream.concat(workspace.project().definitions().keySet().stream(), workspace.lake().tables().stream())
                .filter(table -> table.equals(source.name())
                        || (!(workspace.project().definitions().get(table) instanceof Mount)
                                && workspace.lake().snapshot(table).ancestors().contains(source.name())))
                .collect(toCollection(LinkedHashSet::new));
    }

    private Result result() {
        long rows = bench.session()
                .query("SELECT count(*) FROM "
                        + bench.scan(table(), table().files())
                                .where(erasures.matches(table().schema()))
                                .from())
                .get(0)
                .number(0);
        List<String> tags = new Tags(workspace.storage())
                .all().stream()
                        .filter(tag -> !Collections.disjoint(tag.tables().keySet(), affected))
                        .map(Tags.Tag::name)
                        .toList();
        return new Result(
                rows,
                List.copyOf(affected),
                source.feed().isPresent()
                        ? files.stream()
                                .limit(1)
                                .map(any -> source.feed().get().toString())
                                .toList()
                        : locations().filter(workspace.lister()::exists).toList(),
                Publisher.copiesOf(affected, workspace),
                tags);
    }

    /** Where the files that hold the rows were loaded from, and where they have moved. */
    private Stream<String> locations() {
        Stream<String> moved = table().state().receipts().values().stream()
                .flatMap(receipt -> receipt.files().stream())
                .filter(file -> files.contains(file.path()))
                .map(LoadedFile::location);
        return Stream.concat(files.stream(), moved).distinct().sorted();
    }
}
