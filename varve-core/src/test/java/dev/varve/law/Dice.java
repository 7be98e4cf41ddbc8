package dev.varve.law;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.SortedSet;
import java.util.SplittableRandom;
import java.util.TreeSet;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Draws histories and edits from a seed. */
final class Dice {
    private static final List<String> EXPRESSIONS =
            List.of("v", "v + 1", "(v * 2)::double", "nullif(v, 2)", "scaled(v)", "v + $shift");
    private static final List<String> HEADERS = List.of(
            "",
            "kind: snapshot",
            "kind: snapshot; grain: month",
            "kind: interval",
            "kind: append",
            "kind: scd2; key: id");

    /** What a history may use. */
    enum Freedom {
        /** Only what a run from scratch can arrive at, once keep, freezing and pins are lifted, and cleared files are back. */
        WITHIN_THE_LAW,
        /** Also files whose date is that of the run, and far more of what makes a slice irreplaceable. */
        WITH_ONLY_COPIES
    }

    private final Random random;
    private final boolean onlyCopies;
    private final Optional<String> eventfulZone;
    private final Season season;
    private final SortedSet<String> models = new TreeSet<>();
    private final SortedSet<String> sources = new TreeSet<>(Set.of("copies"));
    private final List<String> landed = new ArrayList<>();
    private final List<Step> steps = new ArrayList<>();

    /** One project in twenty has the whole graph. The others have a few models and their inputs, and so change those more often. An odd seed has a calendar of its own. */
    Dice(long seed, Freedom freedom) {
        this.random = new Random(new SplittableRandom(seed).nextLong());
        this.onlyCopies = freedom == Freedom.WITH_ONLY_COPIES;
        List<String> all = Graph.MODELS.keySet().stream()
                .filter(model -> onlyCopies || !Graph.OUTSIDE_THE_LAW.contains(model))
                .filter(model -> !Graph.BY_CALENDAR.contains(model))
                .toList();
        this.eventfulZone = seed % 2 == 0 ? Optional.empty() : Optional.of(any(Season.EVENTFUL.keySet()));
        this.season = eventfulZone
                .map(zone -> new Season(Season.EVENTFUL.get(zone), calendar()))
                .orElse(Season.USUAL);
        eventfulZone.ifPresent(zone -> include(any(Graph.BY_CALENDAR)));
        (oneIn(20) ? all : List.of(any(all), any(List.of(any(all), "heads", "history")))).forEach(this::include);
    }

    private void include(String table) {
        if (Graph.SOURCES.containsKey(table)) {
            sources.add(table);
        } else if (models.add(table)) {
            Graph.inputs(table, Graph.MODELS.get(table).query()).forEach(this::include);
        }
    }

    private boolean oneIn(int times) {
        return random.nextInt(times) == 0;
    }

    private <T> T any(Collection<T> choices) {
        return new ArrayList<>(choices).get(random.nextInt(choices.size()));
    }

    private String day() {
        return season.firstDay().plusDays(random.nextInt(Season.DAYS)).toString();
    }

    private String calendar() {
        return "{week_starts: %s, year_starts: %s}"
                .formatted(
                        any(List.of("monday", "wednesday", "saturday", "sunday")),
                        any(List.of("january", "february", "april", "november")));
    }

    History history() {
        for (String source : sources) {
            IntStream.range(0, source.equals("names") ? 1 : random.nextInt(onlyCopies ? 6 : 3))
                    .forEach(i -> deliver(source));
        }
        IntStream.range(0, onlyCopies ? 1 + random.nextInt(3) : random.nextInt(2))
                .forEach(i -> steps.add(protection()));
        for (int runs = 2 + random.nextInt(2); runs > 0; runs--) {
            steps.add(run());
            IntStream.rangeClosed(0, random.nextInt(5)).forEach(i -> step());
        }
        return new History(
                eventfulZone.orElse(random.nextBoolean() ? "UTC" : "America/Los_Angeles"),
                season,
                sources,
                models,
                List.copyOf(steps));
    }

    private void step() {
        int choice = random.nextInt(20);
        if (choice < 6 || landed.isEmpty()) {
            deliver(any(sources));
        } else if (choice < 10) {
            resend();
        } else if (choice < 13) {
            steps.add(choice < (onlyCopies ? 12 : 11) ? new Step.Remove(any(landed)) : new Step.Exclude(any(landed)));
        } else if (choice < 17) {
            steps.add(eventfulZone.isPresent() && oneIn(5) ? new Step.EditCalendar(calendar()) : edit());
        } else if (choice < 18) {
            steps.add(protection());
        } else {
            String model = any(models);
            String input = any(Graph.inputs(model, Graph.MODELS.get(model).query()));
            steps.add(new Step.Pin(model, day(), sources.contains(input) ? "bronze." + input : input, day()));
        }
    }

