package dev.varve.sqlport;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.groupingBy;

import dev.varve.shared.sql.Sql;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Draws queries of the table t from {@code grammar.txt}. */
final class RandomQueries {
    private static final Pattern PLACE = Pattern.compile("<(\\w+)>|‹(\\w+)›");
    private static final int DEEPEST = 5;

    /** For each name, its lines, each with its choices. */
    private static final Map<String, List<List<String>>> GRAMMAR = grammar();

    /** @param sql with a question mark for each parameter, which is sent without a type */
    record Query(String sql, List<String> parameters) {}

    private final Random random;
    private final List<String> parameters = new ArrayList<>();

    private RandomQueries(long seed) {
        this.random = new Random(new SplittableRandom(seed).nextLong());
    }

    static Query draw(long seed) {
        RandomQueries queries = new RandomQueries(seed);
        return new Query(queries.expand("query", queries.random.nextInt(3)).replace('¦', '|'), queries.parameters);
    }

    private static Map<String, List<List<String>>> grammar() {
        try (InputStream text = RandomQueries.class.getResourceAsStream("grammar.txt")) {
            return new String(text.readAllBytes(), UTF_8)
                    .lines()
                    .filter(line -> line.matches("\\w+: .*"))
                    .collect(groupingBy(
                            line -> line.replaceFirst(":.*", ""),
                            Collectors.mapping(
                                    line -> Stream.of(line.replaceFirst("\\w+:", "")
                                                    .split("\\|", -1))
                                            .map(String::strip)
                                            .toList(),
                                    Collectors.toList())));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private String expand(String name, int depth) {
        List<List<String>> lines = GRAMMAR.get(name);
        List<String> choices = (depth >= DEEPEST ? lines.subList(0, 1) : lines)
                .stream().flatMap(List::stream).toList();
        return PLACE.matcher(choices.get(random.nextInt(choices.size())))
                .replaceAll(place -> Matcher.quoteReplacement(
                        place.group(1) != null
                                ? expand(place.group(1), depth + 1)
                                : untyped(expand(place.group(2), depth))));
    }

    private String untyped(String value) {
        if (random.nextBoolean()) {
            return Sql.text(value);
        }
        parameters.add(value);
        return "?";
    }
}
