package dev.varve.lake.engine.duckdb;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.lake.engine.EmbeddedSession;
import dev.varve.lake.engine.EngineSession;
import dev.varve.lake.engine.QueryFailure;
import dev.varve.law.RandomQueries;
import dev.varve.shared.sql.Sql;
import dev.varve.shared.sql.SqlText;
import dev.varve.shared.text.EnvironmentVariables;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Holds DuckDB's decorrelation to single slices, without a lake, and so on many more queries. {@code -Dlateral.queries=N} tries others. */
class LateralQueryTest {
    private static final int SLICES = 4;
    private static final List<String> TABLES = List.of("bronze.events", "bronze.exports", "days");
    private static final String OTHERS =
            "\"bronze.lookup\" AS NOT MATERIALIZED (FROM stored WHERE part = 0), recent AS NOT MATERIALIZED (FROM \"bronze.events\" WHERE a < 2)";

    @AutoClose
    final DuckDbEngine engine = new DuckDbEngine(EngineLimits.ofTheLake(new EnvironmentVariables(Map.of()), false, 1));

    final RandomQueries random = new RandomQueries(new Random(Long.getLong("lateral.seed", 0)));

    private static String over(String slice, SqlText query) {
        String date = "(DATE '2024-01-01' + %s)".formatted(slice);
        return IntStream.range(0, TABLES.size())
                .mapToObj(i -> "%s AS NOT MATERIALIZED (SELECT k, a FROM stored WHERE part = %s AND input = %s)"
                        .formatted(Sql.name(TABLES.get(i)), slice, i))
                .collect(joining(
                        ", ",
                        "WITH ",
                        ", " + OTHERS + ", query AS NOT MATERIALIZED ("
                                + query.bind(Map.of("slice", date, "start", date, "end", date)) + ") FROM query"));
    }

    private static List<String> rows(EngineSession session, Stream<String> queries) {
        return queries.flatMap(query -> session.query(query).stream())
                .map(row -> row.values().toString())
                .sorted()
                .toList();
    }

    @Test
    void randomQueries() {
        assertSameAsSingleSlices(Stream.generate(() -> random.query(3))
                .limit(Long.getLong("lateral.queries", 150))
                .toList());
    }

    @Test
    @Tag("slow")
    void everyConstructOverEveryOther() {
        assertSameAsSingleSlices(random.pairs().toList());
    }

    private void assertSameAsSingleSlices(List<String> queries) {
        List<String> wrong = new ArrayList<>();
        int compared = 0;
        try (EmbeddedSession session = engine.open(ZoneId.of("UTC"))) {
            session.defineMacro("doubled(x) as x * 2");
            for (String text : queries) {
                SqlText query = new SqlText(text);
                Optional<SqlText> lateral = session.lateral(
                        query,
                        query.parameters().isEmpty() ? Set.of() : Set.of(EmbeddedSession.Nesting.NAMES_ITS_SLICE));
                if (lateral.isPresent()) {
                    if (compared % 10 == 0) {
                        store(session);
                    }
                    try {
                        List<String> together = rows(
                                session,
                                Stream.of("SELECT i, q.* FROM (SELECT range::int AS i FROM range(%s)), LATERAL (%s) q"
                                        .formatted(SLICES, over("i", lateral.get()))));
                        compared++;
                        if (!together.equals(rows(
                                session,
                                IntStream.range(0, SLICES)
                                        .mapToObj(slice -> "SELECT %s, * FROM (%s)"
                                                .formatted(slice, over("" + slice, lateral.get())))))) {
                            wrong.add(text);
                        }
                    } catch (QueryFailure e) {
                        // A batch that fails falls back to single slices.
                    }
                }
            }
        }
        assertThat(wrong).isEmpty();
        assertThat(compared).isGreaterThan(queries.size() / 5);
    }

    /** The first slice has rows in all tables, the second in none, and the others in some. */
    private void store(EmbeddedSession session) {
        session.query(
                "CREATE OR REPLACE TABLE stored AS SELECT part::int AS part, input, k::bigint AS k, a::bigint AS a FROM (VALUES "
                        + IntStream.range(0, SLICES * TABLES.size())
                                .filter(i -> i % SLICES != 1)
                                .boxed()
                                .flatMap(i -> Stream.concat(
                                        Stream.of(random.rows(i % SLICES + "," + i / SLICES))
                                                .skip(1),
                                        Stream.of("1,1,0," + i / SLICES).limit(i % SLICES == 0 ? 1 : 0)))
                                .map(row -> "(" + row.replaceAll("(?<=^|,)(?=,)", "null") + ")")
                                .collect(joining(", "))
                        + ") t(k, a, part, input); SELECT 1");
    }
}
