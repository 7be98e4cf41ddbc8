package dev.varve.law;

import static java.util.stream.Collectors.joining;

import dev.varve.Story;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A few rows of values that are easily taken for each other, and the small corrections that a careless comparison would miss. */
public final class SmallValues {
    /** For each of {@link Readers#COLUMNS}, in JSON. A model makes the double from its text, since JSON has no NaN. */
    private static final List<List<String>> DOMAINS = List.of(
            List.of("0", "1", "2"),
            List.of("0", "1", "null"),
            List.of("\"\"", "null", "\"NULL\"", "\"x\""),
            List.of("\"0.0\"", "\"-0.0\"", "\"NaN\"", "null"),
            List.of("null", "{}", "{\"x\": 1}", "{\"y\": \"\"}", "{\"x\": 1, \"y\": \"null\"}"),
            List.of("null", "[]", "[null]", "[\"null\"]", "[\"a, b\"]", "[\"a\", \"b\"]"));

    private final Random random;
    private final List<List<String>> rows = new ArrayList<>();

    public SmallValues(Random random) {
        this.random = random;
        IntStream.range(0, 2 + random.nextInt(3))
                .forEach(row -> rows.add(new ArrayList<>(
                        IntStream.range(0, DOMAINS.size()).mapToObj(this::value).toList())));
    }

    /** Defines the source, and the table {@code t} that passes its rows on. */
    public static Story define(Story story, String kind) {
        return story.source(
                        "raw",
                        "columns: {k: long, a: long, s: string, d: string, n: 'struct<x:long,y:string>', l: 'array<string>'}")
                .model("t", "kind: " + kind, "select k, a, s, cast(d as double) as d, n, l from bronze.raw");
    }

    private String value(int column) {
        return DOMAINS.get(column).get(random.nextInt(DOMAINS.get(column).size()));
    }

    /** Keeps the number of rows, so that only a comparison can tell what has changed. */
    public SmallValues correct() {
        int column = random.nextInt(DOMAINS.size());
        int one = random.nextInt(rows.size());
        int other = (one + 1 + random.nextInt(rows.size() - 1)) % rows.size();
        switch (random.nextInt(8)) {
            case 0 -> Collections.shuffle(rows, random);
            case 1 -> rows.set(one, new ArrayList<>(rows.get(other)));
            case 2, 3, 4 ->
                rows.get(one)
                        .set(column, rows.get(other).set(column, rows.get(one).get(column)));
            default -> rows.get(one).set(column, value(column));
        }
        return this;
    }

    public String deliver(Story story) {
        String[] lines = rows.stream()
                .map(row -> IntStream.range(0, row.size())
                        .mapToObj(i -> "\"" + Readers.COLUMNS.get(i) + "\": " + row.get(i))
                        .collect(joining(", ", "{", "}")))
                .toArray(String[]::new);
        story.land("raw_" + Story.D23 + ".jsonl", lines);
        return Stream.of(lines).collect(joining("\n", "", "\n\n"));
    }
}
