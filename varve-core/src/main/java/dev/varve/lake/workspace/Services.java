package dev.varve.lake.workspace;

import static java.util.stream.Collectors.toSet;

import dev.varve.lake.cluster.Cluster;
import dev.varve.lake.cluster.JobSerializer;
import dev.varve.lake.engine.Engine;
import dev.varve.lake.engine.TaskSession;
import dev.varve.lake.engine.duckdb.ConfinedSession;
import dev.varve.lake.engine.duckdb.DuckDbEngine;
import dev.varve.lake.engine.duckdb.EngineLimits;
import dev.varve.lake.engine.duckdb.SpareEngine;
import dev.varve.lake.landing.FileLister;
import dev.varve.lake.landing.LandingZone;
import dev.varve.lake.landing.LocalLandingZone;
import dev.varve.lake.python.Python;
import dev.varve.lake.python.Workers;
import dev.varve.lake.storage.LocalStorage;
import dev.varve.lake.storage.Storage;
import dev.varve.lake.table.SnapshotCache;
import dev.varve.project.Definitions;
import dev.varve.project.Feed;
import dev.varve.project.Project;
import dev.varve.project.ProjectFiles;
import dev.varve.project.ProjectReader;
import dev.varve.project.PublishTarget;
import dev.varve.project.PythonSettings;
import dev.varve.project.Source;
import dev.varve.shared.error.Failure;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.sql.QueryOutline;
import dev.varve.shared.sql.SqlDialect;
import dev.varve.shared.sql.SqlParser;
import dev.varve.shared.sql.SqlText;
import dev.varve.shared.text.EnvironmentVariables;
import dev.varve.spi.EngineProvider;
import dev.varve.spi.ObjectStore;
import dev.varve.spi.OptionalParts;
import dev.varve.spi.Warehouse;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.ZoneId;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The resources that are kept between commands: engines, connections to stores, and cached snapshots. Each starts when it is first needed.
 * Safe for use by several threads.
 */
public final class Services implements AutoCloseable, SqlParser {
    private static final Pattern ADDRESS = Pattern.compile("([a-z0-9]+)://.*", Pattern.DOTALL);
    private final Map<String, String> environment;
    private final Clock clock;
    private final DuckDbEngine embedded;
    private final SpareEngine confined;
    private final Workers workers;
    private boolean answersQueries;
    private int processes = 1;
    private final SnapshotCache snapshots = new SnapshotCache();
    private final Map<String, ObjectStore> stores = new ConcurrentHashMap<>();
    private final Map<TableName, Long> polled = new ConcurrentHashMap<>();
    private final Map<Path, OutlineCache> outlines = new ConcurrentHashMap<>();
    private Optional<Running> cluster = Optional.empty();

    private record Running(Map<String, String> settings, Engine engine) {}

    public Services(Map<String, String> environment, Clock clock) {
        this.clock = clock;
        this.environment = Map.copyOf(environment);
        this.embedded = new DuckDbEngine(EngineLimits.ofTheLake(new EnvironmentVariables(environment), false, 1));
        this.workers = new Workers(this.environment, line -> System.err.println(line));
        this.confined = new SpareEngine(EngineLimits.ofAQuery(new EnvironmentVariables(environment)));
    }

    public Project read(Path root) {
        return read(files(root), Set.of()).requireWhole();
    }

    public ProjectFiles files(Path root) {
        return ProjectFiles.read(root, environment);
    }

    /**
     * Reads all of a project that has no mistake.
     *
     * @param skipped models to leave out
     */
    public Project read(ProjectFiles files, Set<TableName> skipped) {
        OutlineCache parser = Optional.ofNullable(outlines.get(files.root()))
                .map(OutlineCache::next)
                .orElseGet(() -> OutlineCache.of(this, onDisk(files.root(), files.lake())));
        Project project = ProjectReader.read(files, parser, skipped);
        if (skipped.isEmpty()) {
            outlines.put(files.root(), parser);
        }
        return project;
    }

    /** Reads definitions that the lake has kept, as a project on the same lake as another. */
    public Project read(Definitions definitions, Project host) {
        return definitions.equals(host.text())
                ? host
                : definitions.read(
                        host,
                        Optional.ofNullable(outlines.get(host.root()))
                                .<SqlParser>map(OutlineCache::next)
                                .orElse(this));
    }

    /** Leaves what the project's last reading has parsed for later commands. Only for the lake's writer. */
    public void saveOutlines(Project project) {
        try {
            Optional.ofNullable(outlines.get(project.root()))
                    .ifPresent(parser -> onDisk(project.root(), project.lake()).ifPresent(parser::save));
        } catch (Failure e) {
            // Later commands are only slower without it.
        }
    }

    /** Returns a lake, unless it lies in a bucket. */
    private static Optional<Storage> onDisk(Path root, String location) {
        return ADDRESS.matcher(location).matches()
                ? Optional.empty()
                : Optional.of(new LocalStorage(root.resolve(location)));
    }

