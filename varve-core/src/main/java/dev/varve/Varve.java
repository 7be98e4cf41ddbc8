package dev.varve;

import static dev.varve.VarveException.translating;

import dev.varve.command.check.CheckedPlan;
import dev.varve.command.dml.FreeTableLoad;
import dev.varve.command.export.OutputFile;
import dev.varve.command.inspect.ColumnTracer;
import dev.varve.command.inspect.SliceVersions;
import dev.varve.command.inspect.StatusSurvey;
import dev.varve.command.publish.Publication;
import dev.varve.command.restated.RestatedSlices;
import dev.varve.command.scaffold.Scaffold;
import dev.varve.command.testing.TestRunner;
import dev.varve.command.verify.Reproducer;
import dev.varve.command.verify.Verifier;
import dev.varve.command.why.Explainer;
import dev.varve.lake.catalog.ProjectValidation;
import dev.varve.lake.lock.LakeLock;
import dev.varve.lake.workspace.Lakehouse;
import dev.varve.lake.workspace.ProductionLake;
import dev.varve.lake.workspace.Services;
import dev.varve.pipeline.execution.RunLog;
import dev.varve.pipeline.run.ChangeDetector;
import dev.varve.project.Project;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.text.EnvironmentVariables;
import dev.varve.shared.time.Slice;
import java.nio.file.Path;
import java.time.Clock;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A project and its lake. The command line is a thin shell around this class.
 *
 * <pre>{@code
 * try (var varve = Varve.open(folder)) {
 *     RunReport report = varve.run(RunRequest.select("+silver.staff"));
 * }
 * }</pre>
 *
 * <p>Each call reads the project and the lake anew, so an instance may be kept, and shared between threads. A call throws
 * {@link InvalidRequestException} if it or the project is wrong, and {@link VarveException} if it cannot be carried out.
 * A slice that fails is no exception: it is in the report.
 */
public final class Varve implements AutoCloseable {
    private final OpenProject open;
    private final Progress progress;

    private Varve(OpenProject open) {
        this.open = open;
        this.progress = open.progress();
    }

    /** @param folder the one that holds {@code varve.yaml}, or that will after {@link #init} */
    public static Varve open(Path folder) {
        return open(folder, System.getenv());
    }

    /** @param environment for {@code ${NAME}} in {@code varve.yaml}, for {@code VARVE_*} settings, and for a store's endpoint and keys */
    public static Varve open(Path folder, Map<String, String> environment) {
        return open(folder, environment, Clock.systemUTC());
    }

    /** @param clock gives today's date, and the time of commits and of {@code _inserted_at} */
    public static Varve open(Path folder, Map<String, String> environment, Clock clock) {
        Path root = folder.toAbsolutePath().normalize();
        Services services = new Services(environment, clock);
        return new Varve(new OpenProject(
                root,
                services,
                Optional.empty(),
                Progress.NONE,
                new EnvironmentVariables(environment).first("VARVE_ENV")));
    }

    /** The folder of the nearest {@code varve.yaml}, from this folder upwards. */
    public static Optional<Path> find(Path folder) {
        return Project.find(folder);
    }

    /** The same project and engine, whose commands tell of their progress. Closing either closes both. */
    public Varve reportingTo(Progress listener) {
        return new Varve(open.reportingTo(listener));
    }

    /** The same project and engine, whose calls work in an environment, as with {@code VARVE_ENV}. They never change production. Closing either closes both. */
    public Varve in(String name) {
        return new Varve(open.in(name));
    }

    /** As {@link #in}, but by the definitions that the environment was last run under, and not by this project's. The environment must exist. */
    public Varve asDefinedIn(String name) {
        return new Varve(open.asDefinedIn(name));
    }

    /** Returns the name of the environment in which calls work, or empty in production. */
    public Optional<String> environment() {
        return open.environment();
    }

    /** Returns a {@code Varve} whose {@link #reproduce}, {@link #why} and erase may run Python that the lake has stored, and that the project no longer has. */
    public Varve runningStoredCode() {
        return new Varve(open.keepingTo(translating(open::read).runningStoredCode()));
    }

    /** Returns the calls that list, compare, promote and drop environments. They are the same in any environment. */
    public Environments environments() {
        return new Environments(warnings -> ProductionLake.of(open.read(), open.services(), warnings), progress, false);
    }

