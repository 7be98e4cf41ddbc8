package dev.varve.table;

import dev.varve.value.Failure;
import dev.varve.value.TableName;
import dev.varve.value.Words;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/** What a table asks of its readers and writers. */
public record Protocol(int readerVersion, int writerVersion, Set<String> writerFeatures) {
    /** For free tables, which any Delta writer may change. */
    static final Protocol PLAIN = new Protocol(1, 2, Set.of());

    private static final int WITH_FEATURES = 7;
    private static final int WITH_CHANGE_FEED = 4;
    private static final String CHANGE_FEED = "changeDataFeed";
    private static final String DOMAINS = "domainMetadata";
    private static final Set<String> HONOURED = Set.of(DOMAINS, CHANGE_FEED, "appendOnly", "invariants");

    /** This protocol, or the least above it that allows a change feed. */
    Protocol withChangeFeed() {
        if (writerVersion < WITH_FEATURES) {
            return new Protocol(readerVersion, Math.max(writerVersion, WITH_CHANGE_FEED), writerFeatures);
        }
        Set<String> features = new TreeSet<>(writerFeatures);
        features.add(CHANGE_FEED);
        return new Protocol(readerVersion, writerVersion, features);
    }

    /** This protocol, or the least above it that allows receipts. */
    Protocol withDomains() {
        Set<String> features = new TreeSet<>(writerFeatures);
        features.add(DOMAINS);
        return new Protocol(readerVersion, WITH_FEATURES, features);
    }

    void checkReadable(TableName table) {
        if (readerVersion > 1) {
            throw new Failure(
                    "%s needs Delta reader version %d, and Varve reads its lake at version 1. Another tool must have upgraded the table."
                            .formatted(table, readerVersion));
        }
    }

    void checkWritable(TableName table) {
        List<String> unknown = writerFeatures.stream()
                .filter(feature -> !HONOURED.contains(feature))
                .sorted()
                .toList();
        if (!unknown.isEmpty()) {
            throw new Failure("Cannot write to " + table + ": it uses the Delta feature " + Words.list(unknown) + ".");
        }
        if (writerVersion > PLAIN.writerVersion && writerVersion != WITH_FEATURES) {
            throw new Failure("Cannot write to " + table + ": it needs Delta writer version " + writerVersion + ".");
        }
    }
}
