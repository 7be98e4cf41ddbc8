package dev.varve.command.environment;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import dev.varve.lake.engine.Row;
import dev.varve.lake.workspace.QueryContext;
import dev.varve.pipeline.commit.ValueComparison;
import dev.varve.project.model.Scd2Sql;
import dev.varve.shared.schema.Column;
import dev.varve.shared.schema.ColumnType;
import dev.varve.shared.schema.Scalar;
import dev.varve.shared.schema.Schema;
import dev.varve.shared.schema.SystemColumns;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.sql.Relation;
import dev.varve.shared.sql.Sql;
import dev.varve.shared.time.Slice;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Pairs the rows of two states of a table, and counts what differs. As for the law, doubles may differ in their last digits. */
final class RowChanges {
    private static final int SAMPLES = 3;
    private static final String BEFORE = Sql.name("in$a");
    private static final String AFTER = Sql.name("in$b");
    private static final String NUMBER = "v$n";

    private final QueryContext context;
    private final TableName name;
    private final Schema was;
    private final Schema is;
    private final Schema all;
    private final List<String> common;
    private final Relation before;
    private final Relation after;
    private final List<String> key;

    /** @param declared the key, if the table has one. A side is empty where there is no such table */
    RowChanges(
            QueryContext context,
            TableName name,
            List<String> declared,
            Optional<Relation> before,
            Optional<Relation> after) {
        this.context = context;
        this.name = name;
        Function<Optional<Relation>, Schema> columns = rows -> rows.map(Relation::schema)
                .orElse(Schema.EMPTY)
                .filter(column -> !SystemColumns.includes(column)
                        || Set.of(SystemColumns.SLICE, SystemColumns.OP.name(), Scd2Sql.FROM, Scd2Sql.TO)
                                .contains(column));
        this.was = columns.apply(before);
        this.is = columns.apply(after);
        Schema both = is.sharedWith(was);
        this.all = both.filter(SystemColumns.SLICE::equals).plus(both.columns());
        this.common = all.filter(column -> was.has(column) && is.has(column)).names();
        this.before = before.map(this::inCommonTypes).orElse(Relation.empty(all));
        this.after = after.map(this::inCommonTypes).orElse(Relation.empty(all));
        this.key = Stream.<Supplier<List<String>>>of(() -> all.spell(declared), this::unchangedColumns)
                .map(Supplier::get)
                .filter(this::isKey)
                .findFirst()
                .orElse(List.of());
    }

    /** Where a type has changed, numbers are compared as numbers, and all else as text. */
    private Relation inCommonTypes(Relation rows) {
        return new Relation(
                all.columns().stream()
                        .map(column -> {
                            String value = rows.schema().has(column.name()) ? Sql.name(column.name()) : "NULL";
                            return Sql.cast(value, typeOf(column)) + " AS " + Sql.name(column.name());
                        })
                        .collect(joining(", ", "SELECT ", " FROM " + rows.from())),
                new Schema(all.columns().stream()
                        .map(column -> new Column(column.name(), typeOf(column)))
                        .toList()));
    }

    private ColumnType typeOf(Column column) {
        boolean numbers = Stream.of(was, is)
                .allMatch(side -> side.type(column.name())
                        .filter(type -> type.toString().matches("byte|short|integer|long|float|double|decimal.*"))
                        .isPresent());
        return numbers && column.type() == Scalar.STRING ? Scalar.DOUBLE : column.type();
    }

    /** Without a declared key, the columns that an edit has left alone may tell the rows apart. */
    private List<String> unchangedColumns() {
        return new ValueComparison(context.session(), before, after).sameColumns(common);
    }

    private boolean isKey(List<String> columns) {
        return !columns.isEmpty()
                && common.containsAll(columns)
                && Stream.of(before, after)
                        .allMatch(rows -> context.session()
                                .query("SELECT 1 FROM %s GROUP BY %s HAVING count(*) > 1 LIMIT 1"
                                        .formatted(rows.from(), Sql.names(columns)))
                                .isEmpty());
    }

    private boolean isDouble(String column) {
        return Set.of(Scalar.DOUBLE, Scalar.FLOAT)
                .contains(typeOf(all.column(column).orElseThrow()));
    }

    private String differs(String column) {
        String exactly = "a.%s IS DISTINCT FROM b.%1$s".formatted(Sql.name(column));
        return isDouble(column)
                ? "(%s AND (abs(a.%s - b.%2$s) <= 1e-9 * abs(a.%2$s) AND isfinite(a.%2$s)) IS NOT TRUE)"
                        .formatted(exactly, Sql.name(column))
                : exactly;
    }

