package dev.varve.command.verify;

import static java.util.stream.Collectors.toSet;

import dev.varve.lake.engine.BatchRows;
import dev.varve.lake.parquet.Scan;
import dev.varve.lake.table.PartitionFiles;
import dev.varve.lake.table.TableSnapshot;
import dev.varve.lake.workspace.QueryContext;
import dev.varve.pipeline.commit.SliceResult;
import dev.varve.pipeline.commit.ValueComparison;
import dev.varve.shared.error.Failure;
import dev.varve.shared.schema.Schema;
import dev.varve.shared.sql.Relation;
import dev.varve.shared.time.Slice;
import dev.varve.shared.time.SliceLayout;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;

/** Finds the slices of a batch that are exactly as they are stored. Any other is compared alone, which allows for rounding and says what differs. */
record BatchComparison(QueryContext context, TableSnapshot table) {
    /** The results are used up. */
    Set<Slice> identical(Collection<SliceResult> computed) {
        List<SliceResult> results = computed.stream()
                .filter(result -> table.state().stored(result.slice()).isPresent())
                .toList();
        try {
            if (results.isEmpty() || table.layout() != SliceLayout.PARTITIONS) {
                return Set.of();
            }
            Schema fresh = results.get(0).schema();
            Schema columns = table.schema().plus(fresh.columns()).filter(RowComparison::counts);
            Function<Function<SliceResult, Scan>, Relation> side = scan -> BatchRows.scan(
                            context.session(), results.stream().map(scan).toList())
                    .as(columns.plus(List.of(BatchRows.POSITION)));
            Set<Integer> differing = new ValueComparison(
                            context.session(),
                            side.apply(result -> context.catalog().scan(table, table.files(result.slice()))),
                            side.apply(result -> Scan.of(
                                    fresh,
                                    result.rows().parts().stream()
                                            .map(PartitionFiles::written)
                                            .toList())))
                    .differingSlices(columns.names());
            return IntStream.range(0, results.size())
                    .filter(i -> !differing.contains(i))
                    .mapToObj(i -> results.get(i).slice())
                    .collect(toSet());
        } catch (Failure e) {
            return Set.of();
        } finally {
            computed.forEach(SliceResult::discard);
        }
    }
}
