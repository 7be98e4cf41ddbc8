package dev.varve.lake.engine.duckdb;

import static java.util.stream.Collectors.joining;

import dev.varve.shared.schema.Column;
import dev.varve.shared.schema.ColumnType;
import dev.varve.shared.schema.Scalar;
import dev.varve.shared.schema.Schema;
import dev.varve.shared.sql.Sql;
import java.util.stream.IntStream;

/**
 * Turns values as a Parquet file holds them into a table's: under its names, and with their times as instants.
 *
 * @param instants the type in which the file's instants come. Spark writes them as INT96, which DuckDB takes for times without a zone
 */
public record ParquetTypes(ColumnType instants) {
    public static final ParquetTypes INT96 = new ParquetTypes(Scalar.TIMESTAMP_NTZ);
    /** INT96 as {@code int96_as = 'struct'} gives it. That keeps the nanoseconds, at which a conversion then raises an error. */
    public static final ParquetTypes INT96_IN_PARTS = new ParquetTypes(new ColumnType.Struct(Schema.EMPTY));

    static final ParquetTypes USUAL = new ParquetTypes(Scalar.TIMESTAMP);

    /** The type to ask the engine's reader for. */
    ColumnType asRead(ColumnType physical) {
        return physical.mapLeaves(leaf -> leaf == Scalar.TIMESTAMP ? instants : leaf);
    }

    /** @param physical of the same shape as {@code type}, with the file's names */
    public String convert(String value, ColumnType physical, ColumnType type) {
        return convert(value, physical, type, 0);
    }

    private String convert(String value, ColumnType physical, ColumnType type, int depth) {
        if (asRead(physical).equals(type)) {
            return value;
        }
        String item = "x" + depth;
        if (physical instanceof ColumnType.Array from && type instanceof ColumnType.Array to) {
            return "list_transform(%s, lambda %s: %s)"
                    .formatted(value, item, convert(item, from.element(), to.element(), depth + 1));
        }
        if (physical instanceof ColumnType.MapOf from && type instanceof ColumnType.MapOf to) {
            return "map_from_entries(list_transform(map_entries(%s), lambda %s: {k: %s, v: %s}))"
                    .formatted(
                            value,
                            item,
                            convert("(" + item + ")['key']", from.key(), to.key(), depth + 1),
                            convert("(" + item + ")['value']", from.value(), to.value(), depth + 1));
        }
        if (physical instanceof ColumnType.Struct from && type instanceof ColumnType.Struct to) {
            return IntStream.range(0, to.fields().columns().size())
                    .mapToObj(i -> {
                        Column field = from.fields().columns().get(i);
                        Column named = to.fields().columns().get(i);
                        return Sql.text(named.name()) + ": "
                                + convert(
                                        "(" + value + ")[" + Sql.text(field.name()) + "]",
                                        field.type(),
                                        named.type(),
                                        depth);
                    })
                    .collect(joining(", ", "CASE WHEN " + value + " IS NOT NULL THEN {", "} END"));
        }
        if (physical == Scalar.TIMESTAMP && instants.isNested()) {
            return "CASE WHEN nanosecond((%s)['time']) %% 1000 <> 0 THEN error('nanoseconds') ELSE timezone('UTC', (%1$s)['date'] + CAST((%1$s)['time'] AS TIME)) END"
                    .formatted(value);
        }
        return physical == Scalar.TIMESTAMP ? "timezone('UTC', " + value + ")" : Sql.cast(value, type);
    }
}
