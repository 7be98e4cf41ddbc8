package dev.varve;

import dev.varve.schema.Schema;
import java.util.List;
import java.util.Map;

/**
 * @param type such as {@code long}, {@code decimal(10,2)} or {@code array<string>}
 * @param description what the project says of a table's column; empty if it says nothing
 */
public record ColumnInfo(String name, String type, String description) {
    public ColumnInfo(String name, String type) {
        this(name, type, "");
    }

    static List<ColumnInfo> of(Schema schema, Map<String, String> descriptions) {
        return schema.columns().stream()
                .map(column -> new ColumnInfo(
                        column.name(), column.type().toString(), descriptions.getOrDefault(column.name(), "")))
                .toList();
    }
}
