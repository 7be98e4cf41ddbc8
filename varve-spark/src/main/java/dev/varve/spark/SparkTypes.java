package dev.varve.spark;

import dev.varve.lake.engine.EngineSession;
import dev.varve.shared.schema.Column;
import dev.varve.shared.schema.ColumnType;
import dev.varve.shared.schema.Scalar;
import dev.varve.shared.schema.Schema;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;
import scala.collection.Seq;
import scala.jdk.javaapi.CollectionConverters;

/** Maps Spark's types and values to Varve's. What a Delta table cannot hold is stored as its text. */
final class SparkTypes {
    private static final Map<Scalar, DataType> SCALARS = Map.ofEntries(
            Map.entry(Scalar.STRING, DataTypes.StringType),
            Map.entry(Scalar.BOOLEAN, DataTypes.BooleanType),
            Map.entry(Scalar.BYTE, DataTypes.ByteType),
            Map.entry(Scalar.SHORT, DataTypes.ShortType),
            Map.entry(Scalar.INTEGER, DataTypes.IntegerType),
            Map.entry(Scalar.LONG, DataTypes.LongType),
            Map.entry(Scalar.FLOAT, DataTypes.FloatType),
            Map.entry(Scalar.DOUBLE, DataTypes.DoubleType),
            Map.entry(Scalar.DATE, DataTypes.DateType),
            Map.entry(Scalar.TIMESTAMP, DataTypes.TimestampType),
            Map.entry(Scalar.TIMESTAMP_NTZ, DataTypes.TimestampNTZType),
            Map.entry(Scalar.BINARY, DataTypes.BinaryType));

    private SparkTypes() {}

    static StructType of(Schema schema) {
        return DataTypes.createStructType(schema.columns().stream()
                .map(column -> DataTypes.createStructField(column.name(), of(column.type()), true))
                .toList());
    }

    static DataType of(ColumnType type) {
        if (type instanceof ColumnType.Array array) {
            return DataTypes.createArrayType(of(array.element()));
        }
        if (type instanceof ColumnType.MapOf map) {
            return DataTypes.createMapType(of(map.key()), of(map.value()));
        }
        if (type instanceof ColumnType.Decimal decimal) {
            return DataTypes.createDecimalType(decimal.precision(), decimal.scale());
        }
        return type instanceof ColumnType.Struct struct
                ? of(struct.fields())
                : SCALARS.getOrDefault((Scalar) type, DataTypes.StringType);
    }

    static ColumnType storable(DataType type) {
        if (type instanceof ArrayType array) {
            return new ColumnType.Array(storable(array.elementType()));
        }
        if (type instanceof MapType map) {
            return new ColumnType.MapOf(storable(map.keyType()), storable(map.valueType()));
        }
        if (type instanceof DecimalType decimal) {
            return new ColumnType.Decimal(decimal.precision(), decimal.scale());
        }
        if (type instanceof StructType struct) {
            return new ColumnType.Struct(new Schema(Stream.of(struct.fields())
                    .map(field -> new Column(field.name(), storable(field.dataType())))
                    .toList()));
        }
        return SCALARS.entrySet().stream()
                .filter(scalar -> scalar.getValue().equals(type))
                .map(Map.Entry::getKey)
                .findFirst()
                .orElse(Scalar.STRING)
                .zoned();
    }

    /** A value as {@link EngineSession#stream} promises it. */
    static @Nullable Object plain(@Nullable Object value) {
        if (value instanceof Integer || value instanceof Short || value instanceof Byte) {
            return ((Number) value).longValue();
        }
        if (value instanceof Float number) {
            return Double.valueOf(number.toString());
        }
        if (value instanceof Seq<?> items) {
            return CollectionConverters.asJava(items).stream()
                    .map(SparkTypes::plain)
                    .toList();
        }
        Map<@Nullable Object, @Nullable Object> entries = new LinkedHashMap<>();
        if (value instanceof scala.collection.Map<?, ?> map) {
            CollectionConverters.asJava(map).forEach((key, item) -> entries.put(plain(key), plain(item)));
        } else if (value instanceof Row struct) {
            IntStream.range(0, struct.size())
                    .forEach(i -> entries.put(struct.schema().fieldNames()[i], plain(struct.get(i))));
        } else {
            return value;
        }
        return entries;
    }
}
