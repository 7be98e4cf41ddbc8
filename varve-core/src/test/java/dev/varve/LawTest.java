package dev.varve;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.value.Json;
import java.io.IOException;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;
import org.apache.commons.io.FileUtils;

/** The law: whatever the history, a run leaves the rows that one run from scratch would. Run more with {@code -Dlaw.rounds=N}. */
class LawTest {
    private static final int DAYS = 6;
    private static final Map<String, String> SOURCES = Map.of(
            "changes",
            "delivery: cdc, key: id, order_by: seq",
            "deltas",
            "delivery: delta, key: id, delete_when: v = 0",
            "exports",
            "key: id, on_bad_row: quarantine",
            "clicks",
            "delivery: events, event_time: ts",
            "names",
            "files: landing/names*, delivery: static");

    /** Settings and a query, in which %s stands for an expression over v that edits vary. */
    private static final Map<String, List<String>> MODELS = new TreeMap<>(Map.ofEntries(
            Map.entry(
                    "days",
                    List.of(
                            "kind: snapshot; key: id",
                            "select e.id, %s as v, n.name from bronze.exports e left join (select id, min(name) as name from bronze.names group by id) n using (id)")),
            Map.entry(
                    "state",
                    List.of(
                            "kind: snapshot; sparse: true; optional: bronze.deltas",
                            "select id, %s as v from (select id, v from bronze.changes union all select id, v from bronze.deltas)")),
            Map.entry("star", List.of("kind: snapshot", "select *, %s as w from bronze.deltas")),
            Map.entry("big", List.of("kind: view", "select id, ts, %s as v from bronze.clicks where id > 0")),
            Map.entry(
                    "daily",
                    List.of(
                            "kind: interval; expect: [{check: v < 3, else: quarantine}]",
                            "select id, ts, %s as v from big")),
            Map.entry(
                    "rolling",
                    List.of("kind: interval; read: {daily: 2d}", "select count(*) as n, sum(%s) as v from daily")),
            Map.entry("monthly", List.of("kind: interval; grain: month", "select sum(%s) as v from daily")),
            Map.entry(
                    "placed",
                    List.of(
                            "kind: interval; read: {bronze.changes: {by: ts}}",
                            "select count(*) as n, sum(%s) as v from bronze.changes")),
            Map.entry(
                    "log",
                    List.of(
                            "kind: append; follows: bronze.clicks",
                            "select id, %s as v, (select count(*) from bronze.exports) as n from bronze.clicks")),
            Map.entry(
                    "now",
                    List.of(
                            "kind: merge; key: id; partition_by: odd; expect: [{check: w < 3, else: quarantine}]",
                            "select id, id %% 2 as odd, %s as w from bronze.changes")),
            Map.entry(
                    "by_value",
                    List.of(
                            "kind: merge; key: v",
                            "select v, count(*) as n, sum(%s) as w from bronze.deltas group by v")),
            Map.entry("latest", List.of("kind: merge; key: id", "select *, %s as w from bronze.deltas")),
            Map.entry(
                    "last_click",
                    List.of(
                            "kind: merge; key: id; order_by: [ts, v]; delete_when: v = 1",
                            "select id, ts, %s as v from bronze.clicks")),
            Map.entry("totals", List.of("kind: merge; key: id", "select id, sum(%s) as v from log group by id")),
            Map.entry("current", List.of("kind: merge; key: id", "select id, %s as v from days")),
            Map.entry("history", List.of("kind: scd2; key: id", "select id, %s as v from days")),
            Map.entry(
                    "sparse_history",
                    List.of("kind: scd2; key: id; sparse: true", "select id, %s as v from bronze.changes")),
            Map.entry("summary", List.of("kind: table", "select count(*) as n, sum(%s) as v from history"))));

    private static final List<String> EDITS = List.of("v", "v + 1", "(v * 2)::double", "nullif(v, 2)");

    private static final class History {
        private final Story story;
        private final Random random;
        private final Set<String> withdrawn = new TreeSet<>();
        private final List<String> landed = new ArrayList<>();
        private final List<String> log = new ArrayList<>();

        private final SortedSet<String> models = new TreeSet<>();
        private final SortedSet<String> sources = new TreeSet<>();

        /** One history in ten has the whole graph. The others have a few models and their inputs, and so change those more often. */
        History(Story story, Random random) {
            this.story = story;
            this.random = random;
            (random.nextInt(10) == 0
                            ? MODELS.keySet().stream()
                            : Stream.generate(() -> any(MODELS.keySet())).limit(2))
                    .forEach(this::include);
            story.timezone(random.nextBoolean() ? "UTC" : "America/Los_Angeles");
            configure();
            models.forEach(model -> edit(model, "v"));
        }

        private void include(String model) {
            models.add(model);
            Pattern.compile("from (bronze\\.)?(\\w+)")
                    .matcher(MODELS.get(model).get(1))
                    .results()
                    .forEach(input -> {
                        if (input.group(1) == null) {
                            include(input.group(2));
                        } else {
                            sources.add(input.group(2));
                        }
                    });
        }

        private <T> T any(Collection<T> choices) {
            return new TreeSet<>(choices)
                    .stream()
                            .skip(random.nextInt(Set.copyOf(choices).size()))
                            .findFirst()
                            .orElseThrow();
        }

