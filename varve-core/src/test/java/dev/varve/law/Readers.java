package dev.varve.law;

import java.util.List;

/** Queries that use the columns of a table {@code t} in every way that SQL allows, each with the columns on which it is found to depend. */
public final class Readers {
    /** The columns of {@code t}: two whole numbers, a text, a double, a struct and a list. */
    public static final List<String> COLUMNS = List.of("k", "a", "s", "d", "n", "l");

    private static final String ALL = "k a s d n l";

    public record Reader(String uses, String query) {
        public List<String> columns() {
            return uses.isEmpty() ? List.of() : List.of(uses.split(" ", -1));
        }
    }

    /** Either engine takes these. */
    public static final List<Reader> COMMON = List.of(
            new Reader("", "select count(*) as x from t"),
            new Reader("a", "select a from t"),
            new Reader("a s", "select T.A, s as Word from t"),
            new Reader("d", "select cast(d as string) as x from t"),
            new Reader("s", "select count(s) as x from t"),
            new Reader("n", "select n.x from t"),
            new Reader("n", "select u.n.y as y from t u"),
            new Reader(ALL, "select * from t"),
            new Reader("a", "with src as (select * from t) select a from src"),
            new Reader("a", "select y from (select k as x, a as y from t) q"),
            new Reader("a", "select y from (select k, a from t) q(x, y)"),
            new Reader(ALL, "select y from (select * from t) q(u, y, v, w, x, z)"),
            new Reader("a", "with t as (select a as k from t) select k from t"),
            new Reader("a", "with c(x, y) as (select k, a from t), unused as (select s from t) select y from c"),
            new Reader("k a", "select k from t where a > 0"),
            new Reader("k a", "select count(*) as x from (select distinct k, a from t) q"),
            new Reader("a", "select count(*) as x from (select a, max(k) as m from t group by 1) q"),
            new Reader("k a", "select count(*) as x from (select a, k from t group by all) q"),
            new Reader("a s", "select count(*) as x from (select a + 1 as b from t group by b having min(s) = '') q"),
            new Reader("k a", "select k from t order by a, k limit 1"),
            new Reader("k a", "select k from (select a, k from t order by 1, 2 limit 1) q"),
            new Reader("k a", "select k from (select a, k from t order by all limit 1) q"),
            new Reader("k a", "select x from (select k as x, a + 1 as b from t order by b, x limit 1) q"),
            new Reader("k a", "select y from (select a + 1 as b, b + k as y from t) q"),
            new Reader("k a", "select count(*) as x from t join (select k from t where a = 1) u using (k)"),
            new Reader(ALL, "select count(*) as x from t natural join (select 1 as a) u"),
            new Reader("k a", "select count(*) as x from t x join t y on x.k = y.a"),
            new Reader("k a", "select count(*) as x from t x where exists (select * from t y where y.k = x.a)"),
            new Reader("k a", "select count(*) as x from t where a in (select k from t)"),
            new Reader("a", "select (select max(z) from (select 1 as z) o where z = a) as x from t"),
            new Reader("k a", "select x from (select k as x, s from t union all select a, s from t) q"),
            new Reader("k a s", "select x from (select k as x, s from t union select a, s from t) q"),
            new Reader("k a", "select count(*) as x from (select k from t except all select a from t) q"),
            new Reader("k a", "select count(*) as x from (select k from t intersect select a from t) q"),
            new Reader("k a", "select sum(a) over (partition by k) as x from t"),
            new Reader("k a", "select count(*) filter (where a = 1) as x from t group by rollup (k)"),
            new Reader("a s", "select case when s is null then a end as x from t"));

    public static final List<Reader> DUCKDB = List.of(
            new Reader("k a d", "select * exclude (s, n, l) from t"),
            new Reader("k a", "select a from (select * replace (k + a as a) from t)"),
            new Reader(ALL, "select z from (select * rename (a as z) from t)"),
            new Reader(ALL, "select max(columns('^[ka]$')) from t"),
            new Reader(ALL, "select to_json(t)::varchar as x from t"),
            new Reader(ALL, "select u.to_json()::varchar as x from t u"),
            new Reader(ALL, "select count(distinct u) as x from t u"),
            new Reader(ALL, "select #2 as x from t"),
            new Reader(ALL, "select y from t u(x, y)"),
            new Reader(ALL, "select unnamed_subquery.a from (select * from t)"),
            new Reader("s", "select s.upper() as x from t"),
            new Reader("n", "select n.* from t"),
            new Reader("n", "select y from (select unnest(n) from t)"),
            new Reader("l", "select count(*) as x from (select k, unnest(l) as e from t)"),
            new Reader("l", "select count(*) as x from (select k, generate_subscripts(l, 1) as e from t)"),
            new Reader("l", "select count(*) as x from t, unnest(l)"),
            new Reader("a", "select x from t, (values (a)) v(x)"),
            new Reader("a", "select x from t, lateral (select a + 1 as x)"),
            new Reader("a l", "select [e || a for e in l] as x from t"),
            new Reader("k a", "select count(*) over w as x from t window w as (partition by k order by a)"),
            new Reader("k a", "select k from t qualify rank() over (order by a) = 1"),
            new Reader("k a", "select distinct on (a) k from t order by a, k"),
            new Reader("k a", "select list(k order by a, k) as x from t"),
            new Reader("k a", "select k_1 as x from (select k, a as k from t)"),
            new Reader("k a", "select * exclude (k) from (select k, a as k from t)"),
            new Reader("k a", "select \"sum(a)\" as x from (select sum(a) from t group by k)"),
            new Reader("k a", "select k from (select k, s from t union all by name select s, a as k from t)"),
            new Reader(ALL, "select a from (select * from t union all select * from t)"),
            new Reader(ALL, "pivot (select k, a from t) on a in (0, 1) using count(*)"),
            new Reader(ALL, "unpivot (select k, a from t) on k, a"),
            new Reader("k a", "select count(*) as x from t x asof join t y on x.k >= y.a"),
            new Reader(
                    "a",
                    "with recursive r as (select a as x from t union select x + 1 from r where x < 2) select x from r"));

    public static final List<Reader> SPARK = List.of(
            new Reader(ALL, "select to_json(struct(*)) as x from t"),
            new Reader(ALL, "select * except (s) from t"),
            new Reader(ALL, "select identifier('a') as x from t"),
            new Reader("n", "select n.* from t"),
            new Reader("a", "select a from (select cast(a as int) from t)"),
            new Reader("a l", "select transform(l, e -> concat(e, a)) as x from t"),
            new Reader("l", "select count(*) as x from (select k, explode(l) as e from t)"),
            new Reader(ALL, "select count(*) as x from t lateral view explode(l) v as e"),
            new Reader(ALL, "select count(*) over w as x from t window w as (partition by k order by a)"),
            new Reader(ALL, "from t |> select k, a |> where a = 1 |> select k"));

    private Readers() {}
}
