package dev.varve.kafka.registry;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.varve.shared.schema.ColumnNames;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Base64;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.avro.Conversions;
import org.apache.avro.LogicalTypes;
import org.apache.avro.NameValidator;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericFixed;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.io.BinaryDecoder;
import org.apache.avro.io.DecoderFactory;
import org.jspecify.annotations.Nullable;

/** Reads Avro with the schema that it was written with. A union of several types is a struct with a field for each, and a record within itself is JSON text. */
final class AvroDecoder implements Decoder {
    private static final Map<String, String> LOGICAL_TYPES = Map.of(
            "date", ConnectSchemas.DATE,
            "time-millis", "io.debezium.time.Time",
            "time-micros", "io.debezium.time.MicroTime",
            "local-timestamp-millis", "io.debezium.time.Timestamp",
            "local-timestamp-micros", "io.debezium.time.MicroTimestamp",
            "local-timestamp-nanos", "io.debezium.time.NanoTimestamp");
    private static final Map<String, ChronoUnit> INSTANTS = Map.of(
            "timestamp-millis",
            ChronoUnit.MILLIS,
            "timestamp-micros",
            ChronoUnit.MICROS,
            "timestamp-nanos",
            ChronoUnit.NANOS);

    static {
        // Avro sizes an array or a text by what the record claims, so a few wrong bytes could take all memory.
        Stream.of("bytes.maxLength", "string.maxLength")
                .forEach(limit -> System.getProperties().putIfAbsent("org.apache.avro.limits." + limit, "134217728"));
        System.getProperties().putIfAbsent("org.apache.avro.limits.collectionItems.maxLength", "10000000");
    }

    /** The fast reader would make an instance of any class that a schema names. */
    private static final GenericData DATA = new GenericData().setFastReaderEnabled(false);

    private final GenericDatumReader<Object> reader;
    private final Part root;
    private final String schema;

    private interface Writer {
        void write(Object value, JsonGenerator out) throws IOException;
    }

    /** How a part of the schema is described, and how its values are written. */
    private record Part(ObjectNode schema, Writer writer) {
        void write(@Nullable Object value, JsonGenerator out) throws IOException {
            if (value == null) {
                out.writeNull();
            } else {
                writer.write(value, out);
            }
        }
    }

    AvroDecoder(RegistryClient.Registered registered) {
        Schema.Parser parser = new Schema.Parser(NameValidator.NO_VALIDATION).setValidateDefaults(false);
        registered.references().values().forEach(parser::parse);
        Schema written = parser.parse(registered.text());
        this.reader = new GenericDatumReader<>(written, written, DATA);
        this.root = part(written, new HashSet<>());
        this.schema = root.schema.toString();
    }

    @Override
    public String decode(byte[] bytes, JsonGenerator out) throws IOException {
        BinaryDecoder in = DecoderFactory.get().binaryDecoder(bytes, null);
        Object value = reader.read(null, in);
        if (!in.isEnd()) {
            throw new IOException("more bytes follow the record");
        }
        root.write(value, out);
        return schema;
    }

    /** @param above the records that it lies in */
    private static Part part(Schema schema, Set<String> above) {
        Part part = switch (schema.getType()) {
            case RECORD -> record(schema, above);
            case UNION -> union(schema, above);
            case ARRAY -> array(part(schema.getElementType(), above));
            case MAP -> map(part(schema.getValueType(), above));
            case BYTES, FIXED -> binary(schema);
            case INT, LONG -> whole(schema);
            case FLOAT, DOUBLE ->
                new Part(ConnectSchemas.of("double"), (value, out) -> out.writeNumber(value.toString()));
            case BOOLEAN, NULL ->
                new Part(ConnectSchemas.of("boolean"), (value, out) -> out.writeBoolean((Boolean) value));
            case STRING, ENUM -> text(Object::toString);
        };
        Optional.ofNullable(schema.getProp("connect.name")).ifPresent(name -> part.schema.put("name", name));
        Optional.ofNullable(schema.getObjectProp("connect.default"))
                .ifPresent(value -> part.schema.put("default", value.toString()));
        return part;
    }

    private static Part text(Function<Object, String> spelling) {
        return new Part(ConnectSchemas.of("string"), (value, out) -> out.writeString(spelling.apply(value)));
    }

    private static Part record(Schema schema, Set<String> above) {
        if (!above.add(schema.getFullName())) {
            return text(AvroText.of(schema));
        }
        List<Part> parts = schema.getFields().stream()
                .map(field -> part(field.schema(), above))
                .toList();
        above.remove(schema.getFullName());
        Map<String, ObjectNode> fields = new LinkedHashMap<>();
        schema.getFields().forEach(field -> fields.put(field.name(), parts.get(field.pos()).schema));
        return new Part(ConnectSchemas.struct(fields).put("name", schema.getFullName()), (value, out) -> {
            out.writeStartObject();
            for (Schema.Field field : schema.getFields()) {
                out.writeFieldName(field.name());
                parts.get(field.pos()).write(((GenericRecord) value).get(field.pos()), out);
            }
            out.writeEndObject();
        });
    }

