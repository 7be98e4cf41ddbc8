package dev.varve.command.query;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.varve.lake.engine.EngineSession;
import dev.varve.lake.engine.QueryFailure;
import dev.varve.lake.table.DataFile;
import dev.varve.lake.table.TableSnapshot;
import dev.varve.shared.schema.Column;
import dev.varve.shared.schema.Scalar;
import dev.varve.shared.sql.ColumnBound;
import dev.varve.shared.sql.Sql;
import dev.varve.shared.text.Json;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/** Leaves out the files whose partition or statistics show that a query has no use for them. The engine does the comparing. */
final class FileSkipping {
    private FileSkipping() {}

    static List<DataFile> files(TableSnapshot table, List<ColumnBound> bounds, EngineSession session) {
        List<DataFile> files = table.files();
        for (ColumnBound bound : bounds) {
            Optional<Column> column = table.schema()
                    .column(bound.column())
                    .filter(found -> bound.table().equals(table.name())
                            && !found.type().isNested()
                            && found.type() != Scalar.BINARY
                            && (found.type() != Scalar.STRING || bound.textual()));
            if (column.isPresent() && files.size() > 1) {
                files = within(bound, column.get(), table, files, session);
            }
        }
        return files;
    }

    private static List<DataFile> within(
            ColumnBound bound, Column column, TableSnapshot table, List<DataFile> files, EngineSession session) {
        // One text is far quicker to parse than a row of literals for each file.
        ArrayNode ranges = Json.array();
        for (DataFile file : files) {
            ObjectNode row = ranges.addObject().put("i", ranges.size() - 1);
            table.bounds(file, column)
                    .ifPresent(range -> row.put("low", range.get(0)).put("high", range.get(1)));
        }
        String overlaps = IntStream.range(
                        0, Math.max(bound.lowest().size(), bound.highest().size()))
                .mapToObj(i -> "(%s AND %s)"
                        .formatted(
                                bound.lowest().isEmpty()
                                        ? "true"
                                        : Sql.cast("high", column.type()) + " >= "
                                                + bound.lowest().get(i),
                                bound.highest().isEmpty()
                                        ? "true"
                                        : Sql.cast("low", column.type()) + " <= "
                                                + bound.highest().get(i)))
                .collect(joining(" OR "));
        try {
            return session
                    .query(
                            "SELECT i FROM (SELECT unnest(from_json(%s, '[{\"i\": \"BIGINT\", \"low\": \"VARCHAR\", \"high\": \"VARCHAR\"}]'), recursive := true)) WHERE (%s) IS NOT FALSE ORDER BY i"
                                    .formatted(Sql.text(ranges.toString()), overlaps))
                    .stream()
                    .map(row -> files.get((int) row.number(0)))
                    .toList();
        } catch (QueryFailure e) {
            // The comparison itself is wrong, and the query will say so in the user's terms.
            return files;
        }
    }
}