    /** Sometimes the file has no rows, and sometimes a column more. */
    private void deliver(String source) {
        String stem = source.equals("names")
                ? source
                : source + "_" + (Graph.UNDATED.contains(source) ? "part" + random.nextInt(4) : day());
        String extra = oneIn(5) ? ",extra" : "";
        Stream<String> rows = Stream.generate(() -> "%s,%s,%s,%s,%sT%02d:30:00Z,n%s%s"
                        .formatted(
                                "IUUD".charAt(random.nextInt(4)),
                                random.nextInt(4),
                                oneIn(6) ? "" : random.nextInt(5),
                                random.nextInt(4),
                                day(),
                                random.nextInt(24),
                                random.nextInt(3),
                                extra.isEmpty() ? "" : ",x" + random.nextInt(2)))
                .limit(oneIn(8) ? 0 : 1 + random.nextInt(3));
        String file = stem + (oneIn(4) ? "_b" : "") + ".csv";
        steps.add(new Step.Deliver(
                file,
                Stream.concat(Stream.of("op,id,seq,v,ts,name" + extra), rows).toList()));
        landed.add(file);
    }

    /** Sends a file again with as many rows: in another order, with a value changed, or with two values of a column swapped. */
    private void resend() {
        Step.Deliver earlier = any(steps.stream()
                .filter(Step.Deliver.class::isInstance)
                .map(Step.Deliver.class::cast)
                .toList());
        List<String[]> rows = new ArrayList<>(earlier.lines().stream()
                .skip(1)
                .map(line -> line.split(",", -1))
                .toList());
        if (oneIn(3)) {
            Collections.shuffle(rows, random);
        } else if (!rows.isEmpty()) {
            String[] one = any(rows);
            String[] other = any(rows);
            int column = random.nextInt(one.length);
            String value = one[column];
            one[column] =
                    one == other && (column == 3 || column == 5) ? String.valueOf(random.nextInt(4)) : other[column];
            other[column] = one == other ? one[column] : value;
        }
        steps.add(new Step.Deliver(
                earlier.file(),
                Stream.concat(Stream.of(earlier.lines().get(0)), rows.stream().map(row -> String.join(",", row)))
                        .toList()));
    }

    private Step run() {
        String selector = any(List.of("*", "*", "*", "*", "bronze.*", "+" + any(models), any(models) + "+"));
        return new Step.Run(
                selector,
                oneIn(5) ? day() : null,
                sources.contains("drops") || sources.contains("stock")
                        ? day()
                        : season.lastDay().toString(),
                oneIn(3));
    }

    private Step protection() {
        String span = any(List.of("1d", "2d", "3d"));
        return switch (random.nextInt(4)) {
            case 0 -> new Step.Edit(sources.contains("exports") ? "exports" : "copies", "keep", "{all: " + span + "}");
            case 1 ->
                new Step.Edit(any(models), "keep", any(List.of("{all: " + span + "}", "{all: 1d, month_ends: 1y}")));
            default -> new Step.Edit(any(models), "freeze_after", span);
        };
    }

    /** Of anything but {@code keep} and {@code exclude}. */
    Step.Edit edit() {
        String model = any(models);
        return switch (random.nextInt(13)) {
            case 0, 1 -> new Step.Edit(model, "expression", any(EXPRESSIONS));
            case 2, 3 ->
                new Step.Edit(
                        model, "header", oneIn(5) ? Graph.MODELS.get(model).header() : header());
            case 4 -> new Step.Edit(model, "start", oneIn(4) ? null : day());
            case 5 -> new Step.Edit(model, "also", oneIn(4) ? null : any(sources));
            case 6 -> new Step.Edit(model, "instead", oneIn(4) ? null : any(sources));
            case 7 -> new Step.Edit(model, any(List.of("sparse", "sparse", "read", "optional")), null);
            case 8 ->
                oneIn(2)
                        ? new Step.Edit(model, "sparse", "true")
                        : new Step.Edit(model, "freeze_after", oneIn(2) ? null : "9d");
            case 9 ->
                onlyCopies
                        ? new Step.Edit(
                                any(sources),
                                any(List.of("delivery", "delivery", "pick")),
                                any(List.of("static", "full", "last")))
                        : edit();
            case 10 -> new Step.Edit(model, any(List.of("factor", "shift")), String.valueOf(random.nextInt(3)));
            default -> pattern(any(sources));
        };
    }