    private static Part union(Schema schema, Set<String> above) {
        List<Schema> branches = schema.getTypes().stream()
                .filter(branch -> branch.getType() != Schema.Type.NULL)
                .toList();
        if (branches.size() == 1) {
            return part(branches.get(0), above);
        }
        List<Part> parts =
                schema.getTypes().stream().map(branch -> part(branch, above)).toList();
        List<String> names = schema.getTypes().stream().map(Schema::getFullName).toList();
        Map<String, ObjectNode> fields = new LinkedHashMap<>();
        IntStream.range(0, names.size())
                .filter(i -> schema.getTypes().get(i).getType() != Schema.Type.NULL)
                .forEach(i -> fields.put(
                        names.get(i),
                        parts.get(i)
                                .schema
                                .put("short", shortName(schema.getTypes().get(i), branches))));
        return new Part(ConnectSchemas.struct(fields).put("union", true), (value, out) -> {
            int branch = DATA.resolveUnion(schema, value);
            out.writeStartObject();
            out.writeFieldName(names.get(branch));
            parts.get(branch).write(value, out);
            out.writeEndObject();
        });
    }

    /** A table may have a type's field under its name without the namespace, which serves as long as no other type has it. */
    private static String shortName(Schema branch, List<Schema> all) {
        long alike = all.stream()
                .filter(other -> ColumnNames.normalize(other.getName()).equals(ColumnNames.normalize(branch.getName())))
                .count();
        return alike > 1 ? branch.getFullName() : branch.getName();
    }

    private static Part array(Part items) {
        return new Part(ConnectSchemas.array(items.schema), (value, out) -> {
            out.writeStartArray();
            for (Object item : (Collection<?>) value) {
                items.write(item, out);
            }
            out.writeEndArray();
        });
    }

    private static Part map(Part values) {
        return new Part(ConnectSchemas.map(ConnectSchemas.of("string"), values.schema), (value, out) -> {
            out.writeStartObject();
            for (Map.Entry<?, ?> entry : ((Map<?, ?>) value).entrySet()) {
                out.writeFieldName(entry.getKey().toString());
                values.write(entry.getValue(), out);
            }
            out.writeEndObject();
        });
    }

    private static String logicalType(Schema schema) {
        return requireNonNullElse(schema.getProp("logicalType"), "");
    }

    private static Part binary(Schema schema) {
        if (logicalType(schema).equals("uuid")) {
            return text(value -> new Conversions.UUIDConversion()
                    .fromFixed((GenericFixed) value, schema, schema.getLogicalType())
                    .toString());
        }
        if (logicalType(schema).equals("big-decimal")) {
            return new Part(
                    ConnectSchemas.named("", ConnectSchemas.ANY_DECIMAL),
                    (value, out) -> out.writeNumber(new Conversions.BigDecimalConversion()
                            .fromBytes((ByteBuffer) value, schema, schema.getLogicalType())));
        }
        ObjectNode described = ConnectSchemas.of("bytes");
        if (schema.getLogicalType() instanceof LogicalTypes.Decimal decimal) {
            described = ConnectSchemas.decimal(decimal.getPrecision(), decimal.getScale());
        } else if (schema.getObjectProp("connect.parameters") instanceof Map<?, ?> parameters) {
            described.set("parameters", new ObjectMapper().valueToTree(parameters));
        }
        return new Part(described, (value, out) -> {
            ByteBuffer bytes =
                    value instanceof GenericFixed fixed ? ByteBuffer.wrap(fixed.bytes()) : (ByteBuffer) value;
            out.writeString(UTF_8.decode(Base64.getEncoder().encode(bytes)).toString());
        });
    }

    /** Connect's own timestamp is left as a count, since for Debezium it names no zone. */
    private static Part whole(Schema schema) {
        ChronoUnit unit = INSTANTS.get(logicalType(schema));
        if (unit != null && schema.getProp("connect.name") == null) {
            return new Part(
                    ConnectSchemas.named("string", ConnectSchemas.INSTANT),
                    (value, out) -> out.writeString(
                            Instant.EPOCH.plus((Long) value, unit).toString()));
        }
        return new Part(
                ConnectSchemas.named("int64", LOGICAL_TYPES.getOrDefault(logicalType(schema), "")),
                (value, out) -> out.writeNumber(((Number) value).longValue()));
    }
}
