package dev.varve.spi;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.varve.storage.Storage;
import dev.varve.text.Json;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The records that a server keeps in the lake: a file for each run, and the time up to which each job has been handled. */
public record ServerRecords(Storage storage) {
    private static final String JOBS = "_varve/jobs.json";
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
        return storage.read(key(id)).map(bytes -> (ObjectNode) Json.parse(new String(bytes, UTF_8)));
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

    public Map<String, Instant> jobsSeenTo() {
        Map<String, Instant> times = new HashMap<>();
        storage.read(JOBS)
                .ifPresent(note -> Json.texts(Json.parse(new String(note, UTF_8)))
                        .forEach((job, time) -> times.put(job, Instant.parse(time))));
        return times;
    }

    public void writeJobsSeenTo(Map<String, Instant> times) {
        ObjectNode json = Json.object();
        times.forEach((job, time) -> json.put(job, time.toString()));
        storage.put(JOBS, json.toString().getBytes(UTF_8));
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
