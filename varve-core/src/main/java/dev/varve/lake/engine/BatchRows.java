package dev.varve.lake.engine;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import dev.varve.lake.parquet.ParquetOutput;
import dev.varve.lake.parquet.Scan;
import dev.varve.lake.storage.Scratch;
import dev.varve.shared.schema.Column;
import dev.varve.shared.schema.ColumnType;
import dev.varve.shared.schema.Scalar;
import dev.varve.shared.schema.Schema;
import dev.varve.shared.sql.Relation;
import dev.varve.shared.sql.Sql;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** The rows of several slices in one relation. Each row has the position of its slice in the batch. */
public final class BatchRows {
    public static final Column POSITION = new Column("v$position", Scalar.LONG);

    /** The column as an expression. */
    public static final String OWN = Sql.name(POSITION.name());

    private BatchRows() {}

    /** Reads each file once, however many of the scans have it. They must be of the same columns. */
    public static Relation scan(EngineSession session, List<Scan> scans) {
        if (session instanceof TaskSession) {
            return union(scans.stream().map(session::scan).toList());
        }
        Map<Scan.File, List<Integer>> readers = new LinkedHashMap<>();
        for (int i = 0; i < scans.size(); i++) {
            for (Scan.File file : scans.get(i).files()) {
                readers.computeIfAbsent(file, any -> new ArrayList<>()).add(i);
            }
        }
        Scan all = scans.get(0).withFiles(List.copyOf(readers.keySet()));
        Schema columns = all.schema().plus(List.of(POSITION));
        if (readers.isEmpty()) {
            return Relation.empty(columns);
        }
        boolean isShared = readers.values().stream().anyMatch(positions -> positions.size() > 1);
        String lookUp = "%s[%s + 1]"
                .formatted(
                        Sql.cast(
                                Sql.text((isShared
                                                ? readers.values()
                                                : readers.values().stream()
                                                        .map(one -> one.get(0))
                                                        .toList())
                                        .toString()),
                                new ColumnType.Array(isShared ? new ColumnType.Array(Scalar.LONG) : Scalar.LONG)),
                        Sql.name(EngineSession.FILE_NUMBER.name()));
        return session.scanNumbered(all)
                .with(POSITION, isShared ? "unnest(" + lookUp + ")" : lookUp)
                .only(columns::has);
    }

    /** Unites the rows of each slice, which must have the same columns. */
    public static Relation union(List<Relation> slices) {
        return new Relation(
                Sql.union(IntStream.range(0, slices.size())
                        .mapToObj(i -> slices.get(i)
                                .with(POSITION, Sql.cast(String.valueOf(i), Scalar.LONG))
                                .select())
                        .toList()),
                slices.get(0).schema().plus(List.of(POSITION)));
    }

    public static Relation written(EngineSession session, List<ParquetOutput> slices) {
        return scan(session, slices.stream().map(Scan::of).toList());
    }

    /** Returns an expression for the value that a row's slice has among these. */
    public static String valueOf(EngineSession session, List<String> values, ColumnType type) {
        return session instanceof TaskSession
                ? IntStream.range(0, values.size())
                        .mapToObj(i -> " WHEN %s THEN %s".formatted(i, Sql.literal(values.get(i), type)))
                        .collect(joining("", "CASE " + OWN, " END"))
                : "%s[%s + 1]".formatted(Sql.list(values, type), OWN);
    }

    /**
     * Writes each slice's rows to files of its own. A slice without rows has none.
     *
     * @param order the columns that sort each file, since DuckDB would otherwise shuffle its rows
     */
    public static List<ParquetOutput> write(
            EngineSession session, Relation rows, int slices, List<String> order, Scratch scratch) {
        Schema columns = rows.schema().filter(name -> !name.equals(POSITION.name()));
        Map<Long, ParquetOutput> written =
                session.writeParts(rows, columns, new FileSplit(OWN, order, Long.MAX_VALUE), scratch);
        return LongStream.range(0, slices)
                .mapToObj(position -> written.getOrDefault(position, new ParquetOutput(columns, List.of())))
                .toList();
    }

    /** Returns the rows of the slice at the position that an expression gives. */
    public static Relation of(Relation rows, String position) {
        return rows.where(OWN + " = " + position).only(name -> !name.equals(POSITION.name()));
    }

    /** Returns the positions that a query gives in its first column. */
    public static Set<Integer> positions(EngineSession session, String select) {
        return session.query(select).stream().map(row -> (int) row.number(0)).collect(toSet());
    }

    /** Returns the slices in which a key is null, or comes twice. */
    public static Set<Integer> withBrokenKey(EngineSession session, Relation rows, List<String> key) {
        return positions(
                session,
                "SELECT DISTINCT %s FROM %s GROUP BY %1$s, %s HAVING count(*) > 1 OR %s"
                        .formatted(OWN, rows.from(), Sql.names(key), Sql.anyNull(key)));
    }
}
