package dev.varve.spark;

import dev.varve.engine.Engine;
import dev.varve.engine.EngineProvider;
import dev.varve.engine.Session;
import dev.varve.storage.OnDisk;
import dev.varve.storage.Scratch;
import dev.varve.value.QueryOutline;
import dev.varve.value.SqlText;
import java.time.ZoneId;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.classic.SparkSession;

/** Spark, started when it is first needed. Slices run side by side in one {@code SparkSession} for each time zone. */
public final class SparkEngine implements Engine {
    private final SparkSettings settings;
    private final Map<ZoneId, SparkSession> sessions = new HashMap<>();
    private Optional<Driver> driver = Optional.empty();

    public static final class Plugin implements EngineProvider {
        @Override
        public QueryOutline outline(SqlText query) {
            return Calls.make(() -> PlanReader.outline(query));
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
    public Session open(ZoneId zone) {
        return new ClusterSession(
                () -> session(zone),
                settings.isLocal() ? scratch -> new OnDisk(scratch.newFile("spark")) : Scratch::newShared);
    }

    /** A driver that has lost its cluster is replaced, so that a long-lived process recovers. */
    private synchronized SparkSession session(ZoneId zone) {
        if (driver.filter(Driver::isAlive).isEmpty()) {
            close();
            driver = Optional.of(Driver.acquire(settings));
        }
        return sessions.computeIfAbsent(zone, key -> driver.orElseThrow().newSession(settings, zone));
    }

    @Override
    public synchronized void close() {
        sessions.clear();
        driver.ifPresent(Driver::release);
        driver = Optional.empty();
    }
}
