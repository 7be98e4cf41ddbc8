package dev.varve.pipeline.ingest;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.varve.lake.engine.EngineSession;
import dev.varve.lake.engine.Row;
import dev.varve.lake.parquet.ParquetOutput;
import dev.varve.lake.parquet.Scan;
import dev.varve.lake.storage.Scratch;
import dev.varve.project.Source;
import dev.varve.project.TableRules;
import dev.varve.shared.error.Failure;
import dev.varve.shared.schema.Schema;
import dev.varve.shared.schema.SystemColumns;
import dev.varve.shared.sql.Relation;
import dev.varve.shared.sql.Sql;
import dev.varve.shared.sql.TextOrder;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.zone.ZoneOffsetTransition;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Tells apart the two times that a clock shows twice in autumn, in the columns that identify or order rows. All have been read as the later one.
 * Those that a file has before its step back are moved to the earlier.
 */
record RepeatedHour(Delivery delivery, EngineSession session, Scratch scratch) {
    private static final int QUARTER_SECONDS = 900;

    /**
     * Returns the rows with their right times, and uses up the given ones.
     *
     * @param zones for the columns whose times have named none
     * @throws Failure where the choice decides between rows of one key, and the file does not show it
     */
    ParquetOutput resolve(ParquetOutput rows, Map<String, ZoneId> zones) {
        TableRules rules = delivery.source().rules();
        ParquetOutput resolved = rows;
        for (String column : Stream.concat(rules.key().stream(), rules.orderBy().stream())
                .distinct()
                .filter(zones::containsKey)
                .toList()) {
            List<ZoneOffsetTransition> changes = changes(resolved, column, requireNonNull(zones.get(column)));
            resolved = changes.isEmpty() ? resolved : resolve(resolved, column, changes);
        }
        return resolved;
    }

    /** Returns the changes of the clocks in whose repeated hour a row lies. */
    private List<ZoneOffsetTransition> changes(ParquetOutput rows, String column, ZoneId zone) {
        return zone.getRules().isFixedOffset()
                ? List.of()
                : session
                        .query("SELECT DISTINCT CAST(floor(epoch(%s) / %s) AS BIGINT) FROM %s WHERE %1$s IS NOT NULL"
                                .formatted(
                                        Sql.name(column),
                                        QUARTER_SECONDS,
                                        session.inParts(session.scan(Scan.of(rows)))
                                                .from()))
                        .stream()
                        .flatMap(row -> Stream.ofNullable(zone.getRules()
                                .getTransition(LocalDateTime.ofInstant(
                                        Instant.ofEpochSecond(row.number(0) * QUARTER_SECONDS), zone))))
                        .distinct()
                        .toList();
    }

    private ParquetOutput resolve(ParquetOutput written, String column, List<ZoneOffsetTransition> changes) {
        Relation rows = session.scan(Scan.of(written));
        List<String> key = delivery.source().rules().key();
        List<String> series = Stream.concat(
                        Stream.of(SystemColumns.FILE.name()), key.stream().filter(name -> !name.equals(column)))
                .toList();
        String near = near(rows, column, changes);
        ParquetOutput verdicts = session.write(
                session.prepare("""
            SELECT _file, _row, CASE WHEN own.stepped THEN own.earlier ELSE whole.earlier END AS "v$earlier", own."v$length",
                own.stepped OR whole.stepped OR own.spans OR %s AS "v$shown"
            FROM (%s) AS own JOIN (%s) AS whole USING (_file, _row)""".formatted(
                                key.contains(column) ? "false" : "whole.spans",
                                judged(near, series, key.contains(column)),
                                judged(near, List.of(SystemColumns.FILE.name()), false))),
                scratch);
        String joined =
                "(SELECT * REPLACE (CASE WHEN \"v$earlier\" THEN %s - to_seconds(\"v$length\") ELSE %1$s END AS %1$s) FROM %s LEFT JOIN %s USING (_file, _row))"
                        .formatted(
                                Sql.name(column),
                                rows.from(),
                                session.scan(Scan.of(verdicts)).from());
        refuseADoubt(joined, rows.schema(), column, changes);
        ParquetOutput moved = session.write(
                new Relation(
                        "SELECT %s FROM %s ORDER BY _file, _row"
                                .formatted(Sql.names(rows.schema().names()), joined),
                        rows.schema()),
                scratch);
        Stream.of(written, verdicts).forEach(ParquetOutput::discard);
        return moved;
    }

    /** Returns a query for the rows within a day of a change, each with that change, and with whether its time comes twice. */
    private String near(Relation rows, String column, List<ZoneOffsetTransition> changes) {
        return """
            SELECT %s, _file, _row, epoch_us(%s) AS "v$time", "v$change", "v$length",
                %2$s >= "v$change" AND %2$s < "v$change" + to_seconds("v$length") AS "v$twice"
            FROM %s JOIN (VALUES %s) AS changes("v$change", "v$length") ON abs(epoch(%2$s) - epoch("v$change")) < 86400""".formatted(
                        Sql.names(delivery.source().rules().key()),
                        Sql.name(column),
                        rows.from(),
                        changes.stream()
                                .map(change -> "(%s, %s)"
                                        .formatted(
                                                Sql.literal(change.getInstant()),
                                                -change.getDuration().toSeconds()))
                                .collect(joining(", ")));
    }

