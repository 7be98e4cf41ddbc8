package dev.varve.server.view;

import static java.util.stream.Collectors.joining;

import dev.varve.server.Queries;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.sql.Sql;
import dev.varve.shared.time.Slice;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * A page of a table's quarantined rows.
 *
 * @param slice empty for those of all slices
 * @param skipped how many come before these
 */
public record Rejects(TableView table, Optional<Slice> slice, long total, long skipped, ResultGrid rows) {
    public static final int PAGE = 50;

    public static Rejects of(TableView table, Optional<Slice> slice, long skipped, Queries queries, ZoneId zone) {
        Map<String, Long> counts = table.status().rejected();
        if (counts.isEmpty()) {
            return new Rejects(table, slice, 0, 0, new ResultGrid(List.of(), List.of(), false));
        }
        boolean sliced = !counts.containsKey(Slice.WHOLE.toString());
        String query = "SELECT %s %s reason, raw FROM %s WHERE %s ORDER BY ALL LIMIT %s OFFSET %s"
                .formatted(
                        sliced && slice.isEmpty() ? "_slice," : "",
                        table.isSource() ? "_file, _row," : "",
                        Sql.name(TableName.parse(table.name()).rejects()),
                        slice.filter(one -> sliced && !one.isWhole())
                                .map(one -> "_slice = " + table.literal(one))
                                .orElse("true"),
                        PAGE,
                        skipped);
        return new Rejects(
                table,
                slice,
                slice.map(one -> counts.getOrDefault(one.toString(), 0L)).orElse(table.rejected()),
                skipped,
                queries.run(query, Optional.empty(), List.of(), rows -> ResultGrid.of(rows, PAGE, zone)));
    }

    /** @param place its slice, its file and its row, as far as they are known and needed */
    public record Row(String place, String reason, String raw) {}

    public List<Row> each() {
        return rows.rows().stream()
                .map(row -> new Row(
                        IntStream.range(0, row.size() - 2)
                                .mapToObj(i -> (rows.columns().get(i).name().equals("_row") ? "row " : "")
                                        + row.get(i).orElse(""))
                                .collect(joining(", ")),
                        row.get(row.size() - 2).orElse(""),
                        row.get(row.size() - 1).orElse("")))
                .toList();
    }

    /** Returns the number of the last row that is shown. */
    public long last() {
        return skipped + rows.rows().size();
    }

    /** Returns the address of the page that begins after so many rows. */
    public String link(long after) {
        return Display.link(table.name()) + "/rejects?"
                + slice.map(one -> "slice=" + one + "&").orElse("") + "skip=" + Math.max(0, after);
    }
}
