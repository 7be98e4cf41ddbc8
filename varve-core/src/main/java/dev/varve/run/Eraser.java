package dev.varve.run;

import static java.util.stream.Collectors.joining;

import dev.varve.engine.QueryFailure;
import dev.varve.engine.Session;
import dev.varve.maintain.Ownership;
import dev.varve.maintain.Part;
import dev.varve.maintain.Vacuum;
import dev.varve.maintain.Workbench;
import dev.varve.model.Blueprint;
import dev.varve.model.Inputs;
import dev.varve.plan.Scope;
import dev.varve.project.Model;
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
import dev.varve.value.Digest;
import dev.varve.value.InputStamp;
import dev.varve.value.LoadedFile;
import dev.varve.value.Mistake;
import dev.varve.value.Receipt;
import dev.varve.value.Relation;
import dev.varve.value.Scalar;
import dev.varve.value.Scan;
import dev.varve.value.Schema;
import dev.varve.value.Slice;
import dev.varve.value.Sql;
import dev.varve.value.SystemColumns;
import dev.varve.value.TableName;
import dev.varve.value.Words;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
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
     * @param tags which no longer reach those tables
     */
    public record Result(long rows, List<TableName> tables, List<String> landingFiles, List<String> tags) {}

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
                    eraser.affected.forEach(table -> eraser.cleanse(table, runner));
                    Selectors.withReaders(workspace.project(), Set.of(name)).forEach(obstacles::redact);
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
                                .map(file -> new Scan.File(folder.path(file.key()), Map.of()))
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

    /** For each slice of a table, its reads that may have brought the value. */
    private Map<Slice, List<InputStamp>> stamps(TableName table) {
        Map<Slice, List<InputStamp>> stamps = new TreeMap<>();
        workspace
                .lake()
                .snapshot(table)
                .state()
                .receipts()
                .forEach((slice, receipt) -> stamps.put(
                        slice,
                        receipt.inputs().stream()
                                .filter(stamp -> affected.contains(stamp.table().owner())
                                        || (workspace
                                                        .project()
                                                        .writerOf(stamp.table())
                                                        .isEmpty()
                                                && !workspace
                                                        .lake()
                                                        .snapshot(stamp.table())
                                                        .exists()))
                                .toList()));
        stamps.values().removeIf(List::isEmpty);
        return stamps;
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
                files.stream()
                        .filter(path -> Files.exists(workspace.project().root().resolve(path)))
                        .toList(),
                tags);
    }

    /** Each table loses its past before its readers are built, so that their new receipts name a version that stays. */
    private void cleanse(TableName name, Runner runner) {
        if (name.equals(source.name())) {
            rewriteSource(runner.run());
        } else {
            rebuild(name, runner);
        }

        Stream.of(name.rejects(), name)
                .filter(table -> workspace.lake().snapshot(table).exists())
                .forEach(table -> Vacuum.purge(bench, table));
    }

    private void rewriteSource(Run run) {
        TableSnapshot table = table();
        TableSnapshot quarantine = workspace.lake().snapshot(source.name().rejects());
        Map<Slice, Set<String>> hit = new TreeMap<>();
        Stream.of(quarantine, table)
                .filter(TableSnapshot::exists)
                .forEach(each -> bench.session()
                        .query("SELECT DISTINCT %s, _file FROM %s"
                                .formatted(
                                        Sql.name(Session.FILE_NUMBER.name()),
                                        bench.session()
                                                .scanNumbered(workspace.lake().scan(each, each.files()))
                                                .where(
                                                        each.equals(table)
                                                                ? erasures.matches(table.schema())
                                                                : erasures.mentioned())
                                                .from()))
                        .forEach(row -> hit.computeIfAbsent(
                                        each.sliceOf(each.files().get((int) row.number(0))), slice -> new HashSet<>())
                                .add(row.text(1))));
        List<Written> rows = new ArrayList<>();
        List<Written> rejects = new ArrayList<>();
        hit.forEach((slice, paths) -> {
            Receipt.Delivered old = (Receipt.Delivered)
                    table.state().require(Optional.of(slice)).origin();
            List<LoadedFile> renewed = old.files().stream()
                    .map(file -> paths.contains(file.path())
                            ? new LoadedFile(
                                    file.file(), Digest.fresh(), file.rows(), file.rejected(), file.eventHours())
                            : file)
                    .toList();
            Written written = Written.of(
                    slice,
                    new Receipt.Delivered(old.settings(), renewed),
                    Part.of(
                            slice,
                            List.of(bench.write(erasures.without(bench.scan(table, table.files(slice)))
                                    .as(table.definition().fileSchema())))),
                    List.of());
            rows.add(written);
            rejects.add(written.rejects(
                    quarantine.exists()
                            ? List.of(bench.write(bench.scan(quarantine, quarantine.files(slice))
                                    .where("NOT " + Sql.group(erasures.mentioned()))
                                    .as(SystemColumns.REJECTS)))
                            : List.of(),
                    List.of()));
        });
        new Revision("ERASE", table.definition().fileSchema(), rows, rejects, List.of(), Map.of(), commit -> {})
                .commit(run, source, Optional.empty());
    }

    /** Then holds each slice's receipt against its inputs as they are now: any that still rests on older rows may hold the value. */
    private void rebuild(TableName name, Runner runner) {
        Optional<Model> model = workspace
                .project()
                .definition(name)
                .filter(Model.class::isInstance)
                .map(Model.class::cast)
                .filter(defined -> !defined.isView());
        model.ifPresent(defined -> runner.update(
                defined,
                Scope.erasing(
                        workspace.today(),
                        affected,
                        defined.watermark().isPresent() ? Scope.Effort.FORCE : Scope.Effort.THAW)));
        Optional<Blueprint> blueprint = model.map(defined -> Blueprint.of(workspace.project(), defined));
        Optional<Inputs> inputs = blueprint.map(runner.planning()::inputs);
        stamps(name).forEach((slice, stamps) -> {
            boolean clean = inputs.isPresent()
                    && stamps.stream()
                            .allMatch(stamp -> blueprint
                                            .orElseThrow()
                                            .model()
                                            .reads()
                                            .inputs()
                                            .contains(stamp.table())
                                    && inputs.get().stillHolds(stamp, slice));
            if (!clean) {
                runner.run()
                        .journal()
                        .add(
                                Journal.Outcome.FAILED,
                                name,
                                slice,
                                "It could not be rebuilt, and may still hold the value: "
                                        + (model.isEmpty()
                                                ? "it is an orphan. Drop it."
                                                : "its query fails, or its input has failed or was dropped by keep. Mend that and erase again, or drop the slice with start or keep."));
            }
        });
    }
}
