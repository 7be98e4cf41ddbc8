package dev.varve.run;

import static java.util.stream.Collectors.joining;

import dev.varve.engine.QueryFailure;
import dev.varve.maintain.Ownership;
import dev.varve.maintain.Workbench;
import dev.varve.project.Mount;
import dev.varve.project.Selectors;
import dev.varve.project.Source;
import dev.varve.storage.Scratch;
import dev.varve.table.Commit;
import dev.varve.table.LogEntry;
import dev.varve.table.TableFolder;
import dev.varve.table.TableSnapshot;
import dev.varve.table.Tags;
import dev.varve.value.Column;
import dev.varve.value.ColumnNames;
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
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.LongStream;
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

    private final Set<String> files = new TreeSet<>();
    private final Set<TableName> affected = new LinkedHashSet<>();

    private Eraser(Workspace workspace, TableName name, String column, String value, Workbench bench) {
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
            erasures.add(bench.session(), given.as(Schema.of(named)), List.of(named.name()));
        } catch (QueryFailure e) {
            throw new Mistake(
                    "%s is a %s, and %s is not one. Write the value as varve sql shows it."
                            .formatted(named.name(), named.type(), Words.quote(value)),
                    e);
        }

        search();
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
                runner -> workspace.work(runner.run().scratch(), bench -> {
                    Eraser eraser = new Eraser(workspace, name, column, value, bench);
                    Result result = eraser.result();
                    journal.orderBy(eraser.affected);
                    Optional.of(new Commit(eraser.table(), "ERASE").recordErasures(eraser.erasures.stored()))
                            .filter(commit -> !commit.isEmpty())
                            .ifPresent(bench.lake()::commit);
                    Obstacles obstacles = runner.run().obstacles();
                    if (!obstacles.failures(name).isEmpty()) {
                        journal.warn("%s %s failed to load, so its files were not searched, and may hold the value."
                                .formatted(
                                        name,
                                        Slice.fold(obstacles.failures(name).keySet())));
                    }
                    Cleanser cleanser = new Cleanser(workspace, eraser.source, eraser.erasures, eraser.affected, bench);
                    eraser.affected.forEach(table -> cleanser.cleanse(table, runner));
                    Selectors.withReaders(workspace.project(), Set.of(name)).forEach(obstacles::redact);
                    new RunFiles(workspace.storage()).redact();
                    return result;
                }));
    }

    private TableSnapshot table() {
        return workspace.lake().snapshot(source.name());
    }

    /** Looks in every file that the table has ever had. If the value was never there, no history needs to go. */
    private void search() {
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
        // A delivery may be vacuumed away, or erased by a command that was then cut short, and live on in what was
        // built from it.
        boolean forgotten = !LongStream.rangeClosed(0, table().version())
                        .allMatch(workspace.lake().folder(source.name()).versions()::contains)
                || !workspace
                        .lake()
                        .folder(source.name())
                        .history()
                        .flatMap(entry -> entry.files(LogEntry.Kind.ADD))
                        .allMatch(workspace.lake().folder(source.name())::has);
        if (!files.isEmpty() || forgotten) {
            findReaders();
        }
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
    private void findReaders() {
        Stream.concat(workspace.project().definitions().keySet().stream(), workspace.lake().tables().stream())
                .filter(table -> table.equals(source.name())
                        || (!(workspace.project().definitions().get(table) instanceof Mount)
                                && workspace.lake().snapshot(table).ancestors().contains(source.name())))
                .forEach(affected::add);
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
                        : files.stream().filter(workspace.lister()::exists).toList(),
                Publisher.copiesOf(affected, workspace),
                tags);
    }
}
