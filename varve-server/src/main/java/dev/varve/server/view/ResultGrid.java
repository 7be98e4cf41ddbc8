package dev.varve.server.view;

import dev.varve.ColumnInfo;
import dev.varve.Explanation;
import dev.varve.QueryResult;
import dev.varve.shared.text.ValueText;
import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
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
            List<Optional<String>> row = all.next().stream()
                    .map(value -> Optional.ofNullable(inZone(value, zone)).map(ValueText::text))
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
                                .map(name -> Optional.ofNullable(inZone(row.get(name), zone))
                                        .map(ValueText::text))
                                .toList())
                        .toList(),
                evidence.count() > most);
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
        return columns.get(column).type().matches("byte|short|integer|long|float|double|decimal.*");
    }
}
