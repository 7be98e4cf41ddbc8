package dev.varve.ingest;

import com.fasterxml.jackson.databind.JsonNode;
import dev.varve.value.SystemColumns;
import dev.varve.value.WrittenRows;
import java.util.List;
import java.util.Map;

/**
 * A delivery that has been read.
 *
 * @param rejects with the columns {@link SystemColumns#REJECTS}
 * @param settled the columns, as this delivery leaves them
 * @param formerNames for a column that has a new name, the ones that it was stored under
 */
public record Ingested(
        WrittenRows rows,
        List<WrittenRows> rejects,
        JsonNode settled,
        Map<String, List<String>> formerNames,
        List<Notice> notices) {
    public static final String NO_ROWS = "has no rows.";

    /** @param text the rest of a sentence that begins with the file's name */
    public record Notice(String file, String text) {}
}
