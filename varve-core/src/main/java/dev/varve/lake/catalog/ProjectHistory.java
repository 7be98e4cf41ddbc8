package dev.varve.lake.catalog;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.varve.lake.storage.Storage;
import dev.varve.project.Definitions;
import dev.varve.shared.text.Json;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The definitions that production has been run or tagged under. Each change is a file under {@code _varve/project}, which is never altered. This is a stored format. */
public record ProjectHistory(Storage lake) {
    private static final String FOLDER = "_varve/project";
    private static final Pattern NAME = Pattern.compile(FOLDER + "/(\\d{8}-(\\d+)-(\\w+))\\.json");

    /** @param id sorts as the entries follow each other */
    public record Entry(String id, Instant since, String digest) {}

    /** Returns the entries, newest first. Their names say all but the definitions themselves. */
    public List<Entry> entries() {
        return lake.list(FOLDER, "").stream()
                .map(file -> NAME.matcher(file.key()))
                .filter(Matcher::matches)
                .map(name ->
                        new Entry(name.group(1), Instant.ofEpochMilli(Long.parseLong(name.group(2))), name.group(3)))
                .sorted(Comparator.comparing(Entry::id).reversed())
                .toList();
    }

    public Optional<String> latest() {
        return entries().stream().findFirst().map(Entry::id);
    }

    public Optional<String> at(Instant time) {
        return entries().stream()
                .filter(entry -> !entry.since.isAfter(time))
                .findFirst()
                .map(Entry::id);
    }

    public Optional<Definitions> read(String id) {
        return lake.read(key(id))
                .map(bytes -> new Definitions(new TreeMap<>(
                        Json.texts(Json.parse(new String(bytes, UTF_8)).path("definitions")))));
    }

    /** Returns the id of the newest entry, if it has these definitions. */
    public Optional<String> ifLatest(Definitions definitions) {
        return entries().stream()
                .findFirst()
                .filter(entry -> entry.digest.equals(definitions.digest()))
                .map(Entry::id);
    }

    /** Returns the id under which the definitions stand, which is new only if they have changed. Only for the lake's writer. */
    String record(Definitions definitions, Instant now) {
        Optional<Entry> last = entries().stream().findFirst();
        String digest = definitions.digest();
        if (last.filter(entry -> entry.digest.equals(digest)).isPresent()) {
            return last.get().id;
        }
        int number = last.map(entry -> Integer.parseInt(entry.id.substring(0, entry.id.indexOf('-'))))
                        .orElse(0)
                + 1;
        String id = String.format(Locale.ROOT, "%08d-%s-%s", number, Math.max(0, now.toEpochMilli()), digest);
        lake.put(
                key(id),
                Json.object()
                        .put("format", 1)
                        .set("definitions", Json.object(definitions.texts()))
                        .toString()
                        .getBytes(UTF_8));
        return id;
    }

    private static String key(String id) {
        return FOLDER + "/" + id + ".json";
    }
}
