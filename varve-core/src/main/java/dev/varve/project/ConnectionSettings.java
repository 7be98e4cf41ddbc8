package dev.varve.project;

import dev.varve.shared.error.UserError;
import dev.varve.shared.text.Words;
import java.net.URI;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Reads the settings that name other systems: stores, Spark and the metastore. */
final class ConnectionSettings {
    private static final Pattern ADDRESS = Pattern.compile("([a-zA-Z0-9]+)://([^/]*)(/.*)?", Pattern.DOTALL);

    private ConnectionSettings() {}

    /** A folder on a disk, or in a bucket. */
    static String folder(String location) {
        checkScheme(location);
        if (location.startsWith("gs://")) {
            throw new UserError(
                    "Cloud Storage can hold landing files, but no table. Write a path, or s3://bucket/prefix.");
        }
        if (location.isBlank()
                || (location.contains("://")
                        && location.replaceFirst(".*?://", "").matches(".*(//|/\\.\\.?(/|$)).*"))) {
            throw new UserError(Words.quote(location) + " is not a folder. Write a path, or s3://bucket/prefix.");
        }
        return location;
    }

    /** Each folder in it is an environment's to fill and to remove, so it may be neither the lake nor the project, nor lie above them. */
    static String environments(YamlValue setting, Path root, String lake) {
        UnaryOperator<String> whole = location -> (location.contains("://")
                        ? location
                        : root.resolve(location).normalize().toString())
                .replaceFirst("/*$", "/");
        return setting.optional(text -> {
                    String folder = whole.apply(folder(text));
                    if (Stream.of(lake, ".").map(whole).anyMatch(other -> other.startsWith(folder))
                            || (folder.startsWith(whole.apply(lake)) && !folder.startsWith(whole.apply(lake) + "_"))) {
                        throw new UserError(
                                "this must be a folder of its own, apart from the lake's tables and the project's files, such as environments: ../environments.");
                    }
                    return text;
                })
                .orElse(lake.replaceFirst("/*$", "/") + "_varve/env");
    }

    static void checkScheme(String location) {
        Matcher address = ADDRESS.matcher(location);
        if (address.matches()
                && !(address.group(1).matches("s3|gs") && address.group(2).matches("[a-z0-9][a-z0-9._-]+[a-z0-9]"))) {
            throw new UserError(
                    "this is not an address that Varve reads. Write a path, or s3://bucket/… or gs://bucket/… with the bucket's plain name.");
        }
    }

    static Map<String, String> spark(YamlValue spark) {
        Map<String, String> settings = new TreeMap<>();
        spark.allow(List.of("master", "conf")).get("conf").entries().forEach(entry -> {
            if (!entry.name().startsWith("spark.")) {
                throw entry.error("Spark's settings begin with spark., and Hadoop's with spark.hadoop. Rename "
                        + entry.name() + ".");
            }
            settings.put(entry.name(), entry.text());
        });
        spark.get("master").optional().ifPresent(master -> settings.put("spark.master", master));
        return Collections.unmodifiableMap(settings);
    }

    static Optional<URI> metastore(YamlValue metastore) {
        if (!metastore.allow(List.of("uri")).isGiven()) {
            return Optional.empty();
        }
        return Optional.of(metastore.get("uri").as(text -> {
            if (!text.matches("thrift://([\\w.-]+|\\[[0-9a-fA-F:]+]):\\d{1,5}/?")) {
                throw new UserError("write one address, as thrift://host:9083.");
            }
            return URI.create(text);
        }));
    }
}