    @Override
    public Set<String> builtInFunctions() {
        return embedded.builtInFunctions();
    }

    @Override
    public QueryOutline outline(SqlText query) {
        return query.dialect() == SqlDialect.SPARK ? spark().outline(query) : embedded.outline(query);
    }

    public Workers workers() {
        return workers;
    }

    /** Returns the Python of a project that may not be there yet, or may have mistakes. */
    public Python python(Path root) {
        return workers.of(PythonSettings.at(root, environment));
    }

    /** See {@link ProjectFiles#ofPython}. */
    public String pythonFingerprint(Path root) {
        return ProjectFiles.ofPython(root, environment);
    }

    public DuckDbEngine embedded() {
        return embedded;
    }

    public ConfinedSession confine(ZoneId zone, Duration time, boolean hidesTables) {
        synchronized (embedded) {
            if (!answersQueries) {
                embedded.limit(EngineLimits.ofTheLake(new EnvironmentVariables(environment), true, processes));
                answersQueries = true;
            }
        }
        return new ConfinedSession(confined.take(), zone, time, hidesTables);
    }

    /** Gives the engine its share of the memory, where so many of this machine's processes write to the lake. */
    void shareMemory(int among) {
        synchronized (embedded) {
            try {
                if (among != processes) {
                    embedded.limit(
                            EngineLimits.ofTheLake(new EnvironmentVariables(environment), answersQueries, among));
                    processes = among;
                }
            } catch (Failure e) {
                // Queries that are under way cannot give back that much yet.
            }
        }
    }

    public Engine engine(SqlDialect dialect, Project project) {
        return dialect == SqlDialect.SPARK ? cluster(project.spark()) : embedded;
    }

    /** Opens a way to the executors, which starts Spark when it first runs a job. Of the variables, they get only those for stores and for memory. */
    public Cluster cluster(Project project) {
        Map<String, String> passed = new HashMap<>(environment);
        passed.keySet().removeIf(name -> !name.matches("(AWS|GOOGLE)_.*|STORAGE_EMULATOR_HOST|VARVE_ENGINE_MEMORY"));
        return new Cluster(
                (TaskSession) cluster(project.spark()).open(project.zone()),
                ClusterWorker.class,
                new Cluster.Setup(passed, project.root().toAbsolutePath().toString(), project.zone()),
                new JobSerializer(address -> storage(project.root(), address)));
    }

    /** Returns the Spark engine. A process can run only one, so a change of settings stops it and starts another. */
    private synchronized Engine cluster(Map<String, String> settings) {
        if (cluster.filter(running -> running.settings.equals(settings)).isEmpty()) {
            cluster.ifPresent(running -> running.engine.close());
            cluster = Optional.of(new Running(settings, spark().create(settings, environment)));
        }
        return cluster.orElseThrow().engine;
    }

    private static EngineProvider spark() {
        return OptionalParts.find("spark", EngineProvider.class, any -> true);
    }

    public Warehouse warehouse(PublishTarget.Dataset target) {
        return OptionalParts.find("gcp", Warehouse.Provider.class, any -> true).open(target, environment);
    }

    /** Returns true for the first call in each period of a feed's {@code poll}. */
    public boolean isDue(Source source, Feed feed) {
        long period = feed.periodAt(clock.instant());
        return !Objects.equals(polled.put(source.name(), period), period);
    }

    public Clock clock() {
        return clock;
    }

    /** Lets go of what is cached of the tables below a folder that is about to be removed. */
    public void forget(Path folder) {
        snapshots.forget(folder.toString());
    }

    public SnapshotCache snapshots() {
        return snapshots;
    }

    /** @param location a folder, from the project's root, or an address */
    public Storage storage(Path root, String location) {
        return store(location)
                .map(store -> store.storage(location))
                .orElseGet(() -> new LocalStorage(root.resolve(location)));
    }

    /** @param barred the folders that are never searched, from the project's root */
    public FileLister lister(Path root, List<String> barred) {
        LandingZone disk =
                new LocalLandingZone(root, barred.stream().map(root::resolve).collect(toSet()));
        return new FileLister(path -> store(path).map(ObjectStore::landingZone).orElse(disk));
    }

    /** The store that a location lies in, unless it is on a disk. */
    Optional<ObjectStore> store(String location) {
        Matcher address = ADDRESS.matcher(location);
        return address.matches()
                ? Optional.of(stores.computeIfAbsent(address.group(1), this::openStore))
                : Optional.empty();
    }

    private ObjectStore openStore(String scheme) {
        return OptionalParts.find(
                        scheme.equals("gs") ? "gcp" : scheme,
                        ObjectStore.Provider.class,
                        provider -> provider.scheme().equals(scheme))
                .open(environment);
    }

    @Override
    public synchronized void close() {
        cluster.ifPresent(running -> running.engine.close());
        cluster = Optional.empty();
        stores.values().forEach(ObjectStore::close);
        stores.clear();
        workers.close();
        confined.close();
        embedded.close();
    }
}
