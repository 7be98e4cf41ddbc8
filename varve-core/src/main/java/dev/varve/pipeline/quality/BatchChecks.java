package dev.varve.pipeline.quality;

import static java.util.stream.Collectors.toMap;

import dev.varve.lake.engine.BatchRows;
import dev.varve.lake.parquet.ParquetOutput;
import dev.varve.pipeline.bind.QueryBinder;
import dev.varve.project.Expectation;
import dev.varve.shared.error.Failure;
import dev.varve.shared.schema.Column;
import dev.varve.shared.sql.Relation;
import dev.varve.shared.time.Slice;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Finds in a few passes the slices of a batch that meet all of a table's expectations. Any other is left to {@link QualityChecks}, which says what is wrong. */
public record BatchChecks(QueryBinder binder) {
    /**
     * Returns the counts for each slice that passes, by its position.
     *
     * @param written one for each slice, all with the same columns
     */
    public Map<Integer, Map<Expectation, Long>> passing(List<Slice> slices, List<ParquetOutput> written) {
        List<Expectation.Check> checks = binder.model().rules().checks();
        CheckQueries queries = new CheckQueries(binder);
        if (!checks.stream().allMatch(check -> queries.judgesRowsAlone(check) && isOfItsOwnRows(check))) {
            return Map.of();
        }
        Map<Expectation, Long> counts = new LinkedHashMap<>();
        Set<Integer> doubtful = new HashSet<>();
        if (!checks.isEmpty()) {
            Column date = slices.get(0).grain().column().orElseThrow();
            Relation rows = BatchRows.written(binder.session(), written)
                    .with(
                            date,
                            BatchRows.valueOf(
                                    binder.session(),
                                    slices.stream()
                                            .map(slice -> slice.value().toString())
                                            .toList(),
                                    date.type()));
            try {
                Map<Boolean, List<Expectation.Check>> byAggregate =
                        checks.stream().collect(Collectors.partitioningBy(check -> queries.isAggregate(check, rows)));
                for (boolean areAggregates : List.of(false, true)) {
                    List<Expectation.Check> some = byAggregate.getOrDefault(areAggregates, List.of());
                    some.forEach(check -> counts.put(areAggregates ? new Expectation.Aggregate(check) : check, 0L));
                    if (!some.isEmpty()) {
                        doubtful.addAll(BatchRows.positions(
                                binder.session(), queries.failingSlices(some, areAggregates, rows)));
                    }
                }
            } catch (Failure e) {
                return Map.of();
            }
        }
        return IntStream.range(0, slices.size())
                .filter(i -> checks.isEmpty() || (written.get(i).rows() > 0 && !doubtful.contains(i)))
                .boxed()
                .collect(toMap(i -> i, i -> counts));
    }

    /** A star, or the table's name as a value, would take in the slice's position. */
    private boolean isOfItsOwnRows(Expectation.Check check) {
        return check.condition().references().isEmpty()
                && binder.withMacros(check.condition().sql())
                        .noneMatch(sql -> binder.namesItsSlice(sql)
                                || sql.hasAny(
                                        "select",
                                        "columns",
                                        "#",
                                        binder.model().name().table()));
    }
}
