package dev.varve;

import dev.varve.lake.lock.LakeLock;
import dev.varve.lake.lock.Writer;
import dev.varve.shared.schema.TableName;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * A command that writes to the lake, or waits to. Get them from {@link Varve#writers}.
 *
 * @param purpose such as {@code varve run}, or empty
 * @param needsStillLake whether it works alone, as a vacuum does
 * @param holds the tables, each with the time since which it has held it
 * @param waits what it waits for
 */
public record LakeWriter(
        String purpose,
        String user,
        String host,
        long process,
        Instant since,
        boolean needsStillLake,
        Map<String, Instant> holds,
        List<Wait> waits) {

    /**
     * @param table null for the whole lake
     * @param holder describes the command that is in the way
     */
    public record Wait(@Nullable String table, String holder) {}

    static LakeWriter of(LakeLock.Activity activity) {
        Writer writer = activity.writer();
        Map<String, Instant> holds = new TreeMap<>(activity.holds());
        holds.keySet().removeIf(name -> TableName.tryParse(name).isEmpty());
        return new LakeWriter(
                writer.purpose(),
                writer.user(),
                writer.host(),
                writer.process(),
                writer.since(),
                writer.access() == Writer.Access.ALONE,
                holds,
                activity.waitsFor().entrySet().stream()
                        .map(wait -> new Wait(
                                wait.getKey().isEmpty() ? null : wait.getKey(),
                                wait.getValue().describe()))
                        .toList());
    }
}
