package dev.varve.ingest;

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
import java.util.stream.Stream;

/** Finds the rows of a full delivery whose key came before. The engine does the search, so that no set of keys is held in memory. */
record DuplicateKeys(Source source, EmbeddedSession session, Scratch scratch) {
    /** Returns the rows without the duplicates, which go to the rejects or fail the delivery. */
    ParquetOutput remove(ParquetOutput written, Optional<Relation> kept, List<DeliveryFile> files, StagedRows rejects) {
        List<String> key = source.rules().key();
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
        if (session.query("SELECT 1 FROM %s GROUP BY %s HAVING count(*) > 1 LIMIT 1".formatted(all, Sql.names(key)))
                .isEmpty()) {
            return written;
        }
        String shown = Sql.showKey(key);
        ParquetOutput repeats = session.write(session.prepare("""
                SELECT _file, _row, 'its key (' || %s || ') came before, in row ' || first(_row) OVER w || if(first(_file) OVER w = _file, '.', ' of ' || first(_file) OVER w || '.') AS reason
                FROM %s WINDOW w AS (PARTITION BY %s ORDER BY "v$new", _file, _row) QUALIFY "v$new" AND row_number() OVER w > 1""".formatted(shown, all, Sql.names(key))), scratch);
        Relation repeated = session.scan(Scan.of(repeats));
        files.forEach(file -> reject(file, repeated, rejects));
        ParquetOutput rest = session.write(
                new Relation(
                        "SELECT * FROM %s ANTI JOIN %s USING (_file, _row) ORDER BY _file, _row"
                                .formatted(rows.from(), repeated.from()),
                        rows.schema()),
                scratch);
        Stream.of(written, repeats).forEach(ParquetOutput::discard);
        return rest;
    }

    /** Reads the file again, to get the raw text and the line of each duplicate. */
    private void reject(DeliveryFile file, Relation repeated, StagedRows rejects) {
        try (EngineSession beside = session.sibling();
                EngineSession.Rows repeats = beside.stream("SELECT _row, reason FROM %s WHERE _file = %s ORDER BY 1"
                        .formatted(repeated.from(), Sql.text(file.path())))) {
            Deque<Row> next = new ArrayDeque<>();
            Optional.ofNullable(repeats.next()).ifPresent(next::add);
            file.visit(row -> {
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
            });
        }
    }
}
