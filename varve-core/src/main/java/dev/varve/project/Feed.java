package dev.varve.project;

import static java.util.Objects.requireNonNullElse;

import dev.varve.shared.error.UserError;
import dev.varve.shared.text.Words;
import dev.varve.shared.time.TimeSpan;
import java.net.URL;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A system that a source takes its rows from, in place of files.
 *
 * @param name the topic, or the table
 * @param settings the client's, which may hold secrets
 * @param poll how often a watch asks for more
 */
public record Feed(
        Type type, String name, Map<String, String> settings, Optional<Model.Watermark> watermark, TimeSpan poll) {
    public static final String URL = "url";

    /** Begins the names of the schema registry's settings. */
    public static final String REGISTRY = "registry.";

    private static final Pattern SECRET = Pattern.compile("(?i).*(pass|pwd|secret|token|jaas|key|credential|url).*");
    /** A value within a URL or a JAAS line. */
    private static final Pattern PART =
            Pattern.compile("(?i)(?:pass\\w*|pwd|secret|token|key)\\s*=\\s*\"?([^&;\"]+)|://[^:/@]*:([^@]+)@");

    public enum Type {
        KAFKA,
        JDBC
    }

    static Optional<Feed> read(YamlValue source) {
        YamlValue kafka = source.get("kafka").allow(List.of("servers", "topic", "config", "registry", "poll"));
        YamlValue jdbc = source.get("jdbc").allow(List.of(URL, "table", "user", "password", "poll"));
        Map<String, String> settings = new TreeMap<>();
        if (!jdbc.isGiven()) {
            source.get("watermark").refuse("applies to jdbc sources.");
        }
        if (kafka.isGiven()) {
            jdbc.refuse("and kafka exclude each other. Keep one.");
            kafka.get("config").entries().forEach(entry -> settings.put(entry.name(), entry.text()));
            YamlValue registry = kafka.get("registry");
            if (registry.isGiven()) {
                registry.allow(List.of(URL, "user", "password"))
                        .entries()
                        .forEach(entry -> settings.put(REGISTRY + entry.name(), entry.text()));
                if (!registry.get(URL).text().matches("https?://[^\\s@?#,]+")) {
                    throw registry.get(URL)
                            .error(
                                    "a registry's url is one address, such as https://registry:8081. Give a login as user and password.");
                }
                if (registry.get("user").isGiven() != registry.get("password").isGiven()) {
                    throw registry.error("user and password go together.");
                }
            }
            settings.put(
                    "bootstrap.servers",
                    String.join(
                            ",",
                            kafka.get("servers").isGiven()
                                    ? kafka.get("servers").texts()
                                    : List.of(kafka.get("servers").text())));
            return Optional.of(new Feed(
                    Type.KAFKA,
                    kafka.get("topic").as(Feed::topic),
                    settings,
                    Optional.empty(),
                    kafka.get("poll").optional(TimeSpan::parse).orElse(new TimeSpan(2, "s"))));
        }
        if (jdbc.isGiven()) {
            settings.put(URL, jdbc.get(URL).text());
            Stream.of("user", "password")
                    .forEach(key -> jdbc.get(key).optional().ifPresent(value -> settings.put(key, value)));
            return Optional.of(new Feed(
                    Type.JDBC,
                    jdbc.get("table").text(),
                    settings,
                    ModelReader.watermark(source.get("watermark")),
                    jdbc.get("poll").optional(TimeSpan::parse).orElse(new TimeSpan(1, "m"))));
        }
        return Optional.empty();
    }

    private static String topic(String name) {
        if (!name.matches("[\\w.-]{1,249}")) {
            throw new UserError(Words.quote(name) + " is not the name of a topic.");
        }
        return name;
    }

    /** Returns whether each read gives the whole table, and so replaces the delivery of its date. */
    public boolean isWhole() {
        return type == Type.JDBC && watermark.isEmpty();
    }

    /** Returns the number of the {@code poll} period that an instant lies in. A feed does not announce new rows, so it counts as changed in each period. */
    public long periodAt(Instant time) {
        return time.getEpochSecond()
                / Math.max(1, poll.after(Instant.EPOCH, ZoneOffset.UTC).getEpochSecond());
    }

    /** A client's message, without any secret that it may repeat. */
    public String scrub(String message) {
        List<String> secrets = settings.entrySet().stream()
                .filter(setting -> SECRET.matcher(setting.getKey()).matches())
                .flatMap(setting -> Stream.concat(
                        Stream.of(setting.getValue()),
                        PART.matcher(setting.getValue())
                                .results()
                                .map(part -> requireNonNullElse(part.group(1), part.group(2)))))
                .filter(secret -> !secret.isBlank())
                .sorted(Comparator.comparing(String::length).reversed())
                .map(Pattern::quote)
                .toList();
        return secrets.isEmpty() ? message : message.replaceAll(String.join("|", secrets), "…");
    }

    @Override
    public String toString() {
        return (type == Type.KAFKA ? "the topic " : "the database's table ") + name;
    }
}
