package dev.varve.lake.table;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.varve.shared.error.Failure;
import dev.varve.shared.schema.SystemColumns;
import dev.varve.shared.time.Slice;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One partition of a table.
 *
 * @param values in the protocol's spelling; a null value is left out
 */
public record Partition(List<String> columns, Map<String, String> values) {
    public static final Partition NONE = new Partition(List.of(), Map.of());

    private static final int LONGEST_FOLDER_VALUE = 100;

    public static Partition of(Slice slice) {
        return slice.isWhole()
                ? NONE
                : new Partition(
                        List.of(SystemColumns.SLICE),
                        Map.of(SystemColumns.SLICE, slice.value().toString()));
    }

    /** @param values one for each column, as an engine gives them */
    public static Partition of(List<String> columns, List<@Nullable Object> values) {
        Map<String, String> spelled = new HashMap<>();
        for (int i = 0; i < columns.size(); i++) {
            Object value = values.get(i);
            if ("".equals(value)) {
                throw new Failure(
                        "Delta reads an empty partition value as null, and %s has one. Make it null with nullif(%s, ''), or give it a name."
                                .formatted(columns.get(i), columns.get(i)));
            }
            if ((value instanceof LocalDate || value instanceof Instant || value instanceof LocalDateTime)
                    && !value.toString().matches("(?!0000)\\d{4}-.*")) {
                throw new Failure(
                        "A partition's year must lie between 1 and 9999, and %s has one that does not. Make it null, or choose another column."
                                .formatted(columns.get(i)));
            }
            if (value != null) {
                spelled.put(columns.get(i), spell(value));
            }
        }
        return new Partition(columns, spelled);
    }

    private static String spell(Object value) {
        if (value instanceof LocalDateTime time) {
            return DateTimeFormatter.ISO_LOCAL_DATE_TIME.format(time).replace('T', ' ');
        }
        return value instanceof BigDecimal number ? number.toPlainString() : value.toString();
    }

    /** The folder, as Hive would name it. Only the log says what a file's partition is, so a long value is cut. */
    String folder() {
        return columns.stream()
                .map(column ->
                        escape(column) + "=" + escape(values.getOrDefault(column, "__HIVE_DEFAULT_PARTITION__")) + "/")
                .collect(joining());
    }

    private static String escape(String text) {
        StringBuilder escaped = new StringBuilder();
        for (byte b : text.getBytes(UTF_8)) {
            if (escaped.length() < LONGEST_FOLDER_VALUE) {
                boolean plain = b > 0 && (Character.isLetterOrDigit(b) || "-_.".indexOf(b) >= 0);
                escaped.append(plain ? String.valueOf((char) b) : "%%%02X".formatted(b));
            }
        }
        return escaped.toString();
    }
}
