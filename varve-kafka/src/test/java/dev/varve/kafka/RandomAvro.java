package dev.varve.kafka;

import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.avro.LogicalTypes;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericData;

/** Draws Avro schemas, and values for them. */
final class RandomAvro {
    private final Random random;
    private int names;

    RandomAvro(Random random) {
        this.random = random;
    }

    Schema record(int depth) {
        return record("R" + names++, "shop", depth);
    }

    private Schema record(String name, String space, int depth) {
        return Schema.createRecord(
                name,
                null,
                space,
                false,
                IntStream.range(0, 1 + random.nextInt(depth == 0 ? 8 : 3))
                        .mapToObj(i -> new Schema.Field("f" + i, any(depth + 1)))
                        .toList());
    }

    private Schema any(int depth) {
        return switch (random.nextInt(depth < 4 ? 10 : 1)) {
            case 1 -> record(depth);
            case 2 -> Schema.createArray(any(depth + 1));
            case 3 -> Schema.createMap(any(depth + 1));
            case 4 -> Schema.createUnion(single(), Schema.create(Schema.Type.NULL));
            case 5 ->
                Schema.createUnion(
                        Schema.create(Schema.Type.NULL),
                        Schema.create(Schema.Type.LONG),
                        record(depth),
                        Schema.create(Schema.Type.STRING));
            case 6 -> {
                String name = "Paid" + names++;
                yield Schema.createUnion(record(name, "v1", depth), record(name, "v2", depth));
            }
            default -> single();
        };
    }

    private Schema single() {
        return switch (random.nextInt(14)) {
            case 0 -> LogicalTypes.decimal(12, random.nextInt(7)).addToSchema(Schema.create(Schema.Type.BYTES));
            case 1 -> LogicalTypes.date().addToSchema(Schema.create(Schema.Type.INT));
            case 2 -> LogicalTypes.timestampMillis().addToSchema(Schema.create(Schema.Type.LONG));
            case 3 -> LogicalTypes.timestampMicros().addToSchema(Schema.create(Schema.Type.LONG));
            case 4 -> LogicalTypes.localTimestampMicros().addToSchema(Schema.create(Schema.Type.LONG));
            case 5 -> Schema.createEnum("E" + names++, null, "shop", List.of("NEW", "true"));
            case 6 -> Schema.createFixed("X" + names++, null, "shop", 3);
            default ->
                Schema.create(List.of(
                                Schema.Type.INT,
                                Schema.Type.LONG,
                                Schema.Type.FLOAT,
                                Schema.Type.DOUBLE,
                                Schema.Type.BOOLEAN,
                                Schema.Type.STRING,
                                Schema.Type.BYTES)
                        .get(random.nextInt(7)));
        };
    }

    Object value(Schema schema, String path, Facts facts) {
        return switch (schema.getType()) {
            case NULL -> facts.is(path, "null", null);
            case RECORD -> {
                GenericData.Record record = new GenericData.Record(schema);
                schema.getFields()
                        .forEach(field -> record.put(
                                field.pos(),
                                value(
                                        field.schema(),
                                        path.isEmpty() ? field.name() : "(" + path + ")." + field.name(),
                                        facts)));
                yield record;
            }
            case ARRAY ->
                IntStream.rangeClosed(1, facts.number("len(" + path + ")", random.nextInt(3)))
                        .mapToObj(i -> value(schema.getElementType(), "(" + path + ")[" + i + "]", facts))
                        .toList();
            case MAP -> {
                Map<String, Object> map = new HashMap<>();
                IntStream.range(0, facts.number("cardinality(" + path + ")", random.nextInt(3)))
                        .forEach(i -> map.put(
                                "Key " + i, value(schema.getValueType(), "(" + path + ")['Key " + i + "']", facts)));
                yield map;
            }
            case UNION -> {
                Schema branch =
                        schema.getTypes().get(random.nextInt(schema.getTypes().size()));
                boolean isItself = branch.isNullable()
                        || (schema.isNullable() && schema.getTypes().size() == 2);
                yield value(
                        branch,
                        isItself
                                ? path
                                : "(" + path + ").\""
                                        + branch.getFullName()
                                                .replace("shop.", "web_shop.")
                                                .replace('.', '_')
                                                .replace("Paid", "paid")
                                        + "\"",
                        facts);
            }
            default -> schema.getLogicalType() == null ? plain(schema, path, facts) : logical(schema, path, facts);
        };
    }

    private Object plain(Schema schema, String path, Facts facts) {
        return switch (schema.getType()) {
            case ENUM -> new GenericData.EnumSymbol(schema, facts.is(path, "'true'", "true"));
            case FIXED -> new GenericData.Fixed(schema, facts.bytes(path, 3));
            case BYTES -> ByteBuffer.wrap(facts.bytes(path, random.nextInt(4)));
            case INT -> facts.number(path, (int) facts.whole());
            case LONG -> facts.number(path, facts.whole());
            case FLOAT -> facts.number(path, (float) facts.fraction());
            case DOUBLE -> facts.number(path, facts.fraction());
            case BOOLEAN -> facts.number(path, random.nextBoolean());
            default -> facts.text(path);
        };
    }

    private Object logical(Schema schema, String path, Facts facts) {
        if (schema.getLogicalType() instanceof LogicalTypes.Decimal decimal) {
            return ByteBuffer.wrap(facts.number(path, BigDecimal.valueOf(random.nextInt(), decimal.getScale()))
                    .unscaledValue()
                    .toByteArray());
        }
        if (schema.getType() == Schema.Type.INT) {
            return (int) facts.date(path).toEpochDay();
        }
        ChronoUnit unit = schema.getLogicalType().getName().endsWith("millis") ? ChronoUnit.MILLIS : ChronoUnit.MICROS;
        Instant time = facts.instant(path, unit);
        return unit == ChronoUnit.MILLIS
                ? time.toEpochMilli()
                : time.getEpochSecond() * 1_000_000 + time.getNano() / 1_000;
    }
}
