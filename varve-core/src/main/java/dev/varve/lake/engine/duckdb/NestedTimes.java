package dev.varve.lake.engine.duckdb;

import static java.util.stream.Collectors.joining;

import dev.varve.lake.engine.EngineSession;
import dev.varve.lake.engine.Row;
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
import org.jspecify.annotations.Nullable;

/** Takes the times within lists, structs and maps past the driver as numbers, since it would shift them by this machine's zone. */
record NestedTimes(Schema schema, EngineSession.Rows numbers) implements EngineSession.Rows {
    static EngineSession.Rows stream(Relation rows, EngineSession session) {
        if (rows.schema().columns().stream().noneMatch(column -> hasNestedTime(column.type()))) {
            return session.stream(rows.select());
        }
        String values = rows.schema().columns().stream()
                .map(column -> hasNestedTime(column.type())
                        ? asNumbers(Sql.name(column.name()), column.type(), 0)
                        : Sql.name(column.name()))
                .collect(joining(", "));
        return new NestedTimes(rows.schema(), session.stream("SELECT " + values + " FROM " + rows.from()));
    }

    private static boolean hasNestedTime(ColumnType type) {
        return type.isNested() && hasTime(type);
    }

    private static boolean hasTime(ColumnType type) {
        return type.has(Scalar.TIMESTAMP) || type.has(Scalar.TIMESTAMP_NTZ);
    }

    private static String asNumbers(String value, ColumnType type, int depth) {
        String item = Sql.name("item$" + depth);
        if (!hasTime(type)) {
            return value;
        }
        if (type instanceof ColumnType.Array array) {
            return "list_transform(%s, lambda %s: %s)"
                    .formatted(value, item, asNumbers(item, array.element(), depth + 1));
        }
        if (type instanceof ColumnType.MapOf map) {
            Schema entry = Schema.of(new Column("key", map.key()), new Column("value", map.value()));
            return "map_from_entries(%s)"
                    .formatted(asNumbers(
                            "map_entries(" + value + ")", new ColumnType.Array(new ColumnType.Struct(entry)), depth));
        }
        if (type instanceof ColumnType.Struct struct) {
            return struct.fields().columns().stream()
                    .map(field -> Sql.name(field.name()) + " := "
                            + asNumbers(
                                    "struct_extract(%s, %s)".formatted(value, Sql.text(field.name())),
                                    field.type(),
                                    depth))
                    .collect(joining(", ", "CASE WHEN " + value + " IS NOT NULL THEN struct_pack(", ") END"));
        }
        return "CASE %s WHEN 'infinity' THEN %s WHEN '-infinity' THEN -%2$s ELSE epoch_us(%1$s) END"
                .formatted(value, Long.MAX_VALUE);
    }

    private static @Nullable Object asTimes(@Nullable Object value, ColumnType type) {
        if (value == null || !hasTime(type)) {
            return value;
        }
        if (type instanceof ColumnType.Array array) {
            List<@Nullable Object> items = new ArrayList<>();
            ((List<?>) value).forEach(item -> items.add(asTimes(item, array.element())));
            return items;
        }
        if (value instanceof Map<?, ?> given) {
            Map<@Nullable Object, @Nullable Object> entries = new LinkedHashMap<>();
            given.forEach((key, item) -> {
                if (type instanceof ColumnType.MapOf map) {
                    entries.put(asTimes(key, map.key()), asTimes(item, map.value()));
                } else {
                    entries.put(
                            key,
                            asTimes(
                                    item,
                                    ((ColumnType.Struct) type)
                                            .fields()
                                            .type((String) key)
                                            .orElseThrow()));
                }
            });
            return entries;
        }
        return value instanceof Long micros ? JdbcRows.time(micros, type) : value;
    }

    @Override
    public @Nullable Row next() {
        Row row = numbers.next();
        if (row != null) {
            for (int i = 0; i < row.values().size(); i++) {
                row.values()
                        .set(
                                i,
                                asTimes(
                                        row.values().get(i),
                                        schema.columns().get(i).type()));
            }
        }
        return row;
    }

    @Override
    public void close() {
        numbers.close();
    }
}