        private String day() {
            return LocalDate.of(2020, 6, 28).plusDays(random.nextInt(DAYS)).toString();
        }

        private void configure() {
            sources.forEach(name -> story.source(
                    name,
                    SOURCES.get(name) + ", columns: {id: long, v: long, "
                            + (name.equals("changes") ? "ts: timestamp, seq: long" : "") + "}, exclude: " + withdrawn));
        }

        private void edit(String model, String expression) {
            story.model(
                    model, MODELS.get(model).get(0), MODELS.get(model).get(1).formatted(expression));
        }

        /** A new, late, corrected or repeated file, sometimes with a column more. */
        void deliver(String source) {
            String file = (source.equals("names") ? "names" : source + "_" + day())
                    + (random.nextInt(4) == 0 ? "_b" : "") + ".csv";
            String extra = random.nextInt(5) == 0 ? ",extra" : "";
            Stream<String> rows = Stream.generate(() -> "%s,%d,%s,%d,%sT%02d:30:00Z,n%d%s"
                            .formatted(
                                    "IUUD".charAt(random.nextInt(4)),
                                    random.nextInt(4),
                                    random.nextInt(6) == 0 ? "" : random.nextInt(5),
                                    random.nextInt(4),
                                    day(),
                                    random.nextInt(24),
                                    random.nextInt(3),
                                    extra.isEmpty() ? "" : ",x" + random.nextInt(2)))
                    .limit(random.nextInt(8) == 0 ? 0 : 1 + random.nextInt(3));
            String[] lines = Stream.concat(Stream.of("op,id,seq,v,ts,name" + extra), rows)
                    .toArray(String[]::new);
            story.land(file, lines);
            landed.add(file);
            log.add(file + " " + List.of(lines));
        }

        void step() {
            int choice = random.nextInt(10);
            if (choice < 7 || landed.isEmpty()) {
                deliver(any(sources));
            } else if (choice < 9) {
                String file = any(landed);
                log.add((withdrawn.add(file) || !withdrawn.remove(file) ? "withdraw " : "readmit ") + file);
                configure();
            } else {
                String model = any(models);
                String expression = any(EDITS);
                log.add("edit " + model + " to " + expression);
                edit(model, expression);
            }
        }

        void run() {
            String selector = List.of("*", "*", "*", "bronze.*", "+" + any(models), any(models) + "+")
                    .get(random.nextInt(6));
            Optional<String> from = Optional.of(day()).filter(day -> random.nextInt(5) == 0);
            log.add("run " + selector + from.map(day -> " from " + day).orElse(""));
            story.varve().run(from.map(RunRequest.select(selector)::from).orElse(RunRequest.select(selector)));
        }
    }

    @Property(tries = 40, seed = "20200625", shrinking = ShrinkingMode.OFF)
    void anyHistoryEndsWithTheRowsOfARunFromScratch(@ForAll Random seeds) throws IOException {
        for (int round = Integer.getInteger("law.rounds", 1); round > 0; round--) {
            holds(seeds.nextLong());
        }
    }

    static void holds(long seed) throws IOException {
        Random random = new Random(seed);
        try (Story story = new Story();
                Story scratch = new Story()) {
            History history = new History(story, random);
            history.sources.stream()
                    .filter(source -> source.equals("names") || random.nextInt(6) > 0)
                    .forEach(history::deliver);
            for (int runs = 2 + random.nextInt(3); runs > 0; runs--) {
                history.run();
                IntStream.rangeClosed(0, random.nextInt(5)).forEach(i -> history.step());
            }
            String told = "history " + seed + " over " + history.models + ":\n" + String.join("\n", history.log);
            assertThat(story.varve().run(RunRequest.all()))
                    .as(told)
                    .satisfies(report -> assertThat(Stream.concat(report.failed().stream(), report.blocked().stream()))
                            .isEmpty());
            assertThat(story.run().isIdle()).as(told).isTrue();
            FileUtils.copyDirectory(
                    story.root().toFile(),
                    scratch.root().toFile(),
                    file -> !file.getName().equals("lake"));
            scratch.run();
            assertThat(contents(story)).as(told).isEqualTo(contents(scratch));
        }
    }

    /** Every row of every table, less its nulls, since a column that only withdrawn files had is remembered. */
    private static List<String> contents(Story story) {
        return story
                .rows(story.varve().status().tables().stream()
                        .filter(table -> table.rows() > 0)
                        .map(table ->
                                "select '%s ' || json_merge_patch('{}', to_json(t)) as j from (select columns(lambda c: c not in ('_inserted_at', '_sources')) from %s) t"
                                        .formatted(table.table(), table.table().replace("current", "\"current\"")))
                        .collect(joining(" union all ", "select 'rows' union all ", ""))
                        .replaceFirst(" union all $", ""))
                .stream()
                .map(LawTest::canonical)
                .sorted()
                .toList();
    }

    private static String canonical(String row) {
        int brace = row.indexOf('{');
        return brace < 0 ? row : row.substring(0, brace) + new TreeMap<>(Json.texts(Json.parse(row.substring(brace))));
    }
}
