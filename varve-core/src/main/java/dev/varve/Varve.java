package dev.varve;

import static dev.varve.VarveException.translating;
import static java.util.Objects.requireNonNullElse;

import dev.varve.inspect.Differ;
import dev.varve.inspect.Standing;
import dev.varve.inspect.Tracer;
import dev.varve.maintain.ChangeFeed;
import dev.varve.project.Project;
import dev.varve.run.FileLoad;
import dev.varve.run.Forecast;
import dev.varve.run.Journal;
import dev.varve.run.Publisher;
import dev.varve.run.Reproducer;
import dev.varve.run.Runner;
import dev.varve.run.Services;
import dev.varve.run.Verifier;
import dev.varve.run.Workspace;
import dev.varve.scaffold.Scaffold;
import dev.varve.table.TableSnapshot;
import dev.varve.value.Mistake;
import dev.varve.value.Slice;
import dev.varve.value.TableName;
import java.nio.file.Path;
import java.time.Instant;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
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
    private final Path root;
    private final Services services;
    private final Supplier<Project> project;
    private final Progress progress;

    Varve(Path root, Services services, Supplier<Project> project, Progress progress) {
        this.project = project;
        this.root = root;
        this.services = services;
        this.progress = progress;
    }

    /** @param folder the one that holds {@code varve.yaml}, or that will after {@link #init} */
    public static Varve open(Path folder) {
        return open(folder, System.getenv());
    }

    /** @param environment for {@code ${NAME}} in {@code varve.yaml}, for {@code VARVE_*} settings, and for a store's endpoint and keys */
    public static Varve open(Path folder, Map<String, String> environment) {
        Path root = folder.toAbsolutePath().normalize();
        Services services = new Services(environment);
        return new Varve(root, services, () -> services.read(root), Progress.NONE);
    }

    /** The folder of the nearest {@code varve.yaml}, from this folder upwards. */
    public static Optional<Path> find(Path folder) {
        return Project.find(folder);
    }

    /** The same project and engine, whose commands tell of their progress. Closing either closes both. */
    public Varve reportingTo(Progress listener) {
        return new Varve(root, services, project, listener);
    }

    /** Writes a small project that runs, and gives its files. */
    public List<Path> init() {
        return translating(new Scaffold(root)::starter);
    }

    /** Writes a project with one source for each family of files in a folder, and gives its files. */
    public List<Path> initFrom(Path exports) {
        return translating(() ->
                new Scaffold(root).from(exports.toAbsolutePath().normalize(), services.embedded(), progress::warning));
    }

    /** Loads what is new, and builds what is stale. It waits for any other command that is writing to the lake. */
    public RunReport run(RunRequest request) {
        return report((workspace, journal) -> Runner.run(workspace, request.order(), journal, new Hearing(progress)));
    }

    /** Says what {@link #run} would do, and why. It writes nothing. */
    public RunReport plan(RunRequest request) {
        return report((workspace, journal) -> Forecast.of(workspace, request.order(), journal));
    }

    /** Runs now, and again whenever files arrive or the project changes, until the thread is interrupted or {@link Progress#wantsToStop}. Only the first run forces or pins. */
    public void watch(RunRequest request, Consumer<RunReport> reports) {
        new Watch(root, () -> workspace(progress::warning))
                .run(() -> run(request), () -> run(request.again()), progress, reports);
    }

    /** Takes files into a free table, in one commit. A file that was appended before is skipped. */
    public RunReport load(String table, List<Path> files, LoadMode mode) {
        return report((workspace, journal) -> new FileLoad(workspace, TableName.parse(table), journal)
                .run(files, FileLoad.Mode.valueOf(mode.name()), new Hearing(progress)));
    }

    /** Computes every selected slice again, and compares it with what is stored. It writes nothing. */
    public Verification verify(List<String> selectors) {
        return ask(workspace -> Verification.of(Verifier.verify(workspace, selectors, new Hearing(progress))));
    }

    public QueryResult sql(String text) {
        return sql(SqlRequest.of(text));
    }

    /** Runs a query, or a statement on a free table. A statement gives one row: its operation, the table, the new version and the rows affected. */
    public QueryResult sql(SqlRequest request) {
        return ask(workspace -> new SqlCommand(workspace, request, progress).run());
    }

    public Status status() {
        return ask(workspace -> Status.of(Standing.ofAll(workspace, Instant.now())));
    }

    public TableInfo describe(String table) {
        return ask(workspace -> TableInfo.of(workspace, workspace.stored(TableName.parse(table))));
    }

    /** Newest first. */
    public List<HistoryEntry> history(String table) {
        return ask(workspace -> workspace
                .lake()
                .folder(workspace.stored(TableName.parse(table)).name())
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
        return ask(workspace -> {
            TableSnapshot version = workspace
                    .moments(Stream.ofNullable(moment).toList())
                    .logOf(workspace.stored(TableName.parse(table)).name());
            return Lineage.of(
                    new Tracer(workspace)
                            .trace(version, Optional.ofNullable(slice).map(Slice::parse)),
                    new IdentityHashMap<>());
        });
    }

    /** Compares two slices, or two versions written as {@code v3}. */
    public Diff diff(String table, String one, String other) {
        return ask(workspace -> QueryResult.owning(
                workspace.session(),
                session ->
                        Diff.of(session, new Differ(workspace, session, TableName.parse(table)).between(one, other))));
    }

    /**
     * The change feed, with {@code _change_type}, {@code _commit_version} and {@code _commit_timestamp}.
     *
     * @param to the last version; null for the latest
     */
    public QueryResult changes(String table, long from, @Nullable Long to) {
        return ask(workspace -> {
            TableSnapshot latest = workspace.stored(TableName.parse(table));
            if (from < 0 || (to != null && to < from)) {
                throw new Mistake("The range of versions is empty.");
            }
            long last = Math.min(latest.version(), requireNonNullElse(to, Long.MAX_VALUE));
            return QueryResult.owning(
                    workspace.session(),
                    session -> new QueryResult(
                            session, ChangeFeed.read(workspace.lake(), session, latest.name(), from, last)));
        });
    }

    /** Gives the changes from this version on, and then each new batch, until the thread is interrupted or {@link Progress#wantsToStop}. */
    public void followChanges(String table, long from, Consumer<QueryResult> batches) {
        long next = from;
        do {
            long latest =
                    ask(workspace -> workspace.stored(TableName.parse(table)).version());
            if (latest >= next) {
                try (QueryResult changes = changes(table, next, latest)) {
                    batches.accept(changes);
                }
                next = latest + 1;
            }
        } while (Watch.pause() && !progress.wantsToStop());
    }

    /**
     * Runs a receipt's query on the receipt's inputs, and compares. It writes nothing.
     *
     * @param slice null for the newest
     * @param version of the table; null for the latest
     */
    public Verification reproduce(String table, @Nullable String slice, @Nullable Long version) {
        return ask(workspace -> Verification.of(new Reproducer(workspace)
                .reproduce(
                        TableName.parse(table),
                        Optional.ofNullable(slice).map(Slice::parse),
                        Optional.ofNullable(version))));
    }

    /**
     * Copies the slices that have changed to the warehouses under {@code publish}. A slice that fails is in the report.
     *
     * @param targets none for all
     */
    public PublishReport publish(List<String> targets) {
        Journal journal = new Journal();
        return ask(workspace -> PublishReport.of(
                Publisher.publish(workspace, targets, journal, new Hearing(progress)), RunReport.of(journal)));
    }

    /** Optimize, vacuum, restore, tags and erase. */
    public Upkeep upkeep() {
        return new Upkeep(() -> workspace(progress::warning), progress);
    }

    private Workspace workspace(Consumer<String> warnings) {
        return Workspace.of(project.get(), services, warnings);
    }

    private <T> T ask(Function<Workspace, T> question) {
        return translating(() -> question.apply(workspace(progress::warning)));
    }

    private RunReport report(BiConsumer<Workspace, Journal> work) {
        Journal journal = new Journal();
        return translating(() -> {
            work.accept(workspace(journal::warn), journal);
            return RunReport.of(journal);
        });
    }

    @Override
    public void close() {
        services.close();
    }
}
