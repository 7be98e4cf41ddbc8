package dev.varve.spark;

import static java.util.Objects.requireNonNull;

import dev.varve.lake.storage.Scratch;
import dev.varve.spi.OptionalParts;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.Deflater;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import java.util.zip.ZipOutputStream;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkContext;

/** Sends the executors of one {@code SparkContext} what they need of Varve, so that nothing is installed there. */
final class Shipment implements AutoCloseable {
    /** Large libraries that no task uses, which a program around Varve may have. */
    private static final Pattern UNUSED = Pattern.compile("(spark|scala|hive|rocksdbjni|kafka|derby)([-_.].*)?\\.jar");

    private static final String JARS = "spark.jars";
    private static final String NO_NATIVE_LIBRARY = "duckdb_jdbc-nolib.jar";
    private static final List<String> OF_S3 =
            List.of("org/apache/hadoop/fs/s3a/", "software/amazon/", "org/reactivestreams/");

    private final SparkContext context;
    private final Map<List<Path>, String> archives = new HashMap<>();
    private Optional<Scratch> folder = Optional.empty();

    Shipment(SparkContext context) {
        this.context = context;
    }

    /**
     * Adds Hadoop's client for S3, by which Spark's own SQL reads the lake. A cluster that has one keeps to its own. It must be among the jars that an executor
     * fetches as it starts, since the tasks of a {@code SparkSession} do not fetch those that are added to the context later.
     */
    static void addS3Client(SparkConf conf) throws IOException {
        List<String> jars = new ArrayList<>(conf.contains(JARS) ? List.of(conf.get(JARS)) : List.of());
        for (Path path : OptionalParts.classPath(Shipment.class.getClassLoader())) {
            if (Files.isRegularFile(path) && path.toString().endsWith(".jar")) {
                try (ZipFile jar = new ZipFile(path.toFile())) {
                    if (jar.stream().anyMatch(entry -> OF_S3.stream().anyMatch(entry.getName()::startsWith))) {
                        jars.add(path.toUri().toString());
                    }
                }
            }
        }
        conf.set(JARS, String.join(",", jars));
    }

    /** Sends Varve, with the parts for the stores that are in use, unless that has been done. Returns the name for {@link ExecutorTask}. */
    synchronized String sendVarve() throws IOException {
        if (context.isLocal()) {
            return "";
        }
        if (folder.isEmpty()) {
            folder = Optional.of(Scratch.temporary());
            sendFirstClass();
        }
        List<Path> classPath = OptionalParts.classPathWith(Set.of("s3", "gcp")).stream()
                .filter(path -> Files.exists(path)
                        && !UNUSED.matcher(String.valueOf(path.getFileName())).matches())
                .map(Shipment::withNativeLibrary)
                .toList();
        if (!archives.containsKey(classPath)) {
            Path archive = folder.orElseThrow().newFile("zip");
            pack(classPath, archive);
            context.addArchive(archive.toUri().toString());
            archives.put(classPath, String.valueOf(archive.getFileName()));
        }
        return requireNonNull(archives.get(classPath));
    }

    /** The launcher has unpacked DuckDB for this machine alone. The whole jar lies beside the core's. */
    private static Path withNativeLibrary(Path path) {
        return path.endsWith(NO_NATIVE_LIBRARY)
                ? OptionalParts.classPathWith(Set.of()).get(0).resolveSibling("duckdb/duckdb_jdbc.jar")
                : path;
    }

    private void sendFirstClass() throws IOException {
        Path jar = folder.orElseThrow().newFile("jar");
        String name = ExecutorTask.class.getName().replace('.', '/') + ".class";
        try (ZipOutputStream out = new ZipOutputStream(Files.newOutputStream(jar));
                InputStream content = requireNonNull(ExecutorTask.class.getResourceAsStream("/" + name))) {
            out.putNextEntry(new ZipEntry(name));
            content.transferTo(out);
        }
        context.addJar(jar.toUri().toString());
    }

    /** Each jar or folder gets a name that sorts as the class path does. Jars are compressed already. */
    private static void pack(List<Path> classPath, Path archive) throws IOException {
        try (ZipOutputStream out = new ZipOutputStream(new BufferedOutputStream(Files.newOutputStream(archive)))) {
            out.setLevel(Deflater.NO_COMPRESSION);
            for (int i = 0; i < classPath.size(); i++) {
                Path root = classPath.get(i).toRealPath();
                String name = (100_000 + i) + "-" + root.getFileName();
                try (Stream<Path> files = Files.walk(root)) {
                    for (Path file : files.filter(Files::isRegularFile).toList()) {
                        out.putNextEntry(new ZipEntry(file.equals(root) ? name : name + "/" + root.relativize(file)));
                        Files.copy(file, out);
                    }
                }
            }
        }
    }

    @Override
    public synchronized void close() {
        folder.ifPresent(Scratch::close);
    }
}
