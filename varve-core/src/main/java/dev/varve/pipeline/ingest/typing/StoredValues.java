package dev.varve.pipeline.ingest.typing;

import dev.varve.lake.engine.EngineSession;
import dev.varve.lake.engine.Row;
import dev.varve.shared.sql.Relation;
import dev.varve.shared.sql.Sql;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/** Measures the numbers that a table already holds. This is needed only when a column must widen. */
public interface StoredValues {
    /**
     * @param steps SQL expressions that lead from a row to the values, each over the result {@code v} of the one before
     * @return nothing if no decimal could hold them
     */
    Optional<Digits> digits(List<String> steps);

    static StoredValues in(EngineSession session, Supplier<Optional<Relation>> stored) {
        return steps -> stored.get()
                .filter(rows -> rows.schema().names().stream().map(Sql::name).anyMatch(steps.get(0)::equals))
                .map(rows -> {
                    String values = session.inParts(rows).select();
                    for (String step : steps) {
                        values = "SELECT %s AS v FROM %s".formatted(step, Sql.group(values));
                    }
                    List<Row> parts = session.query("""
                    SELECT max(length(ltrim(whole, '0')) + power), max(length(rtrim(part, '0')) - power), count(*) FILTER (whole = '')
                    FROM (SELECT whole, part, coalesce(TRY_CAST(e AS INTEGER), 0) AS power
                      FROM (SELECT unnest(regexp_extract(CAST(v AS VARCHAR), '^-?(\\d+)\\.?(\\d*)e?(.*)$', ['whole', 'part', 'e'])) FROM %s WHERE v IS NOT NULL))""".formatted(Sql.group(values)));
                    return parts.stream().anyMatch(most -> most.number(2) > 0)
                            ? Optional.<Digits>empty()
                            : parts.stream()
                                    .map(most -> new Digits(
                                            (int) Math.max(0, most.number(0)), (int) Math.max(0, most.number(1))))
                                    .reduce(Digits::max);
                })
                .orElse(Optional.of(Digits.NONE));
    }
}
