package dev.varve;

import dev.varve.lake.table.LogEntry;
import java.time.Instant;
import java.util.Map;

/** One commit to a table. */
public record HistoryEntry(
        long version,
        Instant timestamp,
        String operation,
        String user,
        Map<String, String> parameters,
        Map<String, String> metrics) {
    static HistoryEntry of(LogEntry entry) {
        return new HistoryEntry(
                entry.version(),
                entry.timestamp(),
                entry.operation(),
                entry.user(),
                entry.parameters(),
                entry.metrics());
    }
}
