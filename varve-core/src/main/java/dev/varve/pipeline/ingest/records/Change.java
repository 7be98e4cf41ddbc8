package dev.varve.pipeline.ingest.records;

import dev.varve.pipeline.ingest.format.Cell;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a record does to its table.
 *
 * @param operation null where the row itself says it, or the source has none
 */
record Change(@Nullable String operation, Cell.Fields row) {
    static final Cell.Fields NO_ROW = new Cell.Fields(List.of(), List.of());

    boolean deletes() {
        return "D".equals(operation);
    }
}