    /** Reads the project, and checks it against the lake. */
    public ProjectInfo project() {
        return open.ask(workspace -> {
            new ProjectValidation(workspace.project().requireWhole(), workspace.catalog()).check();
            return new ProjectInfo(open.lakehouse(workspace.project(), progress::warning));
        });
    }

    /** The same lake and engine, whose calls keep to this project, whatever becomes of its files. Closing either closes both. */
    public Varve keepingTo(ProjectInfo project) {
        return new Varve(open.keepingTo(project.project()));
    }

    /** A text that changes when the project's files do. Only a project with Python models is read for it, so it can be asked often. */
    public String projectFingerprint() {
        return translating(() -> ChangeDetector.ofProject(open.root(), open.services()));
    }

    /** Every table that the project defines or the lake holds, by name. */
    public List<String> tables() {
        return open.ask(workspace ->
                workspace.tables().all().stream().map(TableName::toString).toList());
    }

    /** A table's stored slices, oldest first; none if it has not been written. */
    public List<SliceInfo> slices(String table) {
        return open.ask(workspace -> SliceInfo.of(workspace, TableName.parse(table)));
    }

    /** A table's Delta log, for a caller that reads or hands out its Parquet files. */
    public DeltaLog log(String table) {
        return open.ask(workspace -> new DeltaLog(workspace.catalog(), TableName.parse(table)));
    }

    /** Writes a small project that runs, and gives its files. */
    public List<Path> init() {
        return translating(new Scaffold(open.root())::starter);
    }

    /** Writes a project with one source for each family of files in a folder, and gives its files. */
    public List<Path> initFrom(Path exports) {
        return translating(() -> new Scaffold(open.root())
                .from(exports.toAbsolutePath().normalize(), open.services().embedded(), progress::warning));
    }

    /** Loads what is new, and builds what is stale. It takes turns with other commands at each table. */
    public RunReport run(RunRequest request) {
        return open.run(request);
    }

    /** Says what {@link #run} would do, and why. A model that {@link #check} finds broken is among the failed. It writes nothing. */
    public RunReport plan(RunRequest request) {
        List<String> warnings = new CopyOnWriteArrayList<>();
        return translating(() -> {
            Lakehouse lakehouse = open.lakehouse(warnings::add);
            RunLog runLog = CheckedPlan.plan(lakehouse.on(request.spec().date()).read(), request.spec());
            lakehouse.project().unread().warnings().forEach(runLog::warn);
            warnings.forEach(runLog::warn);
            return RunReport.of(runLog);
        });
    }

    /** Binds the selected queries and expectations, and all that they read, against their inputs' columns. It reads no stored rows, and writes nothing. */
    public CheckReport check(List<String> selectors) {
        return translating(() -> CheckReport.of(open.withoutCluster().read(), selectors, false));
    }

    /** Writes the columns of all sources to {@code sources.lock.yaml}, and then does as {@link #check}. */
    public CheckReport checkAndSave(List<String> selectors) {
        return translating(() -> CheckReport.of(open.withoutCluster().read(), selectors, true));
    }

    /** Computes a slice from today's query and the stored inputs. It writes nothing. */
    public QueryResult show(ShowRequest request) {
        return open.with(lakehouse -> new ShowRunner(lakehouse, request, progress).run());
    }

    /**
     * Runs the tests in {@code tests/}, each in a lake of its own.
     *
     * @param names of tests, of their files, or of tables that they expect; none for all
     */
    public TestReport test(List<String> names) {
        return translating(
                () -> TestReport.of(TestRunner.run(open.withoutCluster(), names, new ProgressAdapter(progress))));
    }

    /** Runs now, and again whenever files arrive or the project changes, until the thread is interrupted or {@link Progress#wantsToStop}. Only the first run forces or pins. */
    public void watch(RunRequest request, Consumer<RunReport> reports) {
        new WatchLoop(this::projectFingerprint, () -> lakehouse().read())
                .run(() -> run(request), () -> run(request.again()), progress, reports);
    }

    /** Takes files into a free table, in one commit. A file that was appended before is skipped. */
    public RunReport load(String table, List<Path> files, LoadMode mode) {
        return open.report((lakehouse, runLog) -> FreeTableLoad.run(
                lakehouse,
                TableName.parse(table),
                files,
                FreeTableLoad.Mode.valueOf(mode.name()),
                runLog,
                new ProgressAdapter(progress)));
    }

