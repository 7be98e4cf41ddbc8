package dev.varve.server.page;

import dev.varve.ColumnInfo;
import dev.varve.QueryResult;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The first rows of a result, as text. Null is empty.
 *
 * @param more whether there were others
 */
public record ResultGrid(List<ColumnInfo> columns, List<List<Optional<String>>> rows, boolean more) {
    static ResultGrid of(QueryResult result, int most) {
        List<List<Optional<String>>> rows = new ArrayList<>();
        Iterator<List<@Nullable Object>> all = result.iterator();
        while (rows.size() < most && all.hasNext()) {
            rows.add(all.next().stream()
                    .map(value -> Optional.ofNullable(value).map(Display::cell))
                    .toList());
        }
        return new ResultGrid(result.columns(), rows, all.hasNext());
    }

    public boolean isNumeric(int column) {
        return columns.get(column).type().matches("byte|short|integer|long|float|double|decimal.*");
    }
}
