package dev.varve.project;

import dev.varve.project.Source.Delivery;
import dev.varve.shared.error.Failure;
import dev.varve.shared.error.UserError;
import dev.varve.shared.text.Secrets;
import dev.varve.shared.text.Words;
import dev.varve.shared.time.TimeSpan;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * A system that a source takes its rows from, in place of files.
 *
 * @param name the topic, the table, or the Python file
 * @param settings the client's, which may hold secrets
 * @param poll how often a watch asks for more
 * @param isWhole whether each read gives the whole table, and so replaces the delivery of its date
 */
public record Feed(
        Type type,
        String name,
        Map<String, String> settings,
        Optional<Model.Watermark> watermark,
        TimeSpan poll,
        boolean isWhole) {
    public static final String URL = "url";

    /** The setting of a Python source that tells whether it has chosen its kind of delivery. */
    public static final String DELIVERY = "delivery";

    /** Begins the names of the schema registry's settings. */
    public static final String REGISTRY = "registry.";

    public enum Type {
        KAFKA,
        JDBC,
        PYTHON
    }

    static Optional<Feed> read(YamlValue source) {
        YamlValue kafka = source.get("kafka").allow(List.of("servers", "topic", "config", "registry", "poll"));
        YamlValue jdbc = source.get("jdbc").allow(List.of(URL, "table", "user", "password", "poll"));
        Map<String, String> settings = new TreeMap<>();
        if (!jdbc.isGiven()) {
            source.get("watermark").refuse("applies to jdbc sources.");
        }
        YamlValue python = source.get("python");
        if (python.isGiven()) {
            Stream.of(kafka, jdbc).forEach(other -> other.refuse("and python exclude each other. Keep one."));
            return Optional.of(python(python, source));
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
                    kafka.get("poll").optional(TimeSpan::parse).orElse(new TimeSpan(2, "s")),
                    false));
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
                    jdbc.get("poll").optional(TimeSpan::parse).orElse(new TimeSpan(1, "m")),
                    !source.get("watermark").isGiven()));
        }
        return Optional.empty();
    }

    private static Feed python(YamlValue python, YamlValue source) {
        YamlValue file =
                python.isMapping() ? python.allow(List.of("file", "poll")).get("file") : python;
        if (!PythonFiles.isPython(file.text()) || file.text().startsWith(ProjectFiles.MODELS)) {
            throw file.error(
                    "python names a file outside models/ that has a function fetch, such as fetch/tickets.py.");
        }
        return new Feed(
                Type.PYTHON,
                file.text(),
                source.get(DELIVERY).optional(text -> Map.of(DELIVERY, text)).orElse(Map.of()),
                Optional.empty(),
                (python.isMapping() ? python.get("poll").optional(TimeSpan::parse) : Optional.<TimeSpan>empty())
                        .orElse(new TimeSpan(1, "m")),
                EnumSet.of(Delivery.FULL, Delivery.STATIC)
                        .contains(source.get("delivery").choice(Delivery.FULL)));
    }

    /** Reads the file of a Python source. It is no part of any recipe, since an edit cannot change what was fetched before. */
    public PythonCode code(Path root) {
        if (!Files.isRegularFile(root.resolve(name))) {
            throw new Failure("There is no file %s in %s.".formatted(name, root));
        }
        try {
            return new PythonCode(name, ProjectFiles.text(root, name), Map.of(), "");
        } catch (UserError e) {
            throw new Failure(Failure.messageOf(e), e);
        }
    }

    private static String topic(String name) {
        if (!name.matches("[\\w.-]{1,249}")) {
            throw new UserError(Words.quote(name) + " is not the name of a topic.");
        }
        return name;
    }

    /** Returns the number of the {@code poll} period that an instant lies in. A feed does not announce new rows, so it counts as changed in each period. */
    public long periodAt(Instant time) {
        return time.getEpochSecond()
                / Math.max(1, poll.after(Instant.EPOCH, ZoneOffset.UTC).getEpochSecond());
    }

    /** A client's message, without any secret that it may repeat. */
    public String scrub(String message) {
        return Secrets.ofSettings(settings).scrub(message);
    }

    @Override
    public String toString() {
        return switch (type) {
            case KAFKA -> "the topic " + name;
            case JDBC -> "the database's table " + name;
            case PYTHON -> name;
        };
    }
}