    /** Returns each pair that differs, with both sides as text. Without a key, equal rows are paired, and all others are added or removed. */
    private String pairs() {
        List<String> by = key.isEmpty() ? common : key;
        UnaryOperator<String> form = column -> key.isEmpty() && isDouble(column)
                ? "printf('%%.9g', %s)".formatted(Sql.name(column))
                : Sql.name(column);
        String forms = by.stream().map(form).collect(joining(", "));
        Function<Relation, String> side = rows -> "(SELECT *, %s%s AS \"v$n\" FROM %s)"
                .formatted(
                        IntStream.range(0, by.size())
                                .mapToObj(i -> form.apply(by.get(i)) + " AS " + Sql.name("k$" + i) + ", ")
                                .collect(joining()),
                        key.isEmpty()
                                ? "row_number() OVER (%s)".formatted(by.isEmpty() ? "" : "PARTITION BY " + forms)
                                : "1",
                        rows.from());
        List<String> values =
                new ArrayList<>(List.of("a.\"v$n\" IS NOT NULL AS " + BEFORE, "b.\"v$n\" IS NOT NULL AS " + AFTER));
        for (int i = 0; i < all.columns().size(); i++) {
            String column = all.names().get(i);
            values.add("CAST(a.%s AS VARCHAR) AS a%s, CAST(b.%1$s AS VARCHAR) AS b%2$s, %s AS d%2$s"
                    .formatted(Sql.name(column), i, common.contains(column) ? differs(column) : "false"));
        }
        values.add(all.has(SystemColumns.SLICE) ? "coalesce(b._slice, a._slice) AS slice" : "NULL::DATE AS slice");
        return "SELECT %s FROM %s AS a FULL JOIN %s AS b ON %s WHERE a.\"v$n\" IS NULL OR b.\"v$n\" IS NULL%s"
                .formatted(
                        String.join(", ", values),
                        side.apply(before),
                        side.apply(after),
                        Sql.same(
                                "a",
                                "b",
                                Stream.concat(IntStream.range(0, by.size()).mapToObj(i -> "k$" + i), Stream.of(NUMBER))
                                        .toList()),
                        common.stream().map(column -> " OR " + differs(column)).collect(joining()));
    }

    /**
     * @param slices those that either side has
     * @param stored production's columns, under the names that they have there
     */
    TableChanges find(List<Slice> slices, Schema stored) {
        Relation pairs = context.scan(context.write(context.session().prepare(pairs())));
        String paired = BEFORE + " AND " + AFTER;
        Row counts = context.session()
                .query(
                        "SELECT count(*) FILTER (WHERE NOT %s), count(*) FILTER (WHERE NOT %s), count(*) FILTER (WHERE %s)%s FROM %s"
                                .formatted(
                                        BEFORE,
                                        AFTER,
                                        paired,
                                        IntStream.range(0, all.columns().size())
                                                .mapToObj(i ->
                                                        ", count(*) FILTER (WHERE %s AND d%s)".formatted(paired, i))
                                                .collect(joining()),
                                        pairs.from()))
                .get(0);
        Map<String, Long> columns = new LinkedHashMap<>();
        IntStream.range(0, all.columns().size())
                .filter(i -> counts.number(3 + i) > 0)
                .forEach(i -> columns.put(all.names().get(i), counts.number(3 + i)));
        Map<String, String> retyped = new LinkedHashMap<>();
        common.stream()
                .filter(column -> !was.type(column).equals(is.type(column)))
                .forEach(column -> retyped.put(
                        column,
                        was.type(column).orElseThrow() + " to "
                                + is.type(column).orElseThrow()));
        Set<String> touched = context
                .session()
                .query("SELECT DISTINCT slice FROM %s WHERE slice IS NOT NULL".formatted(pairs.from()))
                .stream()
                .map(row -> String.valueOf(row.values().get(0)))
                .collect(toSet());
        return new TableChanges(
                name,
                counts.number(0),
                counts.number(1),
                counts.number(2),
                is.data().filter(column -> !stored.has(column)).names(),
                stored.data().filter(column -> !is.has(column)).names(),
                columns,
                retyped,
                slices.stream()
                        .filter(slice -> !slice.isWhole()
                                && touched.contains(slice.value().toString()))
                        .distinct()
                        .sorted()
                        .toList(),
                key,
                Stream.of(paired, "NOT " + BEFORE, "NOT " + AFTER)
                        .flatMap(kind -> context
                                .session()
                                .query("SELECT * FROM %s WHERE %s ORDER BY slice DESC, %s LIMIT %s"
                                        .formatted(
                                                pairs.from(),
                                                kind,
                                                IntStream.range(0, all.columns().size())
                                                        .mapToObj(i -> "a%s, b%1$s".formatted(i))
                                                        .collect(joining(", ")),
                                                SAMPLES))
                                .stream())
                        .map(row -> new TableChanges.Sample(side(row, 0), side(row, 1)))
                        .toList());
    }

    private Map<String, @Nullable String> side(Row pair, int side) {
        Map<String, @Nullable String> values = new LinkedHashMap<>();
        for (int i = 0; i < all.columns().size(); i++) {
            int at = 2 + 3 * i + side;
            if (Boolean.TRUE.equals(pair.values().get(side))
                    && (side == 0 ? was : is).has(all.names().get(i))) {
                values.put(all.names().get(i), pair.isNull(at) ? null : pair.text(at));
            }
        }
        return values;
    }
}
