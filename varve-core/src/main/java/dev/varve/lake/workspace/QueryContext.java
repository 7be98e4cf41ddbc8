package dev.varve.lake.workspace;

import static java.util.stream.Collectors.groupingBy;

import dev.varve.lake.catalog.Catalog;
import dev.varve.lake.cluster.SplitSession;
import dev.varve.lake.engine.EmbeddedSession;
import dev.varve.lake.engine.EngineSession;
import dev.varve.lake.engine.FileSplit;
import dev.varve.lake.parquet.ParquetOutput;
import dev.varve.lake.parquet.Scan;
import dev.varve.lake.python.Python;
import dev.varve.lake.storage.Scratch;
import dev.varve.lake.table.DataFile;
import dev.varve.lake.table.Partition;
import dev.varve.lake.table.PartitionFiles;
import dev.varve.lake.table.TableSnapshot;
import dev.varve.shared.error.Failure;
import dev.varve.shared.schema.Column;
import dev.varve.shared.schema.ColumnType;
import dev.varve.shared.schema.Scalar;
import dev.varve.shared.sql.Relation;
import dev.varve.shared.sql.Sql;
import dev.varve.shared.text.Words;
import java.time.Clock;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;

/** An engine session, with what it needs to read tables and write files. Only one thread may use it. */
public record QueryContext(Catalog catalog, EngineSession session, Scratch scratch, Clock clock, Python python) {
    /** Small enough that changing a few keys rewrites little, and large enough to scan well. */
    public static final long ROWS_PER_FILE = 1_000_000;

    private static final Column PARTITION = new Column("varve$partition", Scalar.LONG);

    /** Returns the session as DuckDB's, for work that never runs on another engine. */
    public EmbeddedSession embedded() {
        return (EmbeddedSession) session;
    }

    /** Returns this context for work that groups, joins or sorts all rows. See {@link EngineSession#shuffling}. */
    public QueryContext shuffling() {
        return new QueryContext(catalog, session.shuffling(), scratch, clock, python);
    }

    /** Writes rows that only filter, convert and unite scans, so that a cluster can share the work. */
    public ParquetOutput writeInParts(Relation rows) {
        return write(session.inParts(rows));
    }

    /** Groups files for a statement that rewrites them. Each stays on its own, unless a cluster cuts the work into parts itself. */
    public Collection<List<DataFile>> batches(Collection<DataFile> files) {
        return session instanceof SplitSession
                ? files.stream()
                        .collect(groupingBy(DataFile::partition, LinkedHashMap::new, Collectors.toList()))
                        .values()
                : files.stream().map(List::of).toList();
    }

    public Relation scan(TableSnapshot table, Collection<DataFile> files) {
        return session.scan(catalog.scan(table, files));
    }

    public Relation scan(ParquetOutput file) {
        return session.scan(Scan.of(file));
    }

    public ParquetOutput write(Relation rows) {
        return session.write(rows, scratch);
    }

    /** Returns whether any of the files has a value in the column. Where statistics do not tell, the files are read. */
    public boolean hasValues(TableSnapshot table, Collection<DataFile> files, String column) {
        List<DataFile> unknown = new ArrayList<>();
        boolean nested = table.schema().type(column).orElseThrow().isNested();
        for (DataFile file : files) {
            DataFile.Presence presence = file.presence(column);
            if (presence == DataFile.Presence.VALUES) {
                return true;
            }
            // Varve has always counted the nulls of every plain column that it wrote.
            if (presence == DataFile.Presence.UNKNOWN && (nested || !DataFile.isOurs(file.path()))) {
                unknown.add(file);
            }
        }
        return !unknown.isEmpty()
                && !session.query("SELECT 1 FROM %s WHERE %s IS NOT NULL LIMIT 1"
                                .formatted(session.inParts(scan(table, unknown)).from(), Sql.name(column)))
                        .isEmpty();
    }

    /** Returns those of the files that have a row which passes. The filter gets the rows with {@link EngineSession#FILE_NUMBER}, and must keep that. */
    public List<DataFile> filesWith(TableSnapshot table, List<DataFile> files, UnaryOperator<Relation> filter) {
        if (files.isEmpty()) {
            return files;
        }
        Relation found = filter.apply(session.scanNumbered(catalog.scan(table, files)));
        return session
                .query("SELECT DISTINCT %s FROM %s ORDER BY 1"
                        .formatted(Sql.name(EngineSession.FILE_NUMBER.name()), found.from()))
                .stream()
                .map(row -> files.get((int) row.number(0)))
                .toList();
    }

    /**
     * Splits a file's rows by partition, and each partition into files of modest size. The file stays until its scratch folder goes.
     *
     * @param order the columns whose ranges should not overlap between the files of a partition
     */
    public List<PartitionFiles> split(ParquetOutput file, List<String> partitionColumns, List<String> order) {
        if (partitionColumns.isEmpty() && file.rows() <= ROWS_PER_FILE) {
            return List.of(new PartitionFiles(file, Partition.NONE));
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
        List<PartitionFiles> parts = new ArrayList<>();
        session.writeParts(
                        numbered,
                        rows.schema().filter(name -> !partitionColumns.contains(name)),
                        new FileSplit(Sql.name(PARTITION.name()), order, ROWS_PER_FILE),
                        scratch)
                .forEach(
                        (number, written) -> parts.add(new PartitionFiles(written, partitions.get(number.intValue()))));
        return parts;
    }

    /** As {@link #split}, but the file is used up. */
    public List<PartitionFiles> arrange(ParquetOutput file, List<String> partitionColumns, List<String> order) {
        List<PartitionFiles> parts = split(file, partitionColumns, order);
        if (parts.stream().noneMatch(part -> part.written().equals(file))) {
            file.discard();
        }
        return parts;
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
                            + Words.suggestOrList(column, rows.schema().names())));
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
