package dev.varve.spark;

import dev.varve.lake.engine.Engine;
import dev.varve.lake.engine.EngineSession;
import dev.varve.shared.sql.QueryOutline;
import dev.varve.shared.sql.SqlText;
import dev.varve.spi.EngineProvider;
import java.time.ZoneId;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.classic.SparkSession;

/** Spark, started when it is first needed. Slices run side by side in one {@code SparkSession} for each time zone. */
public final class SparkEngine implements Engine {
    private final SparkSettings settings;
    private final Map<ZoneId, SparkSession> sessions = new HashMap<>();
    private Optional<SharedSparkContext> driver = Optional.empty();

    public static final class Plugin implements EngineProvider {
        @Override
        public QueryOutline outline(SqlText query) {
            return SparkCalls.make(() -> SparkQueryParser.outline(query));
        }

        @Override
        public Engine create(Map<String, String> settings, Map<String, String> environment) {
            return new SparkEngine(new SparkSettings(settings, environment));
        }
    }

    private SparkEngine(SparkSettings settings) {
        this.settings = settings;
    }

    @Override
    public EngineSession open(ZoneId zone) {
        return new ClusterSession(() -> session(zone), this::driver, zone, settings);
    }

    /** A driver that has lost its cluster is replaced, so that a long-lived process recovers. */
    private synchronized SharedSparkContext driver() {
        if (driver.filter(SharedSparkContext::isAlive).isEmpty()) {
            close();
            driver = Optional.of(SharedSparkContext.acquire(settings));
        }
        return driver.orElseThrow();
    }

    private synchronized SparkSession session(ZoneId zone) {
        SharedSparkContext running = driver();
        return sessions.computeIfAbsent(zone, key -> running.newSession(settings, zone));
    }

    @Override
    public synchronized void close() {
        sessions.clear();
        driver.ifPresent(SharedSparkContext::release);
        driver = Optional.empty();
    }
}
