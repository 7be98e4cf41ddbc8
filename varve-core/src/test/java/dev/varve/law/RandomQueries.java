package dev.varve.law;

import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Queries that give the columns {@code k} and {@code a}, put together from all that DuckDB must decorrelate in a batch. Each has one right result. */
public record RandomQueries(Random random) {
    private static final List<String> TABLES = List.of(
            "select k, a from bronze.events",
            "select e.k, a from bronze.events e",
            "select exports.k, a from BRONZE.\"exports\"",
            "select k, a from bronze.exports",
            "select k, a from bronze.lookup",
            "select k, a from recent",
            "select k, a from days",
            "select * from (values (1, 2), (null, 0)) v(k, a)",
            "select range as k, 1 as a from range(2)",
            "select day($slice) % 3 as k, 1 as a");

    private static final List<String> OF_ONE = List.of(
            "select k, a from @ where a > 0",
            "select k, a from @ where k is null or a = 2",
            "select k, a from @ where false",
            "select k, a from @ where day($start) % 2 = 0",
            "select coalesce(k, 7) as k, a + day($slice) as a from @",
            "select distinct k, a from @",
            "select k, count(*) as a from @ group by k",
            "select k, sum(a) as a from @ group by all having count(*) > 1",
            "select day($end) as k, count(*) as a from @",
            "select day($slice) as k, count(a) as a from @ group by all",
            "select 1 as k, count(*) as a from @ group by all",
            "select 1 as k, count(*) as a from @ group by 1",
            "select max(day($slice)) as k, count(*) as a from @",
            "select count(*) as k, sum(a) as a from @",
            "select max(k) as k, sum(a) as a from @",
            "select min(k) + 1 as k, max(a) as a from @ where a = 1",
            "select min(k) as k, max(a) as a from @ having {max(a) is null|max(a) > 0}",
            "select k, a from (select max(k) as k, min(a) as a from @ where k > 1)",
            "select k, a from @ limit 0",
            "select k, a from @ where {k is null|a is distinct from 1}",
            "select (k is null)::int as k, case when a > 0 then 1 else 2 end as a from @",
            "select k, (select 1) as a from @",
            "select k, min(a) as a from @ group by k",
            "select count(distinct k) as k, coalesce(max(a), -1) as a from @",
            "select count(*) + 1 as k, count(a) filter (k = 1) as a from @ having count(*) < 2",
            "select approx_count_distinct(k) as k, regr_count(k, a) as a from @",
            "select len(list(k order by k)) as k, count_if(a > 0) as a from @",
            "select entropy(k)::int as k, median(a)::int as a from @",
            "select k, count(*) as a from @ group by rollup (k)",
            "select 0 as k, count(*) as a from @ group by ()",
            "select k, rank() over (order by a) as a from @",
            "select k, count(*) over () as a from @",
            "select k, sum(a) over (partition by k order by a) as a from @",
            "select k, lag(a) over (order by k, a) as a from @",
            "select k, a from @ qualify row_number() over (partition by k order by a) = 1",
            "select k, sum(count(*)) over () as a from @ group by k",
            "select * from (select k, a from @ order by k, a limit 2)",
            "select * from (select k, a from @ order by k desc, a limit 1 offset 1)",
            "select * from (select k, a from @ order by k, a limit 50%)",
            "select * from (select distinct on (k) k, a from @ order by k, a desc)",
            "select k, unnest([a, 1]) as a from @",
            "select k, e as a from @, unnest([a, k]) as list(e)",
            "select k, r as a from @, range(coalesce(a % 3, 0)) as steps(r)",
            "select k, doubled(a) as a from @",
            "with events as (from @) select x.k, y.a from events x join events y on x.k = y.a",
            "with c as materialized (from @) select k, (select count(*) from c) as a from c");

    private static final List<String> OF_TWO = List.of(
            "select x.k, y.a from @ x {join|left join|right join|full join} # y on {x.k = y.k and y.a > 0|x.a < y.a|true}",
            "select x.k, y.a from @ x join # y on x.k is not distinct from y.k",
            "select k, coalesce(x.a, y.a) as a from @ x {join|left join|right join|full join} # y using (k)",
            "select x.k, y.a from @ x, # y",
            "select k, a from @ x natural join # y",
            "select k, a from @ x {semi|anti} join # y on {x.k = y.k|x.a > y.a}",
            "select x.k, count(y.k) as a from @ x left join # y on x.k = y.a group by 1",
            "from @ {union|union all|except|except all|intersect|intersect all|union all by name} from #",
            "select k, a from @ where k {in|not in|> all|<= any} (select a from #)",
            "select k, (a {in|not in} (select k from #))::int as a from @",
            "select k, a from @ x where {exists|not exists} (from # y {where y.k = x.k|where y.a > x.a|})",
            "select k, (select {count(*)|max(y.a)|coalesce(sum(y.a), 9)} from # y {where y.k = x.k|where y.a > x.a|}) as a from @ x",
            "select k, (select {count(*)|coalesce(max(y.a), 5)|max(y.a)} from # y) as a from @",
            "select k, (select y.a from # y where y.k = x.k order by 1 limit 1) as a from @ x",
            "select k, count(*) as a from @ group by k having count(*) >= (select count(*) from #)",
            "select x.k, z.a from @ x, lateral (select y.a from # y where y.k = x.k) z",
            "select x.k, z.a from @ x left join lateral (select y.a from # y where y.k = x.k) z on true",
            "with c as (from @), d as (from # where k in (select k from c)) from c union all from d");

    private static final List<String> FORMS = Stream.concat(OF_ONE.stream(), OF_TWO.stream())
            .flatMap(RandomQueries::variants)
            .toList();

    public String query(int depth) {
        if (depth == 0) {
            return any(TABLES);
        }
        return fill(any(FORMS), () -> query(random.nextInt(depth)));
    }

    /** Every form over every other. */
    public Stream<String> pairs() {
        return FORMS.stream()
                .flatMap(outer -> FORMS.stream()
                        .map(inner ->
                                fill(outer, () -> random.nextInt(4) == 0 ? query(0) : fill(inner, () -> query(0)))));
    }

    private static String fill(String form, Supplier<String> inputs) {
        return Pattern.compile("[@#]")
                .matcher(form)
                .replaceAll(input -> Matcher.quoteReplacement("(" + inputs.get() + ")"));
    }

    /** A form stands for one with each of the choices in its braces. */
    private static Stream<String> variants(String form) {
        Matcher choices = Pattern.compile("\\{(.*?)}").matcher(form);
        return !choices.find()
                ? Stream.of(form)
                : Stream.of(choices.group(1).split("\\|", -1))
                        .flatMap(choice ->
                                variants(form.substring(0, choices.start()) + choice + form.substring(choices.end())));
    }

    private String any(List<String> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    /** A few rows, and often none. */
    public String[] rows(String day) {
        return Stream.concat(
                        Stream.of("k,a,day"),
                        Stream.generate(() -> value() + "," + value() + "," + day)
                                .limit(Math.max(0, random.nextInt(6) - 1)))
                .toArray(String[]::new);
    }

    private String value() {
        return random.nextInt(5) == 0 ? "" : String.valueOf(random.nextInt(3));
    }
}
