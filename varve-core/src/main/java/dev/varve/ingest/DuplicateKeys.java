package dev.varve.ingest;

import static java.util.stream.Collectors.joining;

import dev.varve.engine.EmbeddedSession;
import dev.varve.engine.EngineSession;
import dev.varve.engine.Row;
import dev.varve.ingest.typing.BadRow;
import dev.varve.parquet.ParquetOutput;
import dev.varve.parquet.Scan;
import dev.varve.project.Source;
import dev.varve.schema.Schema;
import dev.varve.schema.SystemColumns;
import dev.varve.sql.Relation;
import dev.varve.sql.Sql;
import dev.varve.storage.Scratch;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Finds the rows of a full delivery whose key came before. The engine does the search, so that no set of keys is held in memory.
 *
 * @param inBulk the paths of the files that the engine has read
 */
record DuplicateKeys(Source source, Set<String> inBulk, EmbeddedSession session, Scratch scratch) {
    private static final List<String> PLACE = List.of(SystemColumns.FILE.name(), SystemColumns.ROW.name());
    private static final int FEW = 50;

    /** Returns the rows without the duplicates, which go to the rejects or fail the delivery. */
    ParquetOutput remove(ParquetOutput written, Optional<Relation> kept, List<DeliveryFile> files, StagedRows rejects) {
        List<String> key = source.rules().key();
        if (kept.isEmpty() && session.isPlainlyUnique(written, key)) {
            return written;
        }
        Relation rows = session.scan(Scan.of(written));
        Schema place = written.schema()
                .filter(name -> key.contains(name)
                        || name.equals(SystemColumns.FILE.name())
                        || name.equals(SystemColumns.ROW.name()));
        List<String> parts = new ArrayList<>(
                List.of("SELECT *, true AS \"v$new\" FROM " + rows.as(place).from()));
        kept.ifPresent(
                earlier -> parts.add("SELECT *, false FROM " + earlier.as(place).from()));
        String all = Sql.group(Sql.union(parts));
        ParquetOutput keys = session.write(
                new Relation(
                        "SELECT %s FROM %s GROUP BY %1$s HAVING count(*) > 1"
                                .formatted(Sql.names(place.filter(key::contains).names()), all),
                        place.filter(key::contains)),
                scratch);
        if (keys.rows() == 0) {
            keys.discard();
            return written;
        }
        String rivals = new Relation(all, place)
                .matching(session.scan(Scan.of(keys)), key)
                .from();
        String shown = Sql.showKey(key);
        ParquetOutput repeats = session.write(session.prepare("""
                SELECT _file, _row, 'its key (' || %s || ') came before, in row ' || first(_row) OVER w || if(first(_file) OVER w = _file, '.', ' of ' || first(_file) OVER w || '.') AS reason
                FROM %s WINDOW w AS (PARTITION BY %s ORDER BY "v$new", _file, _row) QUALIFY "v$new" AND row_number() OVER w > 1""".formatted(shown, rivals, Sql.names(key))), scratch);
        Relation repeated = session.scan(Scan.of(repeats));

        List<Row> few = repeats.rows() > FEW ? List.of() : session.query("SELECT _file, _row FROM " + repeated.from());
        for (DeliveryFile file : files) {
            List<Long> numbers = few.stream()
                    .filter(row -> inBulk.contains(file.path()) && row.text(0).equals(file.path()))
                    .map(row -> row.number(1))
                    .sorted()
                    .toList();
            reject(file, repeated, numbers, rejects);
        }
        // A filter leaves the rows in their order, where a join would need a sort.
        Relation others = few.isEmpty()
                ? rows.without(repeated, PLACE).orderedBy(PLACE)
                : rows.where(few.stream()
                        .map(row -> "(_row = %s AND _file = %s)".formatted(row.number(1), Sql.text(row.text(0))))
                        .collect(joining(" OR ", "NOT (", ")")));
        ParquetOutput rest = session.write(others, scratch);
        Stream.of(written, keys, repeats).forEach(ParquetOutput::discard);
        return rest;
    }

    /**
     * Reads the duplicates from the file again, to get the raw text and the line of each.
     *
     * @param numbers theirs, if the records between them can be skipped
     */
    private void reject(DeliveryFile file, Relation repeated, List<Long> numbers, StagedRows rejects) {
        try (EngineSession beside = session.sibling();
                EngineSession.Rows repeats = beside.stream("SELECT _row, reason FROM %s WHERE _file = %s ORDER BY 1"
                        .formatted(repeated.from(), Sql.text(file.path())))) {
            Deque<Row> next = new ArrayDeque<>();
            Optional.ofNullable(repeats.next()).ifPresent(next::add);
            DeliveryFile.Visitor visitor = row -> {
                if (!next.isEmpty() && next.element().number(0) == row.number()) {
                    ParquetConverter.reject(
                            source,
                            file,
                            row,
                            new BadRow(next.remove().text(1), "Correct the file, or to keep the first of each, "),
                            rejects);
                    Optional.ofNullable(repeats.next()).ifPresent(next::add);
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
