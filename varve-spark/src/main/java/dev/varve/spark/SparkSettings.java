package dev.varve.spark;

import dev.varve.shared.error.Failure;
import java.time.ZoneId;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.apache.spark.network.util.JavaUtils;

/** What Spark is told: Varve's defaults, then the project's settings, then those that Varve's own SQL depends on. */
record SparkSettings(Map<String, String> given, Map<String, String> environment) {
    private static final String S3 = "spark.hadoop.fs.s3a.";

    String master() {
        return given.getOrDefault("spark.master", "local[*]");
    }

    boolean isLocal() {
        return master().matches("local(\\[.*)?");
    }

    /** How much Parquet one task reads, by Spark's own setting for that. */
    long partBytes() {
        try {
            return JavaUtils.byteStringAsBytes(given.getOrDefault("spark.sql.files.maxPartitionBytes", "128m"));
        } catch (NumberFormatException e) {
            throw new Failure("spark.sql.files.maxPartitionBytes in varve.yaml must be a size, such as 128m.", e);
        }
    }

    Map<String, String> forContext() {
        Map<String, String> all = new TreeMap<>(Map.of(
                "spark.master", master(),
                "spark.app.name", "Varve",
                "spark.ui.enabled", "false",
                "spark.ui.showConsoleProgress", "false",
                "spark.sql.adaptive.coalescePartitions.parallelismFirst", "false",
                "spark.hadoop.mapreduce.fileoutputcommitter.marksuccessfuljobs", "false"));
        if (isLocal()) {
            all.put("spark.driver.host", "127.0.0.1");
            all.put(
                    "spark.sql.shuffle.partitions",
                    String.valueOf(4 * Runtime.getRuntime().availableProcessors()));
        }
        all.putAll(forS3());
        all.putAll(given);
        return all;
    }

    /** Executors reach a bucket as this process does. */
    private Map<String, String> forS3() {
        Map<String, String> s3 = new HashMap<>();
        BiConsumer<String, String> pass = (variable, setting) -> Optional.ofNullable(environment.get(variable))
                .filter(value -> !value.isEmpty())
                .ifPresent(value -> s3.putIfAbsent(S3 + setting, value));
        pass.accept("AWS_ENDPOINT_URL_S3", "endpoint");
        pass.accept("AWS_ENDPOINT_URL", "endpoint");
        pass.accept("AWS_REGION", "endpoint.region");
        pass.accept("AWS_DEFAULT_REGION", "endpoint.region");
        pass.accept("AWS_ACCESS_KEY_ID", "access.key");
        pass.accept("AWS_SECRET_ACCESS_KEY", "secret.key");
        pass.accept("AWS_SESSION_TOKEN", "session.token");
        s3.put(S3 + "path.style.access", String.valueOf(s3.containsKey(S3 + "endpoint")));
        s3.put(
                S3 + "aws.credentials.provider",
                !s3.containsKey(S3 + "access.key")
                        ? "software.amazon.awssdk.auth.credentials.DefaultCredentialsProvider"
                        : "org.apache.hadoop.fs.s3a." + (s3.containsKey(S3 + "session.token") ? "Temporary" : "Simple")
                                + "AWSCredentialsProvider");
        s3.put(S3 + "input.stream.type", "classic");
        return s3;
    }

    Map<String, String> forSession(ZoneId zone) {
        Map<String, String> all = forContext();
        all.put("spark.sql.session.timeZone", zone.getId());
        all.put("spark.sql.timestampType", "TIMESTAMP_LTZ");
        all.put("spark.sql.parquet.outputTimestampType", "TIMESTAMP_MICROS");
        all.put("spark.sql.parquet.datetimeRebaseModeInWrite", "CORRECTED");
        all.put("spark.sql.datetime.java8API.enabled", "true");
        Stream.of(
                        "caseSensitive",
                        "variable.substitute",
                        "runSQLOnFiles",
                        "parser.escapedStringLiterals",
                        "ansi.doubleQuotedIdentifiers",
                        "files.ignoreMissingFiles",
                        "files.ignoreCorruptFiles")
                .forEach(setting -> all.put("spark.sql." + setting, "false"));
        return all;
    }
}
