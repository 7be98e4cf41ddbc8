package dev.varve.spi;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.varve.lake.storage.Storage;
import dev.varve.shared.text.Json;
import java.time.ZoneId;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The records that a server keeps in the lake: a file for each run, how each job stands, and the alerts that have yet to be delivered.
 *
 * @param firstSchedule how the jobs stand until a schedule has been written
 */
public record ServerRecords(Storage storage, Supplier<JsonNode> firstSchedule) {
    private static final String SCHEDULE = "_varve/schedule.json";

    private static final String ALERTS = "_varve/alerts.json";
    private static final String FOLDER = "_varve/runs";
    private static final Pattern FILE = Pattern.compile(FOLDER + "/([0-9a-f-]{1,64})\\.json");
    private static final String GONE = "An erase has removed these words.";

    public List<String> ids() {
        return storage.list(FOLDER, "").stream()
                .map(entry -> FILE.matcher(entry.key()))
                .filter(Matcher::matches)
                .map(name -> name.group(1))
                .toList();
    }

    public Optional<ObjectNode> read(String id) {
        if (!FILE.matcher(key(id)).matches()) {
            return Optional.empty();
        }
        return json(key(id)).map(ObjectNode.class::cast);
    }

    public void write(ObjectNode run) {
        storage.put(key(run.path("id").asText()), run.toString().getBytes(UTF_8));
    }

    public void keepNewest(int count) {
        ids().stream()
                .sorted(Comparator.reverseOrder())
                .skip(count)
                .map(ServerRecords::key)
                .forEach(storage::delete);
    }

    /** Returns how each job stands, by its name. */
    public JsonNode schedule() {
        return json(SCHEDULE).orElseGet(firstSchedule);
    }

    /** Spells when a job is due, so that an edit of that shows. */
    public static String scheduleOf(String cron, ZoneId zone) {
        return cron.replaceAll("\\s+", " ") + " " + zone.getId();
    }

    public void writeSchedule(JsonNode jobs) {
        storage.put(SCHEDULE, jobs.toString().getBytes(UTF_8));
    }

    /** An alert refers to its run for all that may quote a row, so an erase need not change it. */
    public JsonNode alerts() {
        return json(ALERTS).orElseGet(Json::array);
    }

    public void writeAlerts(JsonNode alerts) {
        storage.put(ALERTS, alerts.toString().getBytes(UTF_8));
    }

    private Optional<JsonNode> json(String key) {
        return storage.read(key).map(bytes -> Json.parse(new String(bytes, UTF_8)));
    }

    /** Removes the text of all errors and warnings, because they may quote an erased row. What ran, and how it ended, stays. */
    public void redact() {
        ids().stream().flatMap(id -> read(id).stream()).forEach(run -> {
            ObjectNode before = run.deepCopy();
            run.at("/report/failed").forEach(failure -> ((ObjectNode) failure).put("message", GONE));
            if (!run.at("/report/warnings").isEmpty()) {
                run.withArray("/report/warnings").removeAll().add(GONE);
            }
            if (run.has("error")) {
                run.put("error", GONE);
            }
            if (!run.equals(before)) {
                write(run);
            }
        });
    }

    private static String key(String id) {
        return FOLDER + "/" + id + ".json";
    }
}
