package dev.varve.table;

import dev.varve.value.Schema;
import java.util.List;
import java.util.Map;

/** What a {@code metaData} action says of a table, besides its identity. */
public record TableDefinition(
        Schema schema, List<String> partitionColumns, Map<String, String> properties, String description) {
    public static final TableDefinition NONE = new TableDefinition(Schema.EMPTY, List.of(), Map.of(), "");

    public static final String CHANGE_FEED = "delta.enableChangeDataFeed";
    public static final String CLUSTER_BY = "varve.clusterBy";

    public boolean hasChangeFeed() {
        return Boolean.parseBoolean(properties.get(CHANGE_FEED));
    }

    /** The columns that the files hold. */
    public Schema fileSchema() {
        return schema.filter(name -> !partitionColumns.contains(name));
    }
}
