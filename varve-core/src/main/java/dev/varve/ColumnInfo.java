package dev.varve;

import dev.varve.schema.Schema;
import java.util.List;

/** @param type such as {@code long}, {@code decimal(10,2)} or {@code array<string>} */
public record ColumnInfo(String name, String type) {
    static List<ColumnInfo> of(Schema schema) {
        return schema.columns().stream()
                .map(column -> new ColumnInfo(column.name(), column.type().toString()))
                .toList();
    }
}
