package dev.varve.pipeline.ingest.format;

import java.io.IOException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** What reading one file had to assume, and the settings that would decide it. A text is the rest of a sentence that begins with the file's name. */
public final class FileNotes implements Serializable {
    /** What becomes of a file that is more likely to mean something else than what its settings say. */
    public enum OnDoubt {
        FAIL,
        /** For files that have no settings, and so could never be made to load. */
        WARN
    }

    /**
     * A setting that {@code init --from} can write.
     *
     * @param value as YAML
     */
    public record Suggestion(String key, String value, String why) {}

    private final OnDoubt onDoubt;
    private final Map<String, String> warnings = new LinkedHashMap<>();
    private final List<Suggestion> suggestions = new ArrayList<>();
    private boolean doubtfulSkip;

    public FileNotes(OnDoubt onDoubt) {
        this.onDoubt = onDoubt;
    }

    /** Keeps the first warning on each topic, since a file is read more than once, and a fault may come in many rows. */
    public void warn(String topic, String text) {
        warnings.putIfAbsent(topic, text);
    }

    void doubt(String problem, String advice) throws IOException {
        if (onDoubt == OnDoubt.FAIL) {
            throw new IOException("it " + problem + ". " + advice);
        }
        warn(problem, problem + ". As a source, it could be told otherwise. " + advice + ".");
    }

    public void suggest(String key, Object value, String why) {
        if (!hasSuggested(key)) {
            suggestions.add(new Suggestion(key, value.toString(), why));
        }
    }

    boolean hasSuggested(String key) {
        return suggestions.stream().anyMatch(other -> other.key.equals(key));
    }

    void noteDoubtfulSkip() {
        doubtfulSkip = true;
    }

    /** Returns whether the settings skip a row that could be data, even if that is too unlikely for a warning. */
    public boolean hasDoubtfulSkip() {
        return doubtfulSkip;
    }

    public List<String> warnings() {
        return List.copyOf(warnings.values());
    }

    public List<Suggestion> suggestions() {
        return List.copyOf(suggestions);
    }
}
