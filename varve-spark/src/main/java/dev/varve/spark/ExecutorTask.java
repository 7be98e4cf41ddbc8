package dev.varve.spark;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BinaryOperator;
import java.util.stream.Stream;
import org.apache.spark.SparkFiles;
import org.apache.spark.broadcast.Broadcast;

/**
 * The one class of Varve that Spark itself loads on an executor, so it names no other. It loads the rest from the shipped archive, with a class loader
 * that sees nothing of Spark. So the cluster's versions of a library do not matter.
 */
final class ExecutorTask implements org.apache.spark.api.java.function.Function<byte[], byte[]> {
    private static final long serialVersionUID = 1;
    private static final Map<String, ClassLoader> LOADERS = new ConcurrentHashMap<>();

    private final String archive;
    private final String entry;
    private final Broadcast<byte[]> shared;

    /** @param archive its name, or nothing if the executor is this process */
    ExecutorTask(String archive, String entry, Broadcast<byte[]> shared) {
        this.archive = archive;
        this.entry = entry;
        this.shared = shared;
    }

    @Override
    @SuppressWarnings("unchecked")
    public byte[] call(byte[] input) throws ReflectiveOperationException {
        Class<?> type = Class.forName(
                entry,
                true,
                archive.isEmpty() ? getClass().getClassLoader() : LOADERS.computeIfAbsent(archive, ExecutorTask::load));
        byte[] job = shared.value();
        Thread thread = Thread.currentThread();
        ClassLoader outer = thread.getContextClassLoader();
        thread.setContextClassLoader(type.getClassLoader());
        try {
            return ((BinaryOperator<byte[]>) type.getConstructor().newInstance()).apply(job, input);
        } finally {
            thread.setContextClassLoader(outer);
        }
    }

    private static ClassLoader load(String archive) {
        try (Stream<Path> entries = Files.list(Path.of(SparkFiles.get(archive)))) {
            List<URL> path = new ArrayList<>();
            for (Path each : entries.sorted().toList()) {
                path.add(each.toUri().toURL());
            }
            return new URLClassLoader("varve", path.toArray(URL[]::new), ClassLoader.getPlatformClassLoader());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