    /** Computes every selected slice again, and compares it with what is stored. It writes nothing. */
    public Verification verify(List<String> selectors) {
        return open.ask(workspace -> Verification.of(
                Verifier.verify(workspace, selectors, workspace.today(), new ProgressAdapter(progress))));
    }

    public QueryResult sql(String text) {
        return sql(SqlRequest.of(text));
    }

    /** Runs a query, or a statement on a free table. A statement gives one row: its operation, the table, the new version and the rows affected. */
    public QueryResult sql(SqlRequest request) {
        return open.with(lakehouse -> new SqlRunner(lakehouse, request, progress).run());
    }

    /** Refuses a path for a query's rows that would replace a file of the project or a landing file, or that lies in a lake. */
    public void checkOutput(Path file) {
        translating(() -> OutputFile.checked(file, open.read()));
    }

    /** Returns the commands that write to the lake or wait to, in the order in which they came. */
    public List<LakeWriter> writers() {
        return translating(() -> LakeLock.activities(lakehouse().storage().locks()).stream()
                .map(LakeWriter::of)
                .toList());
    }

    public Status status() {
        return open.ask(workspace -> Status.of(StatusSurvey.of(workspace)));
    }

    public TableInfo describe(String table) {
        return open.ask(workspace -> TableInfo.of(workspace, workspace.tables().stored(TableName.parse(table))));
    }

    /** Returns a table's commits, newest first. */
    public List<HistoryEntry> history(String table) {
        return open.ask(workspace -> workspace
                .catalog()
                .folder(workspace.tables().stored(TableName.parse(table)).name())
                .history()
                .map(HistoryEntry::of)
                .toList());
    }

    /** @param slice null for the newest */
    public Lineage lineage(String table, @Nullable String slice) {
        return lineage(table, slice, null);
    }

    /** @param moment as for {@link SqlRequest#at}; null for now */
    public Lineage lineage(String table, @Nullable String slice, @Nullable String moment) {
        return open.ask(lake -> Lineage.of(
                lake,
                TableName.parse(table),
                Optional.ofNullable(slice),
                Stream.ofNullable(moment).toList()));
    }

    /** Says why a table's figures have changed, and by how much for each cause. It writes nothing, and needs no landing file. */
    public Explanation why(WhyRequest request) {
        return open.ask(workspace -> Explanation.of(Explainer.explain(
                workspace, request.question(workspace.project().calendar()), new ProgressAdapter(progress))));
    }

    /** Gives an explanation as a table, with a row for each step of each figure, to be written to a file. */
    public QueryResult rowsOf(Explanation explanation) {
        return open.ask(workspace -> QueryResult.owning(
                workspace.engines().session(), session -> new QueryResult(session, ExplanationRows.of(explanation))));
    }

    /**
     * Lists the slices that existed at an earlier moment and hold other values now, and the published copies that they outdate.
     *
     * @param since a tag or a time
     * @param selectors none for all tables
     */
    public Restatement restated(String since, List<String> selectors) {
        return open.ask(workspace ->
                Restatement.of(RestatedSlices.since(workspace, since, selectors, new ProgressAdapter(progress))));
    }

    /**
     * Returns the last 20 loads or builds of a slice, newest first, as far as the table's log goes back.
     *
     * @param slice null for a table without slices
     */
    public List<SliceVersion> versions(String table, @Nullable String slice) {
        return open.ask(workspace -> SliceVersions.of(
                        workspace.catalog(),
                        workspace.tables().stored(TableName.parse(table)),
                        slice == null
                                ? Slice.WHOLE
                                : workspace
                                        .catalog()
                                        .state(TableName.parse(table))
                                        .find(Slice.stored(slice)))
                .stream()
                .map(SliceVersion::of)
                .toList());
    }

    /** Follows a column back to the headers in the landing files. */
    public ColumnLineage columnInputs(String table, String column) {
        return open.ask(workspace -> ColumnLineage.of(
                new ColumnTracer(workspace.project(), workspace.catalog()).upstream(TableName.parse(table), column),
                false));
    }

