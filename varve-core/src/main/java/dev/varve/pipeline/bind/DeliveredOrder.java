package dev.varve.pipeline.bind;

import static java.util.stream.Collectors.joining;

import dev.varve.lake.engine.EmbeddedSession;
import dev.varve.shared.schema.SystemColumns;
import dev.varve.shared.sql.Relation;
import dev.varve.shared.sql.Sql;
import dev.varve.shared.sql.TextOrder;
import java.util.List;
import java.util.stream.Stream;

/** The order in which a source's rows came: by slice, by the name of their file, and by their place in that. */
final class DeliveredOrder {
    private DeliveredOrder() {}

    static Relation of(Relation rows) {
        return new Relation("SELECT * FROM %s ORDER BY %s, _row".formatted(rows.from(), ofFiles(rows)), rows.schema());
    }

    private static String ofFiles(Relation rows) {
        return (rows.schema().has(SystemColumns.SLICE) ? "_slice, " : "") + TextOrder.ofFiles();
    }

    /** Returns whether rows that only filter a scan have that order already, as most do. Looking costs a fraction of sorting. */
    static boolean isKeptBy(Relation rows, EmbeddedSession session) {
        List<String> file = Stream.of(SystemColumns.SLICE, SystemColumns.FILE.name())
                .filter(rows.schema()::has)
                .toList();
        return session.query("""
                SELECT 1 FROM (
                  SELECT n, rank() OVER (ORDER BY %s) AS due FROM (
                    SELECT *, row_number() OVER () AS n FROM (SELECT %s, %s AND _row > lag(_row) OVER () AS goes_on FROM %s)
                    WHERE goes_on IS NOT TRUE))
                WHERE n <> due LIMIT 1""".formatted(
                        ofFiles(rows),
                        Sql.names(file),
                        file.stream().map("%1$s = lag(%1$s) OVER ()"::formatted).collect(joining(" AND ")),
                        rows.from()))
                .isEmpty();
    }
}
