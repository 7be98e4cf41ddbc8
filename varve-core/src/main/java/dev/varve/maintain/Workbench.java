package dev.varve.maintain;

import dev.varve.engine.EmbeddedSession;
import dev.varve.engine.Session;
import dev.varve.engine.Split;
import dev.varve.storage.Scratch;
import dev.varve.table.DataFile;
import dev.varve.table.Lake;
import dev.varve.table.Partition;
import dev.varve.table.TableSnapshot;
import dev.varve.value.Column;
import dev.varve.value.ColumnType;
import dev.varve.value.Failure;
import dev.varve.value.Relation;
import dev.varve.value.Scalar;
import dev.varve.value.Scan;
import dev.varve.value.Sql;
import dev.varve.value.Words;
import dev.varve.value.WrittenRows;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.function.UnaryOperator;

/** What a change to a table is made with. For one thread. */
public record Workbench(Lake lake, Session session, Scratch scratch) {
    /** Small enough that changing a few keys rewrites little, and large enough to scan well. */
    public static final long ROWS_PER_FILE = 1_000_000;

    private static final Column PARTITION = new Column("varve$partition", Scalar.LONG);

    /** For intake and for statements, which never run on another engine. */
    public EmbeddedSession embedded() {
        return (EmbeddedSession) session;
    }

    public Relation scan(TableSnapshot table, Collection<DataFile> files) {
        return session.scan(lake.scan(table, files));
    }

    public Relation scan(WrittenRows file) {
        return session.scan(Scan.of(file));
    }

    public WrittenRows write(Relation rows) {
        return session.write(rows, scratch);
    }

    /** Whether any of the files has a value in the column. Where statistics do not tell, the files are read. */
    public boolean hasValues(TableSnapshot table, Collection<DataFile> files, String column) {
        List<DataFile> untold = new ArrayList<>();
        boolean nested = table.schema().type(column).orElseThrow().isNested();
        for (DataFile file : files) {
            DataFile.Presence presence = file.presence(column);
            if (presence == DataFile.Presence.VALUES) {
                return true;
            }
            // Varve has always counted the nulls of every plain column that it wrote.
            if (presence == DataFile.Presence.UNTOLD && (nested || !DataFile.isOurs(file.path()))) {
                untold.add(file);
            }
        }
        return !untold.isEmpty()
                && !session.query("SELECT 1 FROM %s WHERE %s IS NOT NULL LIMIT 1"
                                .formatted(scan(table, untold).from(), Sql.name(column)))
                        .isEmpty();
    }

    /** Those of the files that have a row which passes. The filter gets the rows with {@link Session#FILE_NUMBER}, and must keep that. */
    public List<DataFile> filesWith(TableSnapshot table, List<DataFile> files, UnaryOperator<Relation> filter) {
        if (files.isEmpty()) {
            return files;
        }
        Relation found = filter.apply(session.scanNumbered(lake.scan(table, files)));
        return session
                .query("SELECT DISTINCT %s FROM %s ORDER BY 1"
                        .formatted(Sql.name(Session.FILE_NUMBER.name()), found.from()))
                .stream()
                .map(row -> files.get((int) row.number(0)))
                .toList();
    }

    /**
     * Splits a file's rows by partition, and each partition into files of modest size. The file is used up.
     *
     * @param order the columns whose ranges should not overlap between the files of a partition
     */
    public List<Portion> arrange(WrittenRows file, List<String> partitionColumns, List<String> order) {
        if (partitionColumns.isEmpty() && file.rows() <= ROWS_PER_FILE) {
            return List.of(new Portion(file, Partition.NONE));
        }
        Relation rows = scan(file);
        List<Partition> partitions = partitions(rows, partitionColumns);
        Relation numbered = partitionColumns.isEmpty()
                ? rows.with(PARTITION, "0")
                : new Relation(
                        """
 SELECT r.*, %s FROM %s AS r
 JOIN (SELECT *, row_number() OVER (ORDER BY %s) - 1 AS %1$s FROM (SELECT DISTINCT %3$s FROM %2$s)) AS p ON %s""".formatted(
                                        Sql.name(PARTITION.name()),
                                        rows.from(),
                                        Sql.names(partitionColumns),
                                        Sql.same("r", "p", partitionColumns)),
                        rows.schema().plus(List.of(PARTITION)));
        List<Portion> portions = new ArrayList<>();
        session.writeParts(
                        numbered,
                        rows.schema().filter(name -> !partitionColumns.contains(name)),
                        new Split(Sql.name(PARTITION.name()), order, ROWS_PER_FILE),
                        scratch)
                .forEach((number, written) -> portions.add(new Portion(written, partitions.get(number.intValue()))));
        file.discard();
        return portions;
    }

    /** The partitions that the rows fall into, in order. */
    public List<Partition> partitions(Relation rows, List<String> columns) {
        if (columns.isEmpty()) {
            return List.of(Partition.NONE);
        }
        for (String column : columns) {
            ColumnType type = rows.schema()
                    .type(column)
                    .orElseThrow(() -> new Failure("There is no column " + column + " to partition by."
                            + Words.suggest(column, rows.schema().names())));
            if (type.isNested() || type == Scalar.BINARY) {
                throw new Failure(
                        "%s is a %s, and cannot partition a table. Choose another column.".formatted(column, type));
            }
        }
        if (rows.schema().columns().size() == columns.size()) {
            throw new Failure("A table needs a column besides those that partition it.");
        }
        return session
                .query("SELECT DISTINCT %s FROM %s ORDER BY %1$s".formatted(Sql.names(columns), rows.from()))
                .stream()
                .map(row -> Partition.of(columns, row.values()))
                .toList();
    }
}
