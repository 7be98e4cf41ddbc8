package dev.varve.pipeline.ingest;

import dev.varve.lake.engine.EmbeddedSession;
import dev.varve.lake.engine.EngineSession;
import dev.varve.lake.engine.Row;
import dev.varve.lake.parquet.ParquetOutput;
import dev.varve.lake.parquet.Scan;
import dev.varve.lake.storage.Scratch;
import dev.varve.pipeline.ingest.typing.BadRow;
import dev.varve.project.Source;
import dev.varve.shared.error.Failure;
import dev.varve.shared.schema.SystemColumns;
import dev.varve.shared.sql.Relation;
import dev.varve.shared.sql.Sql;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Rows whose key came before. They are read from their files again, to get the raw text and the line of each.
 *
 * @param repeats with {@code _file}, {@code _row} and {@code reason}
 */
record RepeatedRows(Source source, ParquetOutput repeats, EmbeddedSession session) {
    /** Up to this many rows are picked out one by one. */
    static final int FEW = 50;

    /**
     * Returns those of these files as rejects, or fails the delivery.
     *
     * @param inBulk the paths of the files that the engine has read, in which records can be skipped
     */
    ParquetOutput reject(List<DeliveryFile> files, Set<String> inBulk, Scratch scratch) {
        Relation repeated = session.scan(Scan.of(repeats));
        List<Row> few = repeats.rows() > FEW ? List.of() : session.query("SELECT _file, _row FROM " + repeated.from());
        try (StagedRows rejects = new StagedRows(scratch, SystemColumns.REJECTS)) {
            for (DeliveryFile file : files) {
                List<Long> numbers = few.stream()
                        .filter(row ->
                                inBulk.contains(file.path()) && row.text(0).equals(file.path()))
                        .map(row -> row.number(1))
                        .sorted()
                        .toList();
                reject(file, repeated, numbers, rejects);
            }
            return session.write(rejects.rows(), scratch);
        } catch (IOException e) {
            throw Failure.cannot("write the rejects of " + source.name(), e);
        }
    }

    /** @param numbers those of its rows, if the records between them can be skipped */
    private void reject(DeliveryFile file, Relation repeated, List<Long> numbers, StagedRows rejects) {
        try (EngineSession beside = session.sibling();
                EngineSession.Rows rows = beside.stream("SELECT _row, reason FROM %s WHERE _file = %s ORDER BY 1"
                        .formatted(repeated.from(), Sql.text(file.path())))) {
            Deque<Row> next = new ArrayDeque<>();
            Optional.ofNullable(rows.next()).ifPresent(next::add);
            DeliveryFile.Visitor visitor = row -> {
                if (!next.isEmpty() && next.element().number(0) == row.number()) {
                    ParquetConverter.reject(
                            source,
                            file,
                            row,
                            new BadRow(next.remove().text(1), "Correct the file, or to keep the first of each, "),
                            rejects);
                    Optional.ofNullable(rows.next()).ifPresent(next::add);
                }
                return !next.isEmpty();
            };
            if (numbers.isEmpty()) {
                file.visit(visitor);
            } else {
                file.visit(numbers, visitor);
            }
        }
    }
}
