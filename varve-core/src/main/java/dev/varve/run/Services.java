package dev.varve.run;

import dev.varve.engine.Engine;
import dev.varve.engine.EngineProvider;
import dev.varve.engine.duckdb.Confinement;
import dev.varve.engine.duckdb.DuckDbEngine;
import dev.varve.project.Feed;
import dev.varve.project.Project;
import dev.varve.project.ProjectReader;
import dev.varve.project.Source;
import dev.varve.project.Target;
import dev.varve.storage.LocalStorage;
import dev.varve.storage.Storage;
import dev.varve.storage.Store;
import dev.varve.table.KnownTables;
import dev.varve.value.QueryOutline;
import dev.varve.value.SqlDialect;
import dev.varve.value.SqlText;
import dev.varve.value.TableName;
import dev.varve.value.Variables;
import java.nio.file.Path;
import java.time.Duration;
import java.time.ZoneId;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What outlives a command: engines, connections to stores, and the tables as last read. Each starts when it is first needed. Safe for use by several threads. */
public final class Services implements AutoCloseable {
    private static final Pattern ADDRESS = Pattern.compile("([a-z0-9]+)://.*", Pattern.DOTALL);
    private final Map<String, String> environment;
    private final DuckDbEngine embedded;
    private final KnownTables known = new KnownTables();
    private final Map<String, Store> stores = new ConcurrentHashMap<>();
    private final Map<TableName, Long> polled = new ConcurrentHashMap<>();
    private Optional<Cluster> cluster = Optional.empty();

    private record Cluster(Map<String, String> settings, Engine engine) {}

    public Services(Map<String, String> environment) {
        this.environment = Map.copyOf(environment);
        this.embedded = new DuckDbEngine(Optional.ofNullable(environment.get("VARVE_ENGINE_MEMORY")));
    }

    public Project read(Path root) {
        return ProjectReader.read(root, environment, this::outline);
    }

    public QueryOutline outline(SqlText query) {
        return query.dialect() == SqlDialect.SPARK ? spark().outline(query) : embedded.outline(query);
    }

    public DuckDbEngine embedded() {
        return embedded;
    }

    public Confinement confine(ZoneId zone, Duration time) {
        return new Confinement(
                new Variables(environment).first("VARVE_QUERY_MEMORY").orElse("1GB"), zone, time);
    }

    public Engine engine(SqlDialect dialect, Project project) {
        return dialect == SqlDialect.SPARK ? cluster(project.spark()) : embedded;
    }

    /** A process has one Spark, so other settings end it and start another. */
    private synchronized Engine cluster(Map<String, String> settings) {
        if (cluster.filter(running -> running.settings.equals(settings)).isEmpty()) {
            cluster.ifPresent(running -> running.engine.close());
            cluster = Optional.of(new Cluster(settings, spark().create(settings, environment)));
        }
        return cluster.orElseThrow().engine;
    }

    private static EngineProvider spark() {
        return Parts.find("spark", EngineProvider.class, any -> true);
    }

    Warehouse warehouse(Target target) {
        return Parts.find("gcp", Warehouse.Provider.class, any -> true).open(target, environment);
    }

    /** Whether a source's feed has not yet been asked in this period of its {@code poll}. From now on, it has. */
    boolean isDue(Source source, Feed feed) {
        return !Objects.equals(polled.put(source.name(), Watcher.period(feed)), Watcher.period(feed));
    }

    KnownTables known() {
        return known;
    }

    /** @param location a folder, from the project's root, or an address */
    public Storage storage(Path root, String location) {
        return store(location)
                .map(store -> store.storage(location))
                .orElseGet(() -> new LocalStorage(root.resolve(location)));
    }

    /** The store that a location lies in, unless it is on a disk. */
    Optional<Store> store(String location) {
        return Optional.of(ADDRESS.matcher(location))
                .filter(Matcher::matches)
                .map(address -> stores.computeIfAbsent(
                        address.group(1),
                        scheme -> Parts.find(
                                        scheme.equals("gs") ? "gcp" : scheme,
                                        Store.Provider.class,
                                        provider -> provider.scheme().equals(scheme))
                                .open(environment)));
    }

    @Override
    public synchronized void close() {
        cluster.ifPresent(running -> running.engine.close());
        cluster = Optional.empty();
        stores.values().forEach(Store::close);
        stores.clear();
        embedded.close();
    }
}
