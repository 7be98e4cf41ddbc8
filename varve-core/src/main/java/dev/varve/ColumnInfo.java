package dev.varve;

import dev.varve.shared.schema.Schema;
import java.util.List;
import java.util.Map;

/**
 * @param type such as {@code long}, {@code decimal(10,2)} or {@code array<string>}
 * @param description what the project says of a table's column; empty if it says nothing
 */
public record ColumnInfo(String name, String type, String description) {

    static List<ColumnInfo> of(Schema schema, Map<String, String> descriptions) {
        return schema.columns().stream()
                .map(column -> new ColumnInfo(
                        column.name(), column.type().toString(), descriptions.getOrDefault(column.name(), "")))
                .toList();
    }
}
