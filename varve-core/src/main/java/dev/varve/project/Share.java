package dev.varve.project;

import dev.varve.shared.schema.TableName;
import java.util.List;
import java.util.Map;

/**
 * Tables that others may read through Delta Sharing.
 *
 * @param tokens by recipient
 */
public record Share(String name, FileLine place, List<TableName> tables, Map<String, String> tokens) {
    /** Without the tokens. */
    @Override
    public String toString() {
        return name;
    }
}
