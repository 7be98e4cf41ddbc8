package dev.varve.table;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import dev.varve.value.Json;
import dev.varve.value.ParquetFile;
import java.net.URI;
import java.net.URISyntaxException;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;

/**
 * A Parquet file of a table, as its {@code add} action gives it.
 *
 * @param path relative to the table, and URI-encoded
 * @param partition partition values in the protocol's spelling; a null value is left out
 * @param statistics the protocol's JSON, or empty
 */
public record DataFile(String path, Map<String, String> partition, long size, long modified, String statistics) {

    /** Names a written file for its place in a table. */
    static DataFile of(ParquetFile file, Partition partition, Instant now) {
        String key = partition.folder() + "part-" + UUID.randomUUID() + ".parquet";
        try {
            return new DataFile(
                    new URI(null, null, key, null).toASCIIString(),
                    partition.values(),
                    file.size(),
                    now.toEpochMilli(),
                    FileStatistics.json(file));
        } catch (URISyntaxException e) {
            throw new IllegalStateException(e);
        }
    }

    /** The path below the table's folder. */
    public String key() {
        return requireNonNull(URI.create(path).getPath());
    }

    public long rows() {
        return parsedStatistics().path("numRecords").asLong();
    }

    /** Whether the statistics leave room for a value in the column. */
    public boolean mayHaveValues(String column) {
        JsonNode parsed = parsedStatistics();
        JsonNode nulls = parsed.path("nullCount").path(column);
        return statistics.isEmpty()
                || nulls.isObject()
                || (nulls.isNumber()
                        && nulls.asLong() < parsed.path("numRecords").asLong());
    }

    /** The column's upper bound, if the statistics give one and the column has no nulls. */
    public Optional<String> maxWithoutNulls(String column) {
        JsonNode parsed = parsedStatistics();
        return parsed.path("nullCount").path(column).asLong(1) == 0
                ? Json.optional(parsed.path("maxValues"), column, max -> max)
                : Optional.empty();
    }

    Optional<JsonNode> max(String column) {
        return Optional.ofNullable(parsedStatistics().path("maxValues").get(column));
    }

    private JsonNode parsedStatistics() {
        return Json.parse(statistics.isEmpty() ? "{}" : statistics);
    }
}
