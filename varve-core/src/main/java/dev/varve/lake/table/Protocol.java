package dev.varve.lake.table;

import static java.util.stream.Collectors.toCollection;

import dev.varve.lake.table.kernel.LogState;
import dev.varve.shared.error.Failure;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.text.Words;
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
    private static final int READER_WITH_FEATURES = 3;
    private static final String ZONELESS = "timestampNtz";
    private static final int WITH_CHANGE_FEED = 4;
    private static final String CHANGE_FEED = "changeDataFeed";
    private static final String APPEND_ONLY = "appendOnly";
    private static final String DOMAINS = "domainMetadata";
    private static final Set<String> READ = Set.of(
            "columnMapping",
            "deletionVectors",
            ZONELESS,
            "v2Checkpoint",
            "vacuumProtocolCheck",
            "typeWidening",
            "typeWidening-preview");

    /** Those that Varve honours, and those that ask nothing of a writer until the metadata uses them. */
    private static final Set<String> WRITTEN = Set.of(
            DOMAINS,
            CHANGE_FEED,
            APPEND_ONLY,
            "invariants",
            "checkConstraints",
            "generatedColumns",
            "identityColumns",
            ZONELESS);

    private static final Map<String, String> SIGNS = Map.of(
            "\"delta.invariants\"",
            "invariants",
            "\"nullable\":false",
            "invariants (NOT NULL)",
            "\"type\":\"void\"",
            "void columns",
            "delta.constraints.",
            "checkConstraints",
            "\"delta.generationExpression\"",
            "generatedColumns",
            "\"delta.identity.",
            "identityColumns",
            "\"delta.columnMapping.physicalName\"",
            "columnMapping");

    static Protocol of(LogState log) {
        String schema = log.metadata().schema();
        String metadata = schema + log.metadata().properties().keySet();
        LogState.ProtocolAction action = log.protocol();
        Set<String> inUse = SIGNS.entrySet().stream()
                .filter(sign -> metadata.contains(sign.getKey()))
                .map(Map.Entry::getValue)
                .collect(toCollection(TreeSet::new));
        // Another tool's times without a zone are read as instants, and must not be written back as such.
        if (action.writerFeatures().contains(ZONELESS)
                && !DeltaSchema.physical(schema, "none").schema().equals(DeltaSchema.read(schema))) {
            inUse.add(ZONELESS);
        }
        return new Protocol(
                action.readerVersion(),
                action.writerVersion(),
                action.readerFeatures(),
                action.writerFeatures(),
                inUse);
    }

    boolean hasReaderFeatures() {
        return readerVersion >= READER_WITH_FEATURES;
    }

    /** Returns whether it asks nothing of a reader that Varve's own tables do not. */
    static boolean isPlainToRead(LogState.ProtocolAction action) {
        return action.readerVersion() == 1 || action.readerFeatures().equals(Set.of(ZONELESS));
    }

    /** This protocol, or the least above it that allows the table's properties and domains. */
    Protocol allowing(TableMetadata metadata, Set<String> domains) {
        boolean zoneless = metadata.schema().hasZonelessTimes();
        if (writerVersion < WITH_FEATURES && domains.isEmpty() && !zoneless) {
            return new Protocol(
                    readerVersion,
                    Math.max(writerVersion, metadata.hasChangeFeed() ? WITH_CHANGE_FEED : PLAIN.writerVersion),
                    readerFeatures,
                    writerFeatures,
                    inUse);
        }
        Set<String> features = new TreeSet<>(writerVersion < WITH_FEATURES ? Set.of() : writerFeatures);
        Map.of(
                        ZONELESS,
                        zoneless,
                        DOMAINS,
                        !domains.isEmpty(),
                        CHANGE_FEED,
                        metadata.hasChangeFeed(),
                        APPEND_ONLY,
                        metadata.isAppendOnly())
                .forEach((feature, needed) -> {
                    if (needed) {
                        features.add(feature);
                    }
                });
        return zoneless && !readerFeatures.contains(ZONELESS)
                ? new Protocol(READER_WITH_FEATURES, WITH_FEATURES, Set.of(ZONELESS), features, inUse)
                : new Protocol(readerVersion, WITH_FEATURES, readerFeatures, features, inUse);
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
