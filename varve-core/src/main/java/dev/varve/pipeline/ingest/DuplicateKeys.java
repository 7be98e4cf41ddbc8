package dev.varve.pipeline.ingest;

import static java.util.stream.Collectors.joining;

import dev.varve.lake.engine.EngineSession;
import dev.varve.lake.parquet.ParquetOutput;
import dev.varve.lake.parquet.Scan;
import dev.varve.lake.storage.Scratch;
import dev.varve.shared.schema.Column;
import dev.varve.shared.schema.Scalar;
import dev.varve.shared.schema.Schema;
import dev.varve.shared.schema.SystemColumns;
import dev.varve.shared.sql.Relation;
import dev.varve.shared.sql.Sql;
import dev.varve.shared.sql.TextOrder;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Finds the rows of a full delivery whose key came before. The engine does the search, so that no set of keys is held in memory. */
record DuplicateKeys(List<String> key, EngineSession session, Scratch scratch) {
    private static final List<String> PLACE = List.of(SystemColumns.FILE.name(), SystemColumns.ROW.name());
    private static final Column IS_NEW = new Column("v$new", Scalar.BOOLEAN);

    /**
     * Returns them, if there are any, with {@code _file}, {@code _row} and {@code reason}.
     *
     * @param kept the rows of the delivery's other files, which came first
     */
    Optional<ParquetOutput> find(ParquetOutput written, Optional<Relation> kept) {
        if (kept.isEmpty() && session.isPlainlyUnique(written, key)) {
            return Optional.empty();
        }
        Schema place = written.schema().filter(name -> key.contains(name) || PLACE.contains(name));
        Relation fresh = session.scan(Scan.of(written)).as(place).with(IS_NEW, "true");
        Relation all = kept.map(earlier -> fresh.plus(earlier.as(place).with(IS_NEW, "false")))
                .orElse(fresh);
        Schema columns = place.filter(key::contains);
        ParquetOutput keys = session.shuffling()
                .write(
                        new Relation(
                                "SELECT %s FROM %s GROUP BY %1$s HAVING count(*) > 1"
                                        .formatted(Sql.names(columns.names()), all.from()),
                                columns),
                        scratch);
        if (keys.rows() == 0) {
            keys.discard();
            return Optional.empty();
        }
        ParquetOutput rivals = session.write(session.inParts(all).matching(session.scan(Scan.of(keys)), key), scratch);
        ParquetOutput repeats = session.write(
                session.prepare("""
                SELECT _file, _row, 'its key (' || %s || ') came before, in row ' || first(_row) OVER w || if(first(_file) OVER w = _file, '.', ' of ' || first(_file) OVER w || '.') AS reason
                FROM %s WINDOW w AS (PARTITION BY %s ORDER BY "v$new", %s, _row) QUALIFY "v$new" AND row_number() OVER w > 1""".formatted(
                        Sql.showKey(key), session.scan(Scan.of(rivals)).from(), Sql.names(key), TextOrder.ofFiles())),
                scratch);
        Stream.of(keys, rivals).forEach(ParquetOutput::discard);
        return Optional.of(repeats).filter(found -> found.rows() > 0);
    }

    /** Returns the rows without the repeats. Both outputs are used up. */
    ParquetOutput remove(ParquetOutput written, ParquetOutput repeats) {
        Relation rows = session.inParts(session.scan(Scan.of(written)));
        Relation repeated = session.scan(Scan.of(repeats));
        // A filter leaves the rows in their order, where a join would need a sort.
        Relation others = repeats.rows() > RepeatedRows.FEW
                ? rows.without(repeated, PLACE).orderedBy(PLACE)
                : rows.where(session.query("SELECT _file, _row FROM " + repeated.from()).stream()
                        .map(row -> "(_row = %s AND _file = %s)".formatted(row.number(1), Sql.text(row.text(0))))
                        .collect(joining(" OR ", "NOT (", ")")));
        ParquetOutput rest = session.write(others, scratch);
        Stream.of(written, repeats).forEach(ParquetOutput::discard);
        return rest;
    }
}
