package dev.varve.lake.engine.duckdb;

import static java.util.stream.Collectors.joining;

import dev.varve.lake.engine.EngineSession;
import dev.varve.lake.engine.Row;
import dev.varve.lake.parquet.ParquetFile;
import dev.varve.lake.storage.LocalLocation;
import dev.varve.shared.schema.Scalar;
import dev.varve.shared.schema.Schema;
import dev.varve.shared.sql.Sql;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Reads what {@code COPY … (RETURN_STATS)} says of a file. */
record CopyStatistics(EngineSession session, Schema schema) {
    ParquetFile read(Row written) {
        return read(written, Map.of());
    }

    /** @param constants the one text that a column has, for which DuckDB reports no bounds */
    ParquetFile read(Row written, Map<List<String>, String> constants) {
        Path path = Path.of(written.text(0));
        Map<?, ?> reported = written.values().get(4) instanceof Map<?, ?> map ? map : Map.of();
        Map<List<String>, ParquetFile.Statistics> statistics = new HashMap<>();
        List<List<String>> unbounded = new ArrayList<>();
        schema.leaves().forEach((column, type) -> {
            if (reported.get(expression(column)) instanceof Map<?, ?> facts
                    && facts.get("null_count") instanceof String nulls) {
                Optional<String> constant = Optional.ofNullable(constants.get(column))
                        .filter(text -> Long.parseLong(nulls) < written.number(1));
                boolean ordered = !"true".equals(facts.get("has_nan"));
                Optional<String> min = Optional.ofNullable((String) facts.get("min"))
                        .filter(value -> ordered)
                        .or(() -> constant);
                Optional<String> max = Optional.ofNullable((String) facts.get("max"))
                        .filter(value -> ordered)
                        .or(() -> constant);
                statistics.put(column, new ParquetFile.Statistics(Long.parseLong(nulls), min, max));
                // Long strings are cut, and get no bounds where the cut would split a character.
                if (type == Scalar.STRING
                        && Long.parseLong(nulls) < written.number(1)
                        && (min.isEmpty() || max.isEmpty())) {
                    unbounded.add(column);
                }
            }
        });
        for (List<String> column : unbounded) {
            Row bounds = session.query(
                            "SELECT min(v), max(v), count(*) - count(v) FROM (SELECT %s AS v FROM read_parquet(%s, hive_partitioning = false))"
                                    .formatted(expression(column), Sql.path(path)))
                    .get(0);
            statistics.put(
                    column,
                    new ParquetFile.Statistics(
                            bounds.number(2), Optional.of(bounds.text(0)), Optional.of(bounds.text(1))));
        }
        return new ParquetFile(new LocalLocation(path), schema, written.number(1), written.number(2), statistics);
    }

    private static String expression(List<String> path) {
        return path.stream().map(Sql::name).collect(joining("."));
    }
}
