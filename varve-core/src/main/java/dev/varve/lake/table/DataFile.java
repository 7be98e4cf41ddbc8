package dev.varve.lake.table;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import dev.varve.lake.parquet.ParquetFile;
import dev.varve.lake.table.kernel.LogState;
import dev.varve.shared.error.Failure;
import dev.varve.shared.schema.SystemColumns;
import dev.varve.shared.text.Digest;
import dev.varve.shared.text.Json;
import java.net.URI;
import java.net.URISyntaxException;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A Parquet file of a table, as its {@code add} action gives it.
 *
 * @param path relative to the table, and URI-encoded
 * @param partition partition values in the protocol's spelling; a null value is left out
 * @param statistics the protocol's JSON, or empty
 */
public record DataFile(
        String path,
        Map<String, String> partition,
        long size,
        long modified,
        String statistics,
        Map<String, String> tags,
        Optional<LogState.Deletions> deletions) {
    /** The tag under which a file that {@code optimize} wrote keeps the {@link #weight} of the files that it replaced. */
    static final String WEIGHT = "varve.weight";

    private static final Pattern OURS = Pattern.compile("(.*/)?part-[0-9a-f-]{36}\\.parquet");

    static DataFile of(LogState.File file) {
        return new DataFile(
                file.path(),
                file.partition(),
                file.size(),
                file.modified(),
                file.statistics(),
                file.tags(),
                file.deletions());
    }

    /** Names a written file for its place in a table. */
    static DataFile of(ParquetFile file, String folder, Partition partition, Instant now) {
        String key = folder + partition.folder() + "part-" + UUID.randomUUID() + ".parquet";
        // A commit that has a folder of its own leaves a file that lies there already where it is.
        Optional<String> kept = file.logged()
                .map(ParquetFile.Logged::path)
                .filter(path -> !folder.isEmpty() && path.startsWith(folder));
        try {
            return new DataFile(
                    kept.orElse(new URI(null, null, key, null).toASCIIString()),
                    partition.values(),
                    file.size(),
                    now.toEpochMilli(),
                    file.logged().map(ParquetFile.Logged::statistics).orElseGet(() -> FileStatistics.json(file)),
                    Map.of(),
                    Optional.empty());
        } catch (URISyntaxException e) {
            throw new IllegalStateException(e);
        }
    }

    /** The path tells files apart, and is much shorter than the rest. */
    @Override
    public int hashCode() {
        return path.hashCode();
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof DataFile file
                && path.equals(file.path)
                && deletions.map(LogState.Deletions::id).equals(file.deletions.map(LogState.Deletions::id));
    }

    DataFile tagged(Map<String, String> others) {
        return new DataFile(path, partition, size, modified, statistics, others, deletions);
    }

    DataFile alsoIn(String column, String value) {
        Map<String, String> all = new HashMap<>(partition);
        all.put(column, value);
        return new DataFile(path, all, size, modified, statistics, tags, deletions);
    }

    /** The path below the table's folder. */
    public String key() {
        return key(path);
    }

    public static String key(String path) {
        URI uri = URI.create(path);
        if (uri.isAbsolute() || path.startsWith("/")) {
            throw new Failure(
                    "The table has a file outside its folder, as a shallow clone does, and Varve does not follow such paths: "
                            + path);
        }
        return requireNonNull(uri.getPath());
    }

    public static boolean isOurs(String path) {
        return OURS.matcher(path).matches();
    }

    /** Returns a hash of the file. The sum over a table identifies its rows, however they are packed into files. */
    long weight() {
        return tags.containsKey(WEIGHT) ? Long.parseLong(tags.get(WEIGHT)) : ownWeight();
    }

    /** Returns the hash of this file alone, whatever it has replaced. */
    long ownWeight() {
        return weight(path, deletions.map(LogState.Deletions::id).orElse(""));
    }

    static long weight(String path, String deletions) {
        return Digest.additive(path, deletions);
    }

    /** Returns the number of rows, or 0 if there are no statistics. */
    public long rows() {
        return statistics.isEmpty()
                ? 0
                : parsedStatistics().path("numRecords").asLong()
                        - deletions.map(LogState.Deletions::count).orElse(0L);
    }

    /** What a file's statistics say of a column. */
    public enum Presence {
        VALUES,
        ONLY_NULLS,
        /** The file lacks the column, or its writer kept no count for it. */
        UNKNOWN
    }

    public Presence presence(String column) {
        JsonNode parsed = parsedStatistics();
        JsonNode nulls = parsed.path("nullCount").properties().stream()
                .filter(count -> count.getKey().equalsIgnoreCase(column))
                .map(Map.Entry::getValue)
                .findFirst()
                .orElse(null);
        if (nulls == null) {
            return Presence.UNKNOWN;
        }
        return nulls.isNumber() && nulls.asLong() >= parsed.path("numRecords").asLong()
                ? Presence.ONLY_NULLS
                : Presence.VALUES;
    }

    /** The values that the log itself holds of the file's rows, in the columns that are not Varve's own. */
    public Stream<String> loggedValues() {
        JsonNode parsed = parsedStatistics();
        return Stream.of(Json.object(partition), parsed.path("minValues"), parsed.path("maxValues"))
                .flatMap(values -> values.properties().stream())
                .filter(value -> !SystemColumns.includes(value.getKey()))
                .map(value -> value.getValue().isValueNode()
                        ? value.getValue().asText()
                        : value.getValue().toString());
    }

    /** The column's upper bound, if the statistics give one and the column has no nulls. */
    public Optional<String> maxWithoutNulls(String column) {
        return parsedStatistics().path("nullCount").path(column).asLong(1) == 0
                ? max(column).map(JsonNode::asText)
                : Optional.empty();
    }

    /** Returns the one text that all rows have in a column, if the statistics show that. Bounds that were cut differ. */
    public Optional<String> onlyValue(String column) {
        return maxWithoutNulls(column)
                .filter(max -> max.equals(
                        parsedStatistics().path("minValues").path(column).textValue()));
    }

    Optional<JsonNode> max(String column) {
        return Optional.ofNullable(parsedStatistics().path("maxValues").get(column));
    }

    /** The column's lower and upper bound. */
    Optional<List<String>> range(String column) {
        JsonNode parsed = parsedStatistics();
        return Json.optional(parsed.path("minValues"), column, min -> min)
                .flatMap(min -> Json.optional(parsed.path("maxValues"), column, max -> List.of(min, max)));
    }

    private JsonNode parsedStatistics() {
        JsonNode json = Json.parse(statistics.isEmpty() ? "{}" : statistics);
        return json.optional(FileStatistics.WITHHELD).orElse(json);
    }
}
