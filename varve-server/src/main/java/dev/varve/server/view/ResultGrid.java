package dev.varve.server.view;

import dev.varve.ColumnInfo;
import dev.varve.Explanation;
import dev.varve.QueryResult;
import dev.varve.shared.schema.SystemColumns;
import dev.varve.shared.text.ValueText;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The first rows of a result, as text. Null is empty.
 *
 * @param more whether there were others
 */
public record ResultGrid(List<ColumnInfo> columns, List<List<Optional<String>>> rows, boolean more) {
    /** No value is cut, so a page of long ones has fewer rows. */
    private static final int MOST_CHARACTERS = 4 << 20;

    /** @param zone in which times are shown */
    public static ResultGrid of(QueryResult result, int most, ZoneId zone) {
        List<List<Optional<String>>> rows = new ArrayList<>();
        Iterator<List<@Nullable Object>> all = result.iterator();
        long characters = 0;
        while (rows.size() < most && characters < MOST_CHARACTERS && all.hasNext()) {
            List<@Nullable Object> values = all.next();
            List<Optional<String>> row = IntStream.range(0, values.size())
                    .mapToObj(i -> text(result.columns().get(i).name(), values.get(i), zone))
                    .toList();
            characters += row.stream()
                    .flatMap(Optional::stream)
                    .mapToLong(String::length)
                    .sum();
            rows.add(row);
        }
        return new ResultGrid(result.columns(), rows, all.hasNext());
    }

    /** Returns the source rows that a cause has changed. Their types are not known. */
    public static ResultGrid of(Explanation.Evidence evidence, int most, ZoneId zone) {
        List<String> names = evidence.rows().stream()
                .flatMap(row -> row.keySet().stream())
                .distinct()
                .toList();
        return new ResultGrid(
                names.stream().map(name -> new ColumnInfo(name, "", "")).toList(),
                evidence.rows().stream()
                        .limit(most)
                        .map(row -> names.stream()
                                .map(name -> text(name, row.get(name), zone))
                                .toList())
                        .toList(),
                evidence.count() > most);
    }

    /** An hourly slice is shown in UTC, which is what its name is in. */
    private static Optional<String> text(String column, @Nullable Object value, ZoneId zone) {
        return Optional.ofNullable(inZone(value, column.equals(SystemColumns.SLICE) ? ZoneOffset.UTC : zone))
                .map(ValueText::text);
    }

    private static @Nullable Object inZone(@Nullable Object value, ZoneId zone) {
        if (value instanceof List<?> items) {
            List<@Nullable Object> shown = new ArrayList<>();
            items.forEach(item -> shown.add(inZone(item, zone)));
            return shown;
        }
        if (value instanceof Map<?, ?> fields) {
            Map<Object, @Nullable Object> shown = new LinkedHashMap<>();
            fields.forEach((name, field) -> shown.put(name, inZone(field, zone)));
            return shown;
        }
        return value instanceof Instant time ? DateTimeFormatter.ISO_OFFSET_DATE_TIME.format(time.atZone(zone)) : value;
    }

    public boolean isNumeric(int column) {
        return isNumeric(columns.get(column));
    }

    static boolean isNumeric(ColumnInfo column) {
        return column.type().matches("byte|short|integer|long|float|double|decimal.*");
    }
}
