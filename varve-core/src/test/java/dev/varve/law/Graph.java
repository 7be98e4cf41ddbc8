package dev.varve.law;

import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The sources and models from which a random project is drawn. Every file has the same columns, so any table can stand for another. */
final class Graph {
    /** The settings of each source. Only {@code drops} is undated, and so outside the law. */
    static final Map<String, String> SOURCES = Map.of(
            "changes", "delivery: cdc; key: id; order_by: seq",
            "deltas", "delivery: delta; key: id; delete_when: v = 0",
            "exports", "key: id; on_bad_row: quarantine",
            "copies", "key: id; on_bad_row: quarantine",
            "clicks", "delivery: events; event_time: ts",
            "names", "delivery: static",
            "drops", "delivery: delta; key: id");

    /** @param query in which %s stands for an expression over v that edits vary */
    record Model(String header, String query) {}

    static final SortedMap<String, Model> MODELS = new TreeMap<>();

    static {
        model(
                "days",
                "kind: snapshot; key: id",
                "select e.id, %s as v, n.name from bronze.exports e left join (select id, min(name) as name from bronze.names group by id) n using (id)");
        model("plain", "kind: snapshot", "select id, %s as v from bronze.exports");
        model("heads", "kind: snapshot", "select count(*) as n, sum(%s) as v from plain");
        model(
                "week",
                "kind: snapshot; read: {bronze.exports: 3d}",
                "select count(*) as n, sum(%s) as v from bronze.exports");
        model(
                "bad_rows",
                "kind: append",
                "select count(*) as n, max(%s) as v from (select length(reason) as v from bronze.exports__rejects)");
        model(
                "state",
                "kind: snapshot; sparse: true; optional: bronze.deltas",
                "select id, %s as v from (select id, v from bronze.changes union all select id, v from bronze.deltas)");
        model("star", "kind: snapshot", "select *, %s as w from bronze.deltas");
        model(
                "captured",
                "kind: snapshot",
                "select id, (select count(*) from bronze.deltas where extra is null) as n from (select id, 'x' as extra, %s as v from bronze.copies)");
        model("big", "kind: view", "select id, ts, %s as v from bronze.clicks where id > 0");
        model("daily", "kind: interval; expect: [{check: v < 3, else: quarantine}]", "select id, ts, %s as v from big");
        model("rolling", "kind: interval; read: {daily: 2d}", "select count(*) as n, sum(%s) as v from daily");
        model("monthly", "kind: interval; grain: month", "select sum(%s) as v from daily");
        model(
                "placed",
                "kind: interval; read: {bronze.changes: {by: ts}}",
                "select count(*) as n, sum(%s) as v from bronze.changes");
        model(
                "log",
                "kind: append; follows: bronze.clicks",
                "select id, %s as v, (select count(*) from bronze.exports) as n from bronze.clicks");
        model(
                "now",
                "kind: merge; key: id; follows: bronze.changes; partition_by: odd; expect: [{check: w < 3, else: quarantine}]",
                "select id, id %% 2 as odd, %s as w from bronze.changes");
        model("by_value", "kind: merge; key: v", "select v, count(*) as n, sum(%s) as w from bronze.deltas group by v");
        model("latest", "kind: merge; key: id; follows: bronze.deltas", "select *, %s as w from bronze.deltas");
        model(
                "last_click",
                "kind: merge; key: id; order_by: [ts, v]; delete_when: v = 1",
                "select id, ts, %s as v from bronze.clicks");
        model("totals", "kind: merge; key: id", "select id, sum(%s) as v from log group by id");
        model("newest", "kind: merge; key: id", "select id, %s as v from days");
        model("history", "kind: scd2; key: id", "select id, %s as v from days");
        model("sparse_history", "kind: scd2; key: id; sparse: true", "select id, %s as v from bronze.changes");
        model("summary", "kind: table", "select count(*) as n, sum(%s) as v from history");
        model(
                "names_only",
                "kind: snapshot",
                "with src as (select *, %s as w from days) select name, count(*) as n from \"src\" group by 1");
        model("pairs", "kind: snapshot", "select distinct id, %s as v from plain");
        model(
                "seen",
                "kind: table",
                "select count(*) as n, sum(%s) as v from (select id, v from bronze.deltas) where id in (select id from newest)");
        model("dropped_in", "kind: scd2; key: id", "select id, %s as v from bronze.drops");
    }

    private Graph() {}

    private static void model(String name, String header, String query) {
        MODELS.put(name, new Model(header, query));
    }

    /** The models and sources that a query reads, by their short names. */
    static List<String> inputs(String query) {
        return Pattern.compile("from (?:bronze\\.)?([a-z]+(?:_[a-z]+)*)")
                .matcher(query)
                .results()
                .map(input -> input.group(1))
                .toList();
    }

    /** Settings as a story writes them, with semicolons between. */
    static Map<String, String> settings(String text) {
        Map<String, String> settings = new TreeMap<>();
        Stream.of(text.split("; ", -1))
                .filter(entry -> !entry.isEmpty())
                .map(entry -> entry.split(": ", 2))
                .forEach(entry -> settings.put(entry[0], entry[1]));
        return settings;
    }
}
