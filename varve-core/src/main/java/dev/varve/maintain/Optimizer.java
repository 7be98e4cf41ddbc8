package dev.varve.maintain;

import static java.util.stream.Collectors.groupingBy;

import dev.varve.engine.Split;
import dev.varve.table.Commit;
import dev.varve.table.DataFile;
import dev.varve.table.TableDefinition;
import dev.varve.table.TableSnapshot;
import dev.varve.value.Column;
import dev.varve.value.Mistake;
import dev.varve.value.ParquetFile;
import dev.varve.value.Relation;
import dev.varve.value.Scalar;
import dev.varve.value.Sql;
import dev.varve.value.TableName;
import dev.varve.value.Words;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/** Packs a table's rows into fewer or better ordered files, partition by partition. No row changes, and no reader goes stale. */
public record Optimizer(Workbench bench, TableSnapshot table, long targetSize) {
    /** The tag of a file that is clustered for good, and by which columns. */
    private static final String CLUSTERED = "varve.clustered";

    /** The tag of a clustered file that is too small to stay alone once new rows come. */
    private static final String OPEN = "varve.open";

    private static final int MOST_COLUMNS = 8;

    /** @param method {@code packing}, {@code zorder} or {@code hilbert} */
    public record Result(TableName table, long version, String method, int removed, int added) {}

    static void checkColumns(TableDefinition definition, List<String> columns) {
        for (String column : columns) {
            if (definition
                            .fileSchema()
                            .type(column)
                            .filter(type -> !type.isNested())
                            .isEmpty()
                    || columns.size() > MOST_COLUMNS) {
                throw new Mistake(
                        "Cannot order rows by %s: it takes up to %s plain columns that do not partition the table.%s"
                                .formatted(
                                        column,
                                        MOST_COLUMNS,
                                        Words.suggest(
                                                column,
                                                definition
                                                        .fileSchema()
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
                                ? table.definition().clusterBy().stream()
                                        .filter(table.definition().fileSchema()::has)
                                        .toList()
                                : zorder);
        checkColumns(table.definition(), columns);
        String method = !zorder.isEmpty() ? "zorder" : columns.isEmpty() ? "packing" : "hilbert";
        Commit commit = new Commit(table, "OPTIMIZE")
                .parameter(method, columns.isEmpty() ? targetSize + " bytes" : String.join(",", columns));
        for (List<DataFile> partition :
                table.files().stream().collect(groupingBy(DataFile::partition)).values()) {
            if (columns.isEmpty()) {
                bins(partition)
                        .forEach(
                                bin -> commit.repack(bin, bench.write(rows(bin)).files(), Map.of()));
            } else {
                cluster(commit, partition, zorder.isEmpty() ? Curve.HILBERT : Curve.Z_ORDER, columns);
            }
        }
        return new Result(
                table.name(),
                commit.isEmpty() ? table.version() : bench.lake().commit(commit).version(),
                method,
                commit.removed().size(),
                commit.newRows().files().size());
    }

    private Relation rows(List<DataFile> files) {
        return bench.scan(table, files).as(table.definition().fileSchema());
    }

    /** Files in the order of their age, so that ranges which came apart stay apart. */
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

    private void cluster(Commit commit, List<DataFile> partition, Curve curve, List<String> columns) {
        String order = Words.of(curve) + " " + String.join(",", columns);
        Predicate<DataFile> done = file -> order.equals(file.tags().get(CLUSTERED));
        if (curve == Curve.HILBERT && partition.stream().allMatch(done)) {
            return;
        }
        List<DataFile> files = partition.stream()
                .filter(file -> curve == Curve.Z_ORDER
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
                bench.session().writeParts(placed, rows.schema(), Split.by(part), bench.scratch()).values().stream()
                        .flatMap(written -> written.files().stream())
                        .toList();
        commit.repack(files, packed, count == 1 ? Map.of(CLUSTERED, order, OPEN, "true") : Map.of(CLUSTERED, order));
    }
}
