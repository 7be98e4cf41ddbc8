package dev.varve.lake.table;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.util.RawValue;
import dev.varve.lake.parquet.ParquetFile;
import dev.varve.shared.schema.Column;
import dev.varve.shared.schema.ColumnType;
import dev.varve.shared.schema.Scalar;
import dev.varve.shared.schema.Schema;
import dev.varve.shared.schema.SystemColumns;
import dev.varve.shared.text.Json;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Spells a file's statistics as the Delta protocol wants them. Other readers skip files by these, so a bound is true or absent. */
final class FileStatistics {
    static final String WITHHELD = "varve";

    private static final int LONGEST_STRING = 64;

    /** Spark gives no more of a text than this, so a bound that is as long may have been cut. */
    private static final int LONGEST_PATH = 200;

    private static final Pattern DATE = Pattern.compile("\\d{4}-\\d\\d-\\d\\d");
    private static final Pattern TIMESTAMP = Pattern.compile("(\\d{4}-\\d\\d-\\d\\d) ([\\d:.]+)([+-][\\d:]+)");
    private static final DateTimeFormatter MILLISECONDS = DateTimeFormatter.ofPattern(
                    "uuuu-MM-dd'T'HH:mm:ss.SSS'Z'", Locale.ROOT)
            .withZone(ZoneOffset.UTC);
    private static final Instant LAST = Instant.parse("9999-12-31T23:59:59.999Z");

    private enum Side {
        MIN,
        MAX
    }

    private FileStatistics() {}

    /**
     * delta-rs takes a missing bound as a reason to skip the file, and no bound on a NaN holds for both it and Spark. So where one is missing,
     * the others are put under {@link #WITHHELD}, which only Varve reads.
     */
    static String json(ParquetFile file) {
        ObjectNode json = Json.object().put("numRecords", file.rows());
        ObjectNode min = json.putObject("minValues");
        ObjectNode max = json.putObject("maxValues");
        add(file, file.schema(), List.of(), min, max, json.putObject("nullCount"));
        boolean bounded = file.schema().leaves().entrySet().stream()
                .filter(leaf ->
                        leaf.getValue() != Scalar.BINARY && !leaf.getValue().isNested())
                .map(Map.Entry::getKey)
                .filter(path -> Optional.ofNullable(file.statistics().get(path))
                        .filter(known -> known.nulls() < file.rows())
                        .isPresent())
                .allMatch(path -> has(min, path) && has(max, path));
        return (bounded ? json : Json.object().put("numRecords", file.rows()).set(WITHHELD, json)).toString();
    }

    private static boolean has(JsonNode bounds, List<String> path) {
        return path.isEmpty() ? !bounds.isMissingNode() : has(bounds.path(path.get(0)), path.subList(1, path.size()));
    }

    private static void add(
            ParquetFile file, Schema schema, List<String> parent, ObjectNode min, ObjectNode max, ObjectNode nulls) {
        for (Column column : schema.columns()) {
            String name = column.name();
            List<String> path = Stream.concat(parent.stream(), Stream.of(name)).toList();
            ParquetFile.Statistics statistics = file.statistics().get(path);
            if (column.type() instanceof ColumnType.Struct struct) {
                add(file, struct.fields(), path, min.putObject(name), max.putObject(name), nulls.putObject(name));
            } else if (statistics != null) {
                nulls.put(name, statistics.nulls());
                statistics.min().ifPresent(value -> bound(min, column, value, Side.MIN));
                statistics.max().ifPresent(value -> bound(max, column, value, Side.MAX));
            }
        }
    }

    private static void bound(ObjectNode bounds, Column column, String value, Side side) {
        String name = column.name();
        ColumnType type = column.type();
        if (type == Scalar.STRING) {
            // A whole path tells which data file holds a landing file's rows.
            (name.equals(SystemColumns.FILE.name()) && value.length() < LONGEST_PATH
                            ? Optional.of(value)
                            : side == Side.MIN ? Optional.of(prefix(value)) : upperBound(value))
                    .ifPresent(text -> bounds.put(name, text));
        } else if (type == Scalar.TIMESTAMP) {
            instant(value, side).ifPresent(instant -> bounds.put(name, MILLISECONDS.format(instant)));
        } else if (type == Scalar.TIMESTAMP_NTZ) {
            instant(value + "+00", side)
                    .ifPresent(instant ->
                            bounds.put(name, MILLISECONDS.format(instant).replace("Z", "")));
        } else if (type == Scalar.DATE) {
            if (DATE.matcher(value).matches()) {
                bounds.put(name, value);
            }
        } else if (type == Scalar.BOOLEAN) {
            bounds.put(name, value.equals("1") || value.equals("true"));
        } else if (type == Scalar.FLOAT || type == Scalar.DOUBLE) {
            if (!value.endsWith("inf") && !value.endsWith("nan")) {
                bounds.put(name, type == Scalar.FLOAT ? (double) Float.parseFloat(value) : Double.parseDouble(value));
            }
        } else if (type != Scalar.BINARY && !type.isNested()) {
            bounds.putRawValue(name, new RawValue(new BigDecimal(value).toPlainString()));
        }
    }

    private static String prefix(String value) {
        return value.codePointCount(0, value.length()) <= LONGEST_STRING
                ? value
                : value.substring(0, value.offsetByCodePoints(0, LONGEST_STRING));
    }

    /** A long maximum is cut, and its last character raised, so that it stays above every value. */
    private static Optional<String> upperBound(String value) {
        String prefix = prefix(value);
        if (prefix.equals(value)) {
            return Optional.of(value);
        }
        int[] points = prefix.codePoints().toArray();
        for (int last = points.length - 1; last >= 0; last--) {
            if (points[last] < Character.MAX_CODE_POINT) {
                points[last] =
                        points[last] + 1 == Character.MIN_SURROGATE ? Character.MAX_SURROGATE + 1 : points[last] + 1;
                return Optional.of(new String(points, 0, last + 1));
            }
        }
        return Optional.empty();
    }

    /** The protocol keeps milliseconds, so bounds are rounded outwards. */
    private static Optional<Instant> instant(String value, Side side) {
        Matcher parts = TIMESTAMP.matcher(value);
        if (!parts.matches()) {
            return Optional.empty();
        }
        Instant exact =
                LocalDateTime.parse(parts.group(1) + "T" + parts.group(2)).toInstant(ZoneOffset.of(parts.group(3)));
        Instant floor = exact.truncatedTo(ChronoUnit.MILLIS);
        Instant bound = side == Side.MIN || floor.equals(exact) ? floor : floor.plusMillis(1);
        return bound.isAfter(LAST) ? Optional.empty() : Optional.of(bound);
    }
}
