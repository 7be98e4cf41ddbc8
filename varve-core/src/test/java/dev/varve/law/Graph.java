package dev.varve.law;

import static java.util.Map.entry;

import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The sources and models from which a random project is drawn. Every file has the same columns, so any table can stand for another. */
final class Graph {
    /** The settings of each source. */
    static final Map<String, String> SOURCES = Map.ofEntries(
            entry("changes", "delivery: cdc; key: id; order_by: seq"),
            entry("deltas", "delivery: delta; key: id; delete_when: v = 0"),
            entry("exports", "key: id; on_bad_row: quarantine"),
            entry("copies", "key: id; on_bad_row: quarantine"),
            entry("rates", "key: id; on_bad_row: quarantine; valid_for: 2d"),
            entry("clicks", "delivery: events; event_time: ts"),
            entry("batches", "delivery: events; event_time: ts; key: id; same_name: corrected"),
            entry(
                    "orders",
                    "key: id; expect: [{references: {id: bronze.copies.id}, else: quarantine}, {check: v + $shift < 4, else: drop}]"),
            entry("names", "delivery: static"),
            entry("drops", "delivery: delta; key: id"),
            entry("visits", "delivery: events; event_time: ts"),
            entry("stock", "key: id; on_bad_row: quarantine"));

    /** The sources whose files have no date in their names. */
    static final Set<String> UNDATED = Set.of("names", "batches", "drops", "visits", "stock");

    /** The models of sources whose rows depend on when a run saw their files, which a run from scratch cannot know. */
    static final Set<String> OUTSIDE_THE_LAW = Set.of("dropped_in", "visited", "stocked");

    /** The models whose slices or reads follow the calendar. */
    static final List<String> BY_CALENDAR =
            List.of("weekly", "quarterly", "yearly", "week_ends", "to_date", "week_history", "running_weeks");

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
        model(
                "running",
                "kind: interval; read: {running: previous}; columns: {v: long}",
                "select (coalesce((select v from running), 0) + coalesce((select sum(%s) from bronze.clicks), 0))::bigint as v");
        model(
                "peak",
                "kind: snapshot; key: id; read: {peak: previous}; columns: {id: long, v: double}",
                "select id, max(v) as v from (select id, %s as v from bronze.exports union all select id, v from peak) group by id");
        model(
                "last_seen",
                "kind: snapshot; sparse: true; read: {last_seen: previous}; columns: {v: double}",
                "select coalesce(max(%s), (select v from last_seen)) as v, (select max(_slice) from last_seen) as after from bronze.changes where id = 1");
        model("peak_sum", "kind: snapshot", "select sum(%s) as v from peak");
        model(
                "near",
                "kind: interval; read: {bronze.clicks: {before: 3h, after: 30h}}",
                "select count(*) as n, sum(%s) as v from bronze.clicks");
        model(
                "near_days",
                "kind: interval; read: {daily: {before: 1h, after: 1h}}",
                "select count(*) as n, sum(%s) as v from daily");
        model(
                "so_far",
                "kind: interval; read: {bronze.clicks: mtd}",
                "select count(*) as n, sum(%s) as v from bronze.clicks");
        model(
                "known",
                "kind: interval; expect: [{name: known, references: {id: bronze.deltas.id}, else: quarantine}]",
                "select id, %s as v from bronze.clicks");
        model(
                "vouched",
                "kind: merge; key: id; expect: [{check: 'v in (select v from bronze.exports)', else: drop}]",
                "select id, %s as v from bronze.deltas");
        model(
                "distinct_v",
                "kind: merge; key: id; expect: [{check: 'count(*) over (partition by v) = 1', else: drop}]",
                "select id, %s as v from bronze.deltas");
        model(
                "small",
                "kind: merge; key: id; expect: [{check: 'count(*) < 4'}]",
                "select id, %s as v from bronze.changes");
        model("ordered", "kind: snapshot", "select id, scaled(%s) + $shift as v, named(id) as name from bronze.orders");
        model("dropped_in", "kind: scd2; key: id", "select id, %s as v from bronze.drops");
        model("visited", "kind: interval", "select count(*) as n, sum(%s) as v from bronze.visits");
        model("stocked", "kind: snapshot", "select id, %s as v from bronze.stock");
        model("batched", "kind: interval", "select id, ts, %s as v from bronze.batches");
        model(
                "priced",
                "kind: snapshot",
                "select id, %s as v, (select max(v) from bronze.rates) as rate from bronze.exports");
        model(
                "restated",
                "kind: snapshot; read: {newest: latest}",
                "select id, %s as v, (select sum(v) from newest) as total from bronze.exports");
        model("listed", "kind: snapshot", "select string_agg(name, '') as names, first(%s) as v from bronze.exports");
        model(
                "shifted",
                "kind: interval; time_column: due; read: {bronze.clicks: {before: 1d}}",
                "select id, ts + interval 7 hour as due, %s as v from bronze.clicks");
        model("halves", "kind: merge; key: id", "select id // 2 as id, sum(%s) as v from bronze.changes group by 1");
        model(
                "by_name",
                "kind: merge; key: name",
                "select upper(name) as name, sum(%s) as v from bronze.deltas group by 1");
        model(
                "neighbours",
                "kind: merge; key: id",
                "select id, %s + coalesce(w, 0) as v from bronze.deltas left join (select id + 1 as id, v as w from bronze.deltas) using (id)");
        model("ranked", "kind: merge; key: id", "select id, sum(%s) over (order by id) as v from bronze.changes");
        model("top", "kind: merge; key: id", "select id, %s as v from bronze.deltas order by id desc limit 2");
        model("weekly", "kind: interval; grain: week", "select id, ts, %s as v from bronze.clicks");
        model("quarterly", "kind: interval; grain: quarter", "select sum(%s) as v from monthly");
        model("yearly", "kind: snapshot; grain: year", "select id, %s as v from bronze.exports");
        model("week_ends", "kind: snapshot; grain: week; key: id", "select id, %s as v from bronze.deltas");
        model("week_history", "kind: scd2; key: id", "select id, %s as v from week_ends");
        model(
                "to_date",
                "kind: interval; read: {bronze.clicks: wtd, daily: qtd}",
                "select sum(%s) as v, (select count(*) from daily) as n from bronze.clicks");
        model(
                "running_weeks",
                "kind: interval; grain: week; read: {weekly: 2w}",
                "select count(*) as n, sum(%s) as v from weekly");
        model("board", "kind: view", "select id, scaled(%s) + $shift as v from plain");
    }

    private Graph() {}

    private static void model(String name, String header, String query) {
        MODELS.put(name, new Model(header, query));
    }

    /** The other models and sources that a model's query or its checks read, by their short names. */
    static List<String> inputs(String model, String query) {
        String text = query + " " + MODELS.get(model).header() + (query.contains("named(") ? " from names" : "");
        return Pattern.compile("(?:from |references: \\{id: )(?:bronze\\.)?([a-z]+(?:_[a-z]+)*)")
                .matcher(text)
                .results()
                .map(input -> input.group(1))
                .filter(input -> !input.equals(model))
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