    /** Follows a column forward to all that uses it. */
    public ColumnLineage columnReaders(String table, String column) {
        return open.ask(workspace -> ColumnLineage.of(
                new ColumnTracer(workspace.project(), workspace.catalog()).downstream(TableName.parse(table), column),
                true));
    }

    /** Compares two slices, or two versions, each of which is written as {@code v3}, as a tag, or as {@code latest}. */
    public Diff diff(String table, String one, String other) {
        return diff(table, one, other, null);
    }

    /** @param slice the only one that is compared between two versions; null for all */
    public Diff diff(String table, String one, String other, @Nullable String slice) {
        return open.ask(workspace -> Diff.between(
                workspace,
                TableName.parse(table),
                one,
                other,
                Optional.ofNullable(slice).map(workspace.project().calendar()::parse)));
    }

    /** Compares an export with the table's present rows. Without a key, it takes the table's own. */
    public Diff diffAgainst(String table, Path file, List<String> key) {
        return open.with(lakehouse -> Diff.against(lakehouse.query(), TableName.parse(table), file, key, progress));
    }

    /**
     * Writes or updates this project from a manifest that dbt has compiled.
     *
     * @param dialect that of the queries, if they are to be translated
     */
    public ImportReport importDbt(Path manifest, @Nullable String dialect) {
        return translating(() -> ImportReport.ofDbt(open, manifest, Optional.ofNullable(dialect)));
    }

    /**
     * The change feed, with {@code _change_type}, {@code _commit_version} and {@code _commit_timestamp}.
     *
     * @param to the last version; null for the latest
     */
    public QueryResult changes(String table, long from, @Nullable Long to) {
        return new ChangesRunner(() -> lakehouse().query(), table).between(from, to);
    }

    /** Gives the changes from this version on, and then each new batch, until the thread is interrupted or {@link Progress#wantsToStop}. */
    public void followChanges(String table, long from, Consumer<QueryResult> batches) {
        new ChangesRunner(() -> lakehouse().query(), table).follow(from, progress, batches);
    }

    /**
     * Runs a receipt's query on the receipt's inputs, and compares. It writes nothing.
     *
     * @param slice null for the newest
     * @param version of the table; null for the latest
     */
    public Verification reproduce(String table, @Nullable String slice, @Nullable Long version) {
        return open.ask(workspace -> Verification.of(new Reproducer(workspace)
                .reproduce(
                        TableName.parse(table),
                        Optional.ofNullable(slice).map(workspace.project().calendar()::parse),
                        Optional.ofNullable(version))));
    }

    /**
     * Copies the slices that have changed to the targets under {@code publish}. A slice that fails, as a stale or a blocked one does, is in the report.
     *
     * @param targets none for all
     */
    public PublishReport publish(List<String> targets) {
        return PublishReport.of(open::lakehouse, targets, Set.of(), Optional.empty(), progress);
    }

    /**
     * Gives the report that {@link #publish} would, and writes nothing.
     *
     * @param all whether to foresee {@link #publishAll} instead
     */
    public PublishReport planPublish(List<String> targets, boolean all) {
        Set<Publication.Option> options =
                all ? EnumSet.allOf(Publication.Option.class) : Set.of(Publication.Option.DRY_RUN);
        return PublishReport.of(open::lakehouse, targets, options, Optional.empty(), progress);
    }

    /** As {@link #publish}, right after a run. The tables of that run are judged by what it read, and not by what has been loaded since. */
    public PublishReport publishAfter(RunRequest request, RunReport report, List<String> targets) {
        return PublishReport.of(open::lakehouse, targets, Set.of(), PublishReport.vouchedBy(request, report), progress);
    }

    /** As {@link #publish}, but with every slice, and over any file that is in the way. */
    public PublishReport publishAll(List<String> targets) {
        return PublishReport.of(open::lakehouse, targets, Set.of(Publication.Option.FORCE), Optional.empty(), progress);
    }

    /** Returns the calls that close and reopen periods. */
    public Periods periods() {
        return new Periods(this::lakehouse, progress, false);
    }

    /** Returns the calls for optimize, vacuum, restore, tags and erase. */
    public Upkeep upkeep() {
        return new Upkeep(this::lakehouse, progress, false);
    }

    Lakehouse lakehouse() {
        return open.lakehouse();
    }

    @Override
    public void close() {
        open.services().close();
    }
}
