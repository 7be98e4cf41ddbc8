package dev.varve.pipeline.commit;

import static java.util.stream.Collectors.toSet;

import dev.varve.lake.engine.EngineSession;
import dev.varve.project.Source;
import dev.varve.project.TableDefinition;
import dev.varve.shared.schema.Column;
import dev.varve.shared.schema.Scalar;
import dev.varve.shared.schema.Schema;
import dev.varve.shared.schema.SystemColumns;
import dev.varve.shared.sql.Relation;
import dev.varve.shared.sql.Sql;
import dev.varve.shared.time.SliceLayout;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The rows by which two states of a table differ, as Delta's change feed spells them. */
public final class RowDiff {
    public static final Column CHANGE_TYPE = new Column("_change_type", Scalar.STRING);
    public static final String INSERT = "insert";
    public static final String DELETE = "delete";
    public static final String BEFORE = "update_preimage";
    public static final String AFTER = "update_postimage";

    /** These columns say when and where a row came from. A row that differs only in them has not changed. */
    private static final Set<String> BOOKKEEPING = Stream.of(
                    SystemColumns.INSERTED_AT, SystemColumns.SOURCES, SystemColumns.FILE, SystemColumns.ROW)
            .map(Column::name)
            .collect(toSet());

    private RowDiff() {}

    /**
     * @param before has the same columns as {@code after}
     * @param key unique on each side; without one, a changed row is a delete and an insert
     */
    public static Relation between(Relation before, Relation after, List<String> key) {
        Schema schema = after.schema();
        List<String> compared =
                schema.filter(name -> !BOOKKEEPING.contains(name)).names();
        List<String> identity =
                Stream.concat(compared.stream(), Stream.of("v$n")).toList();
        UnaryOperator<String> numbered = from -> "SELECT *, row_number() OVER (%s ORDER BY 1) AS \"v$n\" FROM %s"
                .formatted(compared.isEmpty() ? "" : "PARTITION BY " + Sql.names(compared), from);
        String paired = key.isEmpty()
                ? "false"
                : "min(\"v$old\") OVER (PARTITION BY %s) <> max(\"v$old\") OVER (PARTITION BY %1$s)"
                        .formatted(Sql.names(key));
        return new Relation(
                """
                WITH a AS (%s), b AS (%s)
                SELECT %s, CASE WHEN %s THEN if("v$old", '%s', '%s') ELSE if("v$old", '%s', '%s') END AS _change_type
                FROM (SELECT *, true AS "v$old" FROM a ANTI JOIN b ON %s UNION ALL SELECT *, false FROM b ANTI JOIN a ON %<s)""".formatted(
                                numbered.apply(before.from()),
                                numbered.apply(after.from()),
                                Sql.names(schema.names()),
                                paired,
                                BEFORE,
                                AFTER,
                                DELETE,
                                INSERT,
                                Sql.same("a", "b", identity)),
                schema.plus(List.of(CHANGE_TYPE)));
    }

    /** Returns how many of these rows have each type of change. */
    public static Map<String, Long> count(Relation changes, EngineSession session) {
        return session.query("SELECT _change_type, count(*) FROM " + changes.from() + " GROUP BY 1").stream()
                .collect(Collectors.toMap(row -> row.text(0), row -> row.number(1)));
    }

    public static Relation all(Relation rows, String changeType) {
        return rows.with(CHANGE_TYPE, Sql.text(changeType));
    }

    /** The columns that tell a stored table's rows apart, if any do. */
    public static List<String> keyOf(TableDefinition definition) {
        boolean unique = definition instanceof Source source
                ? source.hasUniqueKey()
                : !definition.rules().key().isEmpty();
        // Where slices are folded into a history, a key has one row for each time that it begins to be valid.
        Stream<String> within = definition.layout() == SliceLayout.HISTORY
                ? Stream.of(SystemColumns.VALID_FROM)
                : definition.tableGrain().column().map(Column::name).stream();
        return unique ? Stream.concat(definition.rules().key().stream(), within).toList() : List.of();
    }
}
