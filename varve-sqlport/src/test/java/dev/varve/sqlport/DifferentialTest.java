package dev.varve.sqlport;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.Postgres;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Types;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.StringJoiner;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Random queries must get PostgreSQL's answer, or an error. {@code -Dport.queries=N} tries more, and {@code -Dport.first=N} others. */
@Tag("slow")
class DifferentialTest {
    private static final String COLUMNS =
            "id integer, b boolean, y smallint, s smallint, i integer, l bigint, f real, d double precision, n numeric(10,2), m numeric(14,4), v text, w text, bin bytea, day date, ts timestamptz, wall timestamp";
    private static final String ROWS = """
        (1, true, 1, 7, 7, 7, 1.1, 0.12345678, 4.00, 0.0001, 'a_b', 'a', 'a', '2020-06-24', '2020-06-24 10:00:10.7+02', '2020-06-24 10:00:10.7'),
        (2, false, 0, 0, 0, 0, 0, 0, 0, 0, '', ' ', '', '2020-06-25', '2020-06-24 22:00:00Z', '2020-06-25 00:00'),
        (3, null, null, null, null, null, null, null, null, null, null, null, null, null, null, null),
        (4, true, -3, -7, -7, -7, -2.5, -2.5, -10.55, -2.5000, '50%', 'Ann Smith', 'ab', '2020-02-29', '2020-10-25 00:30Z', '2020-10-25 02:30'),
        (5, false, 12, 300, 100000, 9007199254740993, 1234567, 1234567.89, 10.55, 1234.5678, 'Ann Smith', 'ann smith', 'b', '2021-01-03', '2020-10-25 01:30Z', '2020-03-29 02:30'),
        (6, true, 2, 1, 1, 3000000000, 0.5, 0.5, 0.05, 0.1250, ' é É ß ', 'É', 'a', '1999-12-31', '2020-03-29 00:59:59.999999Z', '1999-12-31 23:59:59.999999'),
        (7, null, 5, 2, 2, -1, 3.5, 1.005, 2.50, 4.0040, 'a\\b', 'it''s', null, '2020-01-31', '1969-07-20 20:17:40Z', '1969-12-31 12:00'),
        (8, false, -1, 12, 12, 12, 0.0001, 0.000012345, 999.99, -0.0005, 'B', 'b', 'B', '2020-12-31', '2020-12-31 23:30Z', '2020-01-31 12:30:30'),
        (9, true, 3, 3, 7, 100, 100, 100, 4.00, 100.0000, '日本 12', 'a.b', 'a', '2020-06-25', '2020-03-28 01:30Z', '2020-06-25 10:00')""";

    /** Digits past the fifteenth of a quotient or a mean may differ, and so may those of a sum of floats, whose order nobody fixes. */
    private static final Pattern INEXACT =
            Pattern.compile("/|avg|sqrt|ln\\(|log\\(|power|stddev|var(_|iance)|corr|regr|sum\\(d\\)|percentile_cont");

    @RegisterExtension
    final Port port = new Port();

    /** @param rows null after an error */
    private record Answer(String shape, List<List<String>> rows) {}

    private enum Outcome {
        SAME,
        BOTH_REFUSE,
        ONLY_THE_PORT_REFUSES,
        DIFFERENT
    }

    @Test
    void everyQueryGetsPostgresAnswerOrAnError() throws Exception {
        port.story
                .timezone("Europe/Berlin")
                .rows("create table t (%s)"
                        .formatted(COLUMNS.replace("y smallint", "y tinyint")
                                .replace("wall timestamp", "wall timestamp_ntz")
                                .replace("double precision", "double")
                                .replace("real", "float")
                                .replace("numeric", "decimal")
                                .replace("bytea", "binary")));
        port.story.rows("insert into t values " + ROWS);
        port.granting("t").turns.release();
        Postgres.execute("create database oracle template template0 lc_collate 'C' lc_ctype 'C.UTF-8'");
        try (Connection oracle = oracle()) {
            Port.rows(oracle, "create table t (%s); insert into t values %s".formatted(COLUMNS, ROWS));
        }
        long first = Long.getLong("port.first", 0);
        long count = Long.getLong("port.queries", 1_500);
        Map<Outcome, List<String>> outcomes = new ConcurrentHashMap<>();
        port.number();

        IntStream.range(0, 2)
                .parallel()
                .forEach(half ->
                        compare(LongStream.range(first, first + count).filter(seed -> seed % 2 == half), outcomes));

        port.turns.acquire();
        Files.write(
                Path.of("target/differential.txt"),
                Stream.of(Outcome.DIFFERENT, Outcome.ONLY_THE_PORT_REFUSES)
                        .flatMap(outcome -> outcomes.getOrDefault(outcome, List.of()).stream()
                                .map(line -> outcome + " " + line))
                        .toList());
        outcomes.forEach((outcome, queries) -> System.out.println(outcome + ": " + queries.size()));
        assertThat(outcomes.getOrDefault(Outcome.DIFFERENT, List.of()).stream().limit(5))
                .isEmpty();
        assertThat(outcomes.getOrDefault(Outcome.ONLY_THE_PORT_REFUSES, List.of())
                        .size())
                .isLessThan((int) count / 50);
        assertThat(outcomes.get(Outcome.SAME).size()).isGreaterThan((int) count * 4 / 5);
    }