    private String header() {
        return eventfulZone.isPresent() && oneIn(2)
                ? "kind: %s; grain: %s"
                        .formatted(any(List.of("snapshot", "interval")), any(List.of("week", "quarter", "year")))
                : any(HEADERS);
    }

    /** A typo, a narrower pattern, another folder with the same files, another source's files, or a lost date. */
    private Step.Edit pattern(String source) {
        String usual = World.usualPattern(source);
        List<String> patterns = new ArrayList<>(List.of(
                usual,
                usual + ".cvs",
                usual.replace("*", ".csv"),
                usual.replace("landing", "inbox"),
                usual.replace(source, "copies")));
        if (onlyCopies) {
            patterns.addAll(List.of(usual.replace("{date}", ""), usual.replace("*", "*_b.csv")));
        }
        return new Step.Edit(source, "files", any(patterns));
    }

    /** More of the same, after the history. */
    List<Step> sequel() {
        int begun = steps.size();
        IntStream.rangeClosed(0, random.nextInt(4)).forEach(i -> step());
        if (oneIn(3)) {
            steps.add(new Step.Edit(any(models), any(List.of("factor", "shift", "expression")), "2"));
        }
        if (oneIn(4)) {
            steps.add(new Step.Rename(oneIn(2) ? any(models) : any(sources)));
        }
        steps.add(new Step.Run("*", null, season.lastDay().toString(), oneIn(2)));
        return List.copyOf(steps.subList(begun, steps.size()));
    }

    /** A history in which nothing is frozen, pinned, expired or cleared away, so that every cause reaches every slice. */
    History openHistory() {
        History all = history();
        return all.with(all.steps().stream()
                .filter(step -> step instanceof Step.Deliver
                        || step instanceof Step.Run
                        || (step instanceof Step.Edit edit
                                && !Set.of("keep", "freeze_after", "files").contains(edit.setting())))
                .toList());
    }

    /** Deliveries and edits after the history, each of another file or model. Two times in three they come as one run would order them. */
    List<Step> causes() {
        int begun = steps.size();
        for (int i = 0; i < 5; i++) {
            switch (random.nextInt(landed.isEmpty() ? 1 : 8)) {
                case 0, 1, 2 -> deliver(any(sources));
                case 3, 4 -> resend();
                case 5 -> steps.add(new Step.Edit(any(models), any(List.of("factor", "shift")), "3"));
                default -> steps.add(new Step.Edit(any(models), "expression", any(EXPRESSIONS.subList(0, 4))));
            }
        }
        Set<String> subjects = new HashSet<>();
        Stream<Step> causes = steps.subList(begun, steps.size()).stream()
                .filter(step -> subjects.add(
                        step instanceof Step.Edit edit
                                ? edit.setting().equals("expression") ? edit.table() : edit.setting()
                                : ((Step.Deliver) step).file()));
        return (oneIn(3) ? causes : causes.sorted(Explanations.ORDER_OF_ONE_RUN)).toList();
    }

    /** A history that goes on after one close or two. */
    History closedHistory() {
        History before = history();
        for (int closes = 1 + random.nextInt(2); closes > 0; closes--) {
            steps.add(new Step.Close(
                    oneIn(4) ? day().substring(0, "2020-06".length()) : day(), oneIn(2) ? "*" : any(models)));
            sequel();
            sequel();
        }
        return before.with(List.copyOf(steps));
    }

    /** A history in which most models freeze after a day. */
    History frozenHistory() {
        models.stream()
                .filter(model -> !oneIn(4))
                .forEach(model -> steps.add(new Step.Edit(model, "freeze_after", "1d")));
        return history();
    }

    /** What happens after the history, while edits are tried in an environment. */
    List<Step> trial() {
        int begun = steps.size();
        for (int i = 0; i < 10; i++) {
            switch (random.nextInt(10)) {
                case 0, 1 -> {
                    steps.add(edit());
                    steps.add(new Step.Try(oneIn(3) ? day() : null));
                }
                case 2 -> deliver(any(sources));
                case 3 -> {
                    if (!landed.isEmpty()) {
                        resend();
                    }
                }
                case 4, 5 -> steps.add(new Step.Night(oneIn(2)));
                case 6 -> steps.add(new Step.Rename(oneIn(2) ? any(models) : any(sources)));
                case 7 -> steps.add(new Step.Promote());
                default -> steps.add(new Step.Try(oneIn(4) ? day() : null));
            }
        }
        return List.copyOf(steps.subList(begun, steps.size()));
    }
}
