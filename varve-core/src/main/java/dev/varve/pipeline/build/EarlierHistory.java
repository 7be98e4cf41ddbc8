package dev.varve.pipeline.build;

import dev.varve.lake.engine.EngineSession;
import dev.varve.lake.engine.Row;
import dev.varve.pipeline.bind.QueryBinder;
import dev.varve.project.LocatedFailure;
import dev.varve.project.Model;
import dev.varve.project.model.Scd2Sql;
import dev.varve.shared.error.Failure;
import dev.varve.shared.schema.Column;
import dev.varve.shared.schema.ColumnType;
import dev.varve.shared.schema.Scalar;
import dev.varve.shared.schema.Schema;
import dev.varve.shared.schema.SystemColumns;
import dev.varve.shared.sql.Relation;
import dev.varve.shared.sql.Sql;
import dev.varve.shared.text.Words;
import dev.varve.shared.time.Grain;
import dev.varve.shared.time.Slice;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Reads the history that an scd2 takes over from another system. As in the scd2 itself, a slice has the last state of its day or hour. */
record EarlierHistory(QueryBinder binder, Model.History history) {
    /** @param schema the scd2's columns */
    Relation before(Slice first, Schema schema, Instant now) {
        EngineSession session = binder.session();
        Relation given = session.prepare(binder.bound(history.rows().sql()));
        Schema data = schema.data().filter(name -> !Scd2Sql.isValidity(name));
        Stream.concat(data.names().stream(), Stream.of(history.validFrom(), history.validTo()))
                .filter(name -> !given.schema().has(name))
                .findFirst()
                .ifPresent(name -> {
                    throw failure("has no column %s.%s To rename a column, or to add one of nulls, put a view between."
                            .formatted(
                                    name,
                                    Words.suggestOrList(name, given.schema().names())));
                });
        List<Column> validity = Scd2Sql.columns(first.grain());
        Relation all = given.with(
                        new Column("v$from", validity.get(0).type()), start(history.validFrom(), given, first))
                .with(new Column("v$to", validity.get(1).type()), start(history.validTo(), given, first))
                .only(name -> data.has(name) || name.startsWith("v$"))
                .renaming(Map.of(Scd2Sql.FROM, List.of("v$from"), Scd2Sql.TO, List.of("v$to")));
        String key = Sql.names(binder.model().rules().key());
        refuseAny(
                all,
                "_valid_from IS NULL OR _valid_to < _valid_from",
                "has a row that never begins, or ends before it does");
        Relation rows = Scd2Sql.before(first, all.where("_valid_to IS DISTINCT FROM _valid_from"));
        refuseAny(
                rows.with(
                        new Column("v$ended", validity.get(1).type()),
                        "lag(_valid_to) OVER (PARTITION BY %s ORDER BY _valid_from)".formatted(key)),
                "\"v$ended\" > _valid_from",
                "has two rows of one key for the same time");
        return rows.with(SystemColumns.INSERTED_AT, Sql.literal(now)).as(schema);
    }

    private String start(String column, Relation rows, Slice first) {
        ColumnType type = rows.schema().type(column).orElseThrow();
        if (!type.isTime() && binder.session().hasRows(rows.where(Sql.name(column) + " IS NOT NULL"))) {
            throw failure("has %s as a %s. Declare it as a date or a timestamp.".formatted(column, type));
        }
        String time = Sql.cast(Sql.name(column), Scalar.TIMESTAMP);
        return first.grain() == Grain.HOUR ? "date_trunc('hour', %s)".formatted(time) : time;
    }

    private void refuseAny(Relation rows, String condition, String problem) {
        List<String> key = binder.model().rules().key();
        for (Row row : binder.session()
                .query("SELECT %s FROM %s AS e LIMIT 1"
                        .formatted(Sql.names(key), rows.where(condition).from()))) {
            throw failure("%s, as for %s %s.".formatted(problem, key, row.values()));
        }
    }

    private Failure failure(String problem) {
        return new LocatedFailure(binder.model().placeOf("history"), "the earlier history " + problem);
    }
}