    /**
     * Returns a query that judges each run of rows by its order. That shows something only if it is sorted one way, apart from one step.
     *
     * @param isUnique whether a time that comes again is such a step
     */
    private static String judged(String near, List<String> run, boolean isUnique) {
        return """
            SELECT _file, _row, "v$length", up <> down AND if(up, backs, forths) = 1 AS stepped, up <> down AND before AND after AS spans,
                up <> down AND if(up, backs = 1 AND backs_so_far = 0, forths_so_far = 1) AS earlier
            FROM (SELECT *, NOT falls AND backs <= 1 AS up, NOT rises AND forths <= 1 AS down FROM (
                SELECT _file, _row, "v$twice", "v$length",
                    bool_or("v$step" > 0 AND NOT "v$inside") OVER whole AS rises, bool_or("v$step" < 0 AND NOT "v$inside") OVER whole AS falls,
                    count(*) FILTER ("v$inside" AND "v$step" <%3$s 0) OVER whole AS backs, count(*) FILTER ("v$inside" AND "v$step" <%3$s 0) OVER so_far AS backs_so_far,
                    count(*) FILTER ("v$inside" AND "v$step" >%3$s 0) OVER whole AS forths, count(*) FILTER ("v$inside" AND "v$step" >%3$s 0) OVER so_far AS forths_so_far,
                    min("v$time") OVER whole < epoch_us("v$change") AS before, max("v$time") OVER whole >= epoch_us("v$change") + "v$length" * 1e6 AS after
                FROM (SELECT *, coalesce("v$time" - lag("v$time") OVER so_far, 0) AS "v$step", ("v$twice" AND lag("v$twice") OVER so_far) IS TRUE AS "v$inside"
                    FROM (%1$s) WINDOW so_far AS (PARTITION BY %2$s, "v$change" ORDER BY _row))
                WINDOW whole AS (PARTITION BY %2$s, "v$change"), so_far AS (PARTITION BY %2$s, "v$change" ORDER BY _row)))
            WHERE "v$twice\"""".formatted(near, Sql.names(run), isUnique ? "=" : "");
    }

    /** Looks for two rows of one key in the repeated hour that may be two notations, or whose times contradict the order in which they came. */
    private void refuseADoubt(String fresh, Schema schema, String column, List<ZoneOffsetTransition> changes) {
        Source source = delivery.source();
        List<String> key = source.rules().key();
        String time = Sql.name(column);
        Schema needed = schema.filter(name -> key.contains(name)
                || name.equals(column)
                || name.equals(SystemColumns.FILE.name())
                || name.equals(SystemColumns.ROW.name()));
        String twice = changes.stream()
                .map(change -> "%s >= %s AND %1$s < %s"
                        .formatted(
                                time,
                                Sql.literal(change.getInstant()),
                                Sql.literal(change.getInstant().minus(change.getDuration()))))
                .collect(joining(" OR ", "(", ")"));
        List<String> parts = new ArrayList<>(List.of("SELECT %s, true AS \"v$new\", \"v$shown\" FROM %s WHERE %s"
                .formatted(Sql.names(needed.names()), fresh, twice)));
        (source.deliversEverything() ? delivery.kept() : delivery.stored().get())
                .ifPresent(stored -> parts.add(
                        "SELECT *, false, true FROM %s WHERE %s AND _file NOT IN (SELECT DISTINCT _file FROM %s)"
                                .formatted(stored.as(needed).from(), twice, fresh)));
        String doubts = key.contains(column)
                ? "SELECT any_value(_file) FILTER (\"v$new\"), %s FROM (%s) GROUP BY %s HAVING %s OR (count(DISTINCT _file) > 1 AND NOT bool_and(\"v$shown\"))"
                        .formatted(
                                Sql.showKey(key),
                                Sql.union(parts),
                                Sql.names(key),
                                source.eventTime().isPresent()
                                        ? "false"
                                        : "count(*) FILTER (\"v$new\") > count(DISTINCT _file) FILTER (\"v$new\")")
                : """
            SELECT _file, %s FROM (SELECT * FROM (%s) QUALIFY row_number() OVER (PARTITION BY %s, %s ORDER BY %s, _row) = 1) AS firsts
            WHERE NOT EXISTS (SELECT 1 FROM %s AS later WHERE %s AND later.%4$s > firsts.%4$s AND NOT %s)
            WINDOW came AS (PARTITION BY %3$s ORDER BY %5$s, _row) QUALIFY %4$s < lag(%4$s) OVER came AND NOT ("v$shown" AND lag("v$shown") OVER came)""".formatted(
                                Sql.showKey(key),
                                Sql.union(parts),
                                Sql.names(key),
                                time,
                                TextOrder.ofFiles(),
                                fresh,
                                Sql.same("later", "firsts", key),
                                twice);
        List<Row> found = session.query(doubts + " LIMIT 1");
        if (!found.isEmpty()) {
            Row row = found.get(0);
            throw new Failure(
                    ("%s: the key (%s) has rows whose %s lies in the hour that the clocks repeat, and their order does not show which is which."
                                    + " Set timezone to the zone that the times are really in, such as UTC or +01:00, or take them as they are written, and in the order of the clock's face, with columns: {%3$s: {type: timestamp_ntz}}.")
                            .formatted(row.text(0), row.text(1), column));
        }
    }
}
