package dev.varve.command.upkeep;

import static java.util.stream.Collectors.groupingBy;

import dev.varve.lake.engine.FileSplit;
import dev.varve.lake.parquet.ParquetFile;
import dev.varve.lake.table.Commit;
import dev.varve.lake.table.DataFile;
import dev.varve.lake.table.TableMetadata;
import dev.varve.lake.table.TableSnapshot;
import dev.varve.lake.workspace.QueryContext;
import dev.varve.lake.workspace.WriteSession;
import dev.varve.shared.error.UserError;
import dev.varve.shared.schema.Column;
import dev.varve.shared.schema.Scalar;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.sql.Relation;
import dev.varve.shared.sql.Sql;
import dev.varve.shared.text.Words;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/** Packs a table's rows into fewer or better ordered files, partition by partition. No row changes, and no reader goes stale. */
public record Optimizer(WriteSession writer, QueryContext context, TableSnapshot table, long targetSize) {
    /** The tag of a file that is clustered for good, and by which columns. */
    private static final String CLUSTERED = "varve.clustered";

    /** The tag of a clustered file that is too small to stay alone once new rows come. */
    private static final String OPEN = "varve.open";

    private static final int MOST_COLUMNS = 8;

    /** @param method {@code packing}, {@code zorder} or {@code hilbert} */
    public record Result(TableName table, long version, String method, int removed, int added) {}

    public static void checkColumns(TableMetadata metadata, List<String> columns) {
        for (String column : columns) {
            if (metadata.fileSchema()
                            .type(column)
                            .filter(type -> !type.isNested())
                            .isEmpty()
                    || columns.size() > MOST_COLUMNS) {
                throw new UserError(
                        "Cannot order rows by %s: it takes up to %s plain columns that do not partition the table.%s"
                                .formatted(
                                        column,
                                        MOST_COLUMNS,
                                        Words.suggest(
                                                column,
                                                metadata.fileSchema()
                                                        .filter(other -> !other.equalsIgnoreCase(column))
                                                        .names())));
            }
        }
    }

    /** @param zorder if there are none, the table's own clustering columns count, if it has any */
    public Result run(List<String> zorder) {
        table.checkWritable();
        List<String> columns = table.schema()
                .spell(
                        zorder.isEmpty()
                                ? table.metadata().clusterBy().stream()
                                        .filter(table.metadata().fileSchema()::has)
                                        .toList()
                                : zorder);
        checkColumns(table.metadata(), columns);
        String method = !zorder.isEmpty() ? "zorder" : columns.isEmpty() ? "packing" : "hilbert";
        Commit commit = writer.begin(table, "OPTIMIZE")
                .parameter(method, columns.isEmpty() ? targetSize + " bytes" : String.join(",", columns));
        for (List<DataFile> partition :
                table.files().stream().collect(groupingBy(DataFile::partition)).values()) {
            if (columns.isEmpty()) {
                bins(partition)
                        .forEach(bin ->
                                commit.repack(bin, context.write(rows(bin)).files(), Map.of()));
            } else {
                cluster(
                        commit,
                        partition,
                        zorder.isEmpty() ? SpaceFillingCurve.HILBERT : SpaceFillingCurve.Z_ORDER,
                        columns);
            }
        }
        return new Result(
                table.name(),
                writer.commitIfChanged(commit).version(),
                method,
                commit.removed().size(),
                commit.newRows().files().size());
    }

    private Relation rows(List<DataFile> files) {
        return context.scan(table, files).as(table.metadata().fileSchema());
    }

    /** Groups small files in the order of their age, so that ranges which arrived separately stay separate. */
    private List<List<DataFile>> bins(List<DataFile> partition) {
        List<List<DataFile>> bins = new ArrayList<>();
        long room = 0;
        for (DataFile file : partition.stream()
                .filter(each -> each.size() < targetSize)
                .sorted(Comparator.comparingLong(DataFile::modified))
                .toList()) {
            if (file.size() > room) {
                bins.add(new ArrayList<>());
                room = targetSize;
            }
            bins.get(bins.size() - 1).add(file);
            room -= file.size();
        }
        return bins.stream().filter(bin -> bin.size() > 1).toList();
    }

    private void cluster(Commit commit, List<DataFile> partition, SpaceFillingCurve curve, List<String> columns) {
        String order = Words.of(curve) + " " + String.join(",", columns);
        Predicate<DataFile> done = file -> order.equals(file.tags().get(CLUSTERED));
        if (curve == SpaceFillingCurve.HILBERT && partition.stream().allMatch(done)) {
            return;
        }
        List<DataFile> files = partition.stream()
                .filter(file -> curve == SpaceFillingCurve.Z_ORDER
                        || !done.test(file)
                        || file.tags().containsKey(OPEN))
                .toList();
        long count = Math.max(
                1, -Math.floorDiv(-files.stream().mapToLong(DataFile::size).sum(), targetSize));
        Relation rows = rows(files);
        Relation placed = rows.with(new Column("varve$place", Scalar.LONG), curve.place(columns));
        String part = "(row_number() OVER (ORDER BY \"varve$place\", %s) - 1) * %s // count(*) OVER ()"
                .formatted(Sql.names(columns), count);
        List<ParquetFile> packed =
                context
                        .session()
                        .writeParts(placed, rows.schema(), FileSplit.by(part), context.scratch())
                        .values()
                        .stream()
                        .flatMap(written -> written.files().stream())
                        .toList();
        commit.repack(files, packed, count == 1 ? Map.of(CLUSTERED, order, OPEN, "true") : Map.of(CLUSTERED, order));
    }
}
