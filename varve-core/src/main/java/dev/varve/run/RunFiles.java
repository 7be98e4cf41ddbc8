package dev.varve.run;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.varve.storage.Storage;
import dev.varve.value.Json;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The records of a server's runs, one file each under {@code _varve/runs}. */
public record RunFiles(Storage storage) {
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
        return Optional.of(key(id))
                .filter(FILE.asMatchPredicate())
                .flatMap(storage::read)
                .map(bytes -> (ObjectNode) Json.parse(new String(bytes, UTF_8)));
    }

    public void write(ObjectNode run) {
        storage.put(key(run.path("id").asText()), run.toString().getBytes(UTF_8));
    }

    public void keepNewest(int count) {
        ids().stream()
                .sorted(Comparator.reverseOrder())
                .skip(count)
                .map(RunFiles::key)
                .forEach(storage::delete);
    }

    /** An error or a warning may quote a row, so an erase takes their words away. What ran, and how it ended, stays. */
    void redact() {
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
