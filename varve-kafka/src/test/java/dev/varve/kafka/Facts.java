package dev.varve.kafka;

import static java.util.stream.Collectors.joining;

import dev.varve.shared.sql.Sql;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;

/** Draws values, and collects the conditions that say where a loaded row must have them. */
final class Facts {
    final Random random;
    final List<String> conditions = new ArrayList<>();

    Facts(Random random) {
        this.random = random;
    }

    @SafeVarargs
    final <T> T oneOf(T... values) {
        return values[random.nextInt(values.length)];
    }

    <T> T is(String path, String literal, T value) {
        conditions.add(path + " IS NOT DISTINCT FROM " + literal);
        return value;
    }

    <T> T number(String path, T value) {
        return is(
                path,
                value instanceof Double || value instanceof Float
                        ? "'" + value + "'::double"
                        : value instanceof BigDecimal exact ? exact.toPlainString() : value.toString(),
                value);
    }

    String text(String path) {
        String text = oneOf("", "007", "1.50", "2020-06-25", "true", "it's \"ü\"\n\\", " a ", "null");
        return is(path, Sql.text(text), text);
    }

    byte[] bytes(String path, int length) {
        byte[] bytes = new byte[length];
        random.nextBytes(bytes);
        return is(path, "unhex('" + HexFormat.of().formatHex(bytes) + "')", bytes);
    }

    long whole() {
        return oneOf(0L, -1L, Long.MAX_VALUE, Long.MIN_VALUE + 1, 9_007_199_254_740_993L, random.nextLong());
    }

    double fraction() {
        return oneOf(0.0, 0.1, -1e30, 1e-20, Double.NaN, Double.NEGATIVE_INFINITY, random.nextDouble());
    }

    Instant instant(String path, ChronoUnit unit) {
        Instant time = Instant.ofEpochSecond(random.nextInt(), random.nextInt(1_000_000_000))
                .truncatedTo(unit);
        return is(path, "'" + time + "'::timestamptz", time);
    }

    LocalDate date(String path) {
        LocalDate date = LocalDate.ofEpochDay(random.nextInt(60_000) - 30_000);
        return is(path, "'" + date + "'::date", date);
    }

    /** Returns a query for the conditions that a row fails. */
    String unmetBy(int row) {
        return conditions.stream()
                .map(condition -> "CASE WHEN NOT (%s) THEN %s END".formatted(condition, Sql.text(condition)))
                .collect(joining(", ", "select concat_ws('; ', '', ", ") from bronze.t where _row = " + row));
    }
}
