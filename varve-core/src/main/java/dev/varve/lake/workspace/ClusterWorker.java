package dev.varve.lake.workspace;

import dev.varve.lake.cluster.Cluster;
import dev.varve.lake.cluster.Job;
import dev.varve.lake.cluster.JobSerializer;
import dev.varve.lake.cluster.TaskContext;
import dev.varve.lake.engine.EmbeddedSession;
import dev.varve.lake.engine.duckdb.DuckDbEngine;
import dev.varve.lake.engine.duckdb.EngineLimits;
import dev.varve.lake.storage.LocalStorage;
import dev.varve.lake.storage.Scratch;
import dev.varve.shared.text.EnvironmentVariables;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BinaryOperator;

/**
 * Runs one task on an executor. The task has connections, a folder and a DuckDB of its own, so it leaves nothing behind, not even a cached copy of a landing file.
 */
public final class ClusterWorker implements BinaryOperator<byte[]> {

    @Override
    public byte[] apply(byte[] shared, byte[] input) {
        List<?> assignment = (List<?>) new JobSerializer(path -> new LocalStorage(Path.of(path))).read(shared);
        try (Scratch scratch = Scratch.temporary()) {
            return run((Cluster.Setup) assignment.get(0), (byte[]) assignment.get(1), input, scratch);
        } catch (RuntimeException e) {
            if (Thread.currentThread().isInterrupted()) {
                // The task has been killed, and its failure says nothing of the data.
                throw e;
            }
            return JobSerializer.write(new Cluster.Thrown(e));
        }
    }

    @SuppressWarnings("unchecked")
    private static byte[] run(Cluster.Setup setup, byte[] job, byte[] input, Scratch scratch) {
        Map<String, String> environment = new HashMap<>(setup.environment());
        environment.put("VARVE_CACHE", scratch.newFile("cache").toString());
        Path root = Path.of(setup.root());
        // No task asks the time. What its rows say of it comes from the driver.
        try (Services services = new Services(environment, Clock.fixed(Instant.EPOCH, setup.zone()));
                DuckDbEngine engine =
                        DuckDbEngine.onOneCore(EngineLimits.ofATask(new EnvironmentVariables(environment)));
                EmbeddedSession session = engine.open(setup.zone())) {
            JobSerializer serializer = new JobSerializer(address -> services.storage(root, address));
            TaskContext context =
                    new TaskContext(session, scratch, services.lister(root, List.of()), serializer.storages());
            return JobSerializer.write(
                    ((Job<Object, Object>) serializer.read(job)).run(serializer.read(input), context));
        }
    }
}