    private static Connection oracle() throws SQLException {
        Connection oracle =
                DriverManager.getConnection(Postgres.url().replace("/postgres?", "/oracle?") + "&prepareThreshold=0");
        Port.rows(oracle, "set time zone 'Europe/Berlin'");
        return oracle;
    }

    private void compare(LongStream seeds, Map<Outcome, List<String>> outcomes) {
        try (Connection oracle = oracle();
                Connection varve = port.connect("prepareThreshold=0")) {
            seeds.forEach(seed -> {
                RandomQueries.Query query = RandomQueries.draw(seed);
                Answer wanted = ask(oracle, query);
                Answer given = ask(varve, query);
                Outcome outcome = given.rows == null
                        ? wanted.rows == null ? Outcome.BOTH_REFUSE : Outcome.ONLY_THE_PORT_REFUSES
                        : agree(wanted, given, INEXACT.matcher(query.sql()).find()) ? Outcome.SAME : Outcome.DIFFERENT;
                outcomes.computeIfAbsent(outcome, any -> Collections.synchronizedList(new ArrayList<>()))
                        .add(outcome == Outcome.SAME ? "" : seed + " " + query + "\n  " + difference(wanted, given));
            });
        } catch (SQLException e) {
            throw new AssertionError(e);
        }
    }

    private static String difference(Answer wanted, Answer given) {
        if (wanted.rows == null
                || given.rows == null
                || !wanted.shape.equals(given.shape)
                || wanted.rows.size() != given.rows.size()) {
            return (given.rows == null ? given.shape : "PostgreSQL: " + wanted + " Varve: " + given).replace('\n', ' ');
        }
        return IntStream.range(0, wanted.rows.size())
                .filter(i -> !wanted.rows.get(i).equals(given.rows.get(i)))
                .mapToObj(i -> wanted.rows.get(i) + " <> " + given.rows.get(i))
                .collect(joining("; "));
    }

    private static Answer ask(Connection connection, RandomQueries.Query query) {
        try (PreparedStatement statement = connection.prepareStatement(query.sql())) {
            for (int i = 0; i < query.parameters().size(); i++) {
                statement.setObject(i + 1, query.parameters().get(i), Types.OTHER);
            }
            ResultSet results = statement.executeQuery();
            StringJoiner shape = new StringJoiner(", ");
            List<Boolean> areNumbers = new ArrayList<>();
            for (int i = 1; i <= results.getMetaData().getColumnCount(); i++) {
                shape.add(results.getMetaData().getColumnLabel(i) + " "
                        + results.getMetaData().getColumnType(i));
                areNumbers.add(Set.of(Types.NUMERIC, Types.DOUBLE, Types.REAL)
                        .contains(results.getMetaData().getColumnType(i)));
            }
            List<List<String>> rows = new ArrayList<>();
            while (results.next()) {
                List<String> row = new ArrayList<>();
                for (int i = 0; i < areNumbers.size(); i++) {
                    row.add(
                            areNumbers.get(i)
                                    ? number(
                                            results.getMetaData().getColumnType(i + 1) == Types.REAL
                                                    ? Objects.toString(results.getObject(i + 1), null)
                                                    : results.getString(i + 1))
                                    : results.getString(i + 1));
                }
                rows.add(row);
            }
            return new Answer(shape.toString(), rows);
        } catch (SQLException e) {
            return new Answer(e.getMessage(), null);
        }
    }

    /** A number counts by its value, so zeros at its end do not, nor which of two spellings a real has. */
    private static String number(String text) {
        return text == null || !text.matches("-?\\d.*") ? text : "#" + new BigDecimal(text).stripTrailingZeros();
    }

    private static boolean agree(Answer wanted, Answer given, boolean isInexact) {
        if (wanted.rows == null || !wanted.shape.equals(given.shape) || wanted.rows.size() != given.rows.size()) {
            return false;
        }
        List<String> ours = given.rows.stream().flatMap(List::stream).toList();
        List<String> theirs = wanted.rows.stream().flatMap(List::stream).toList();
        return IntStream.range(0, ours.size())
                .allMatch(i -> Objects.equals(ours.get(i), theirs.get(i))
                        || (isInexact && areClose(ours.get(i), theirs.get(i))));
    }

    /** The error of a quotient's last digit may have been added up, or left over from a larger number. */
    private static boolean areClose(String one, String other) {
        return one != null
                && other != null
                && one.startsWith("#")
                && other.startsWith("#")
                && Math.abs(Double.parseDouble(one.substring(1)) - Double.parseDouble(other.substring(1)))
                        <= 1e-13 * Math.max(1, Math.abs(Double.parseDouble(one.substring(1))));
    }
}
