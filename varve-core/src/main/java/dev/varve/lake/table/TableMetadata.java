package dev.varve.lake.table;

import dev.varve.lake.table.kernel.Intervals;
import dev.varve.lake.table.kernel.LogState;
import dev.varve.shared.error.Failure;
import dev.varve.shared.schema.Schema;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.text.Words;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * What a {@code metaData} action says of a table, besides its identity.
 *
 * @param comments the descriptions that the project gives its columns, by their names in the schema. Comments by other tools are not among them
 */
public record TableMetadata(
        Schema schema,
        List<String> partitionColumns,
        Map<String, String> properties,
        String description,
        Map<String, String> comments) {
    public TableMetadata(
            Schema schema, List<String> partitionColumns, Map<String, String> properties, String description) {
        this(schema, partitionColumns, properties, description, Map.of());
    }

    static TableMetadata of(LogState.MetadataAction action) {
        return new TableMetadata(
                DeltaSchema.read(action.schema()),
                action.partitionColumns(),
                action.properties(),
                action.description(),
                DeltaSchema.comments(action.schema()));
    }

    /** Returns this metadata with those of the descriptions whose columns it has. */
    public TableMetadata describing(Map<String, String> columns) {
        Map<String, String> spelled = new TreeMap<>();
        columns.forEach((name, text) -> schema.column(name).ifPresent(column -> spelled.put(column.name(), text)));
        return new TableMetadata(schema, partitionColumns, properties, description, spelled);
    }

    public static final TableMetadata NONE = new TableMetadata(Schema.EMPTY, List.of(), Map.of(), "");

    public static final String CHANGE_FEED = "delta.enableChangeDataFeed";
    public static final String CLUSTER_BY = "varve.clusterBy";

    public static final String APPEND_ONLY = "delta.appendOnly";
    public static final String CHECKPOINT_INTERVAL = "delta.checkpointInterval";
    public static final String LOG_RETENTION = "delta.logRetentionDuration";
    public static final String FILE_RETENTION = "delta.deletedFileRetentionDuration";

    /** Returns the properties, less those in which Varve notes what it has loaded. */
    public Map<String, String> givenProperties() {
        return LoadNotes.without(properties);
    }

    public boolean isAppendOnly() {
        return Boolean.parseBoolean(properties.get(APPEND_ONLY));
    }

    /** Returns the number of commits between checkpoints, if the table states one. */
    Optional<Integer> checkpointInterval() {
        return Optional.ofNullable(properties.get(CHECKPOINT_INTERVAL)).map(Integer::valueOf);
    }

    public List<String> clusterBy() {
        return Stream.of(properties.getOrDefault(CLUSTER_BY, "").split(",", -1))
                .map(String::strip)
                .filter(column -> !column.isEmpty())
                .toList();
    }

    public static boolean isDuration(String value) {
        return Intervals.parse(value).isPresent();
    }

    /** Returns a property such as {@code interval 30 days}. One that cannot be read must not pass for none, which would keep less. */
    public Optional<Duration> duration(TableName table, String property) {
        return properties.entrySet().stream()
                .filter(given -> given.getKey().equalsIgnoreCase(property))
                .map(given -> Intervals.parse(given.getValue())
                        .orElseThrow(() -> new Failure(
                                "%s has the %s %s, which Varve cannot read, so it does not know what to keep. Nothing was deleted. Write it in weeks or shorter units, such as 'interval 30 days'."
                                        .formatted(table, property, Words.quote(given.getValue())))))
                .max(Comparator.naturalOrder());
    }

    public boolean hasChangeFeed() {
        return Boolean.parseBoolean(properties.get(CHANGE_FEED));
    }

    /** The columns that the files hold. */
    public Schema fileSchema() {
        return schema.filter(name -> !partitionColumns.contains(name));
    }
}
