package dev.varve.table;

import static java.util.stream.Collectors.toSet;

import dev.varve.table.kernel.Replay;
import dev.varve.value.Failure;
import dev.varve.value.TableName;
import dev.varve.value.Words;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/**
 * What a table asks of its readers and writers.
 *
 * @param inUse the features that its metadata uses, whatever its versions allow
 */
public record Protocol(
        int readerVersion,
        int writerVersion,
        Set<String> readerFeatures,
        Set<String> writerFeatures,
        Set<String> inUse) {
    /** For free tables, which any Delta writer may change. */
    static final Protocol PLAIN = new Protocol(1, 2, Set.of(), Set.of(), Set.of());

    private static final int WITH_FEATURES = 7;
    private static final int WITH_CHANGE_FEED = 4;
    private static final String CHANGE_FEED = "changeDataFeed";
    private static final String APPEND_ONLY = "appendOnly";
    private static final String DOMAINS = "domainMetadata";
    private static final Set<String> READ = Set.of(
            "columnMapping",
            "deletionVectors",
            "timestampNtz",
            "v2Checkpoint",
            "vacuumProtocolCheck",
            "typeWidening",
            "typeWidening-preview");

    /** Those that Varve honours, and those that ask nothing of a writer until the metadata uses them. */
    private static final Set<String> WRITTEN = Set.of(
            DOMAINS, CHANGE_FEED, APPEND_ONLY, "invariants", "checkConstraints", "generatedColumns", "identityColumns");

    private static final Map<String, String> SIGNS = Map.of(
            "\"delta.invariants\"",
            "invariants",
            "\"nullable\":false",
            "invariants (NOT NULL)",
            "delta.constraints.",
            "checkConstraints",
            "\"delta.generationExpression\"",
            "generatedColumns",
            "\"delta.identity.",
            "identityColumns",
            "\"delta.columnMapping.physicalName\"",
            "columnMapping");

    static Protocol of(Replay log) {
        String metadata = log.schema() + log.properties().keySet();
        return new Protocol(
                log.readerVersion(),
                log.writerVersion(),
                log.readerFeatures(),
                log.writerFeatures(),
                SIGNS.entrySet().stream()
                        .filter(sign -> metadata.contains(sign.getKey()))
                        .map(Map.Entry::getValue)
                        .collect(toSet()));
    }

    /** This protocol, or the least above it that allows the table's properties and domains. */
    Protocol allowing(TableDefinition definition, Set<String> domains) {
        if (writerVersion < WITH_FEATURES && domains.isEmpty()) {
            return new Protocol(
                    readerVersion,
                    Math.max(writerVersion, definition.hasChangeFeed() ? WITH_CHANGE_FEED : PLAIN.writerVersion),
                    readerFeatures,
                    writerFeatures,
                    inUse);
        }
        Set<String> features = new TreeSet<>(writerVersion < WITH_FEATURES ? Set.of() : writerFeatures);
        Map.of(
                        DOMAINS,
                        !domains.isEmpty(),
                        CHANGE_FEED,
                        definition.hasChangeFeed(),
                        APPEND_ONLY,
                        definition.isAppendOnly())
                .forEach((feature, needed) -> {
                    if (needed) {
                        features.add(feature);
                    }
                });
        return new Protocol(readerVersion, WITH_FEATURES, readerFeatures, features, inUse);
    }

    void checkReadable(TableName table) {
        List<String> unknown = readerFeatures.stream()
                .filter(feature -> !READ.contains(feature))
                .sorted()
                .toList();
        if (!unknown.isEmpty()) {
            throw new Failure("Cannot read %s: it uses the Delta feature %s. Copy it to a table without that."
                    .formatted(table, Words.list(unknown)));
        }
    }

    void checkWritable(TableName table) {
        List<String> unknown = Stream.of(
                        inUse.stream(),
                        writerFeatures.stream().filter(feature -> !WRITTEN.contains(feature)),
                        Stream.of("columnMapping").filter(feature -> readerVersion == 2))
                .flatMap(some -> some)
                .distinct()
                .sorted()
                .toList();
        if (!unknown.isEmpty()) {
            throw new Failure(
                    "Cannot write to %s: it uses the Delta feature %s. Change it with the tool that added that."
                            .formatted(table, Words.list(unknown)));
        }
    }
}
