package dev.varve.kafka.registry;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.protobuf.ByteString;
import com.google.protobuf.CodedInputStream;
import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.Descriptors.EnumValueDescriptor;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.Descriptors.FileDescriptor;
import com.google.protobuf.DynamicMessage;
import com.google.protobuf.Message;
import com.google.protobuf.TextFormat;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Base64;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;

/** Reads Protobuf. A field that can be absent is then null, and any other has its default. A message within itself is text. */
final class ProtobufDecoder implements Decoder {

    private static final int UNSIGNED_DIGITS = 20;

    private final FileDescriptor file;
    private final Map<Descriptor, Part> messages = new HashMap<>();
    private final Map<Descriptor, String> schemas = new HashMap<>();

    private interface Writer {
        void write(Object value, JsonGenerator out) throws IOException;
    }

    private record Part(ObjectNode schema, Writer writer) {}

    ProtobufDecoder(RegistryClient.Registered registered) {
        this.file = ProtoFiles.link(registered);
    }

    @Override
    public String decode(byte[] bytes, JsonGenerator out) throws IOException {
        CodedInputStream in = CodedInputStream.newInstance(bytes);
        // The way to the message's type within its file. No steps stand for the first type.
        int steps = in.readSInt32();
        Descriptor type = file.getMessageTypes().get(steps == 0 ? 0 : in.readSInt32());
        for (int step = 1; step < steps; step++) {
            type = type.getNestedTypes().get(in.readSInt32());
        }
        if (type.getOptions().getMapEntry()) {
            throw new IOException("its indexes name the entry of a map, and no message");
        }
        Part message = messages.computeIfAbsent(type, root -> message(root, new HashSet<>()));
        message.writer.write(DynamicMessage.parseFrom(type, in), out);
        return schemas.computeIfAbsent(type, any -> message.schema.toString());
    }

    private static Object get(Object message, String field) {
        return ((Message) message)
                .getField(((Message) message).getDescriptorForType().findFieldByName(field));
    }

    private static long number(Object message, String field) {
        return ((Number) get(message, field)).longValue();
    }

    private static Part text(String logicalType, Function<Object, String> spelling) {
        return new Part(
                ConnectSchemas.named("string", logicalType), (value, out) -> out.writeString(spelling.apply(value)));
    }

    private static Part number(String type, String logicalType, Function<Object, Object> number) {
        return new Part(
                ConnectSchemas.named(type, logicalType),
                (value, out) -> out.writeNumber(number.apply(value).toString()));
    }

    /** @param above the types that it lies in */
    private static Part message(Descriptor type, Set<String> above) {
        String name = type.getFullName();
        if (name.matches("google\\.protobuf\\.(Double|Float|U?Int(32|64)|Bool|String|Bytes)Value")) {
            Part inner = single(type.findFieldByName("value"), above);
            return new Part(inner.schema, (value, out) -> inner.writer.write(get(value, "value"), out));
        }
        return switch (name) {
            case "google.protobuf.Timestamp" ->
                text(
                        ConnectSchemas.INSTANT,
                        value -> Instant.ofEpochSecond(number(value, "seconds"), number(value, "nanos"))
                                .toString());
            case "google.type.Date" ->
                number(
                        "int32",
                        ConnectSchemas.DATE,
                        value -> LocalDate.of((int) number(value, "year"), (int) number(value, "month"), (int)
                                        number(value, "day"))
                                .toEpochDay());
            case "google.type.TimeOfDay" ->
                number(
                        "int64",
                        "io.debezium.time.NanoTime",
                        value -> sinceMidnight(value).toNanos());
            case "google.type.DateTime" ->
                new Part(ConnectSchemas.of(""), (value, out) -> out.writeString(dateTime((Message) value)));
            case "google.type.Decimal" ->
                number(
                        "",
                        ConnectSchemas.ANY_DECIMAL,
                        value -> get(value, "value").equals("")
                                ? BigDecimal.ZERO
                                : new BigDecimal((String) get(value, "value")));
            case "confluent.type.Decimal" ->
                number("", ConnectSchemas.ANY_DECIMAL, value -> {
                    ByteString digits = (ByteString) get(value, "value");
                    return new BigDecimal(
                            digits.isEmpty() ? BigInteger.ZERO : new BigInteger(digits.toByteArray()),
                            (int) number(value, "scale"));
                });
            default ->
                above.contains(name)
                        ? text(
                                "",
                                value -> TextFormat.printer()
                                        .emittingSingleLine(true)
                                        .printToString((Message) value)
                                        .strip())
                        : struct(type, above);
        };
    }

    /** It has an offset, a zone or neither. The last is a time in the source's zone. */
    private static String dateTime(Message time) {
        LocalDateTime local = LocalDate.of(
                        (int) number(time, "year"), (int) number(time, "month"), (int) number(time, "day"))
                .atStartOfDay()
                .plus(sinceMidnight(time));
        String zone = (String) get(get(time, "time_zone"), "id");
        if (time.hasField(time.getDescriptorForType().findFieldByName("utc_offset"))) {
            return local.toInstant(ZoneOffset.ofTotalSeconds((int) number(get(time, "utc_offset"), "seconds")))
                    .toString();
        }
        return zone.isEmpty()
                ? DateTimeFormatter.ISO_LOCAL_DATE_TIME.format(local)
                : local.atZone(ZoneId.of(zone)).toInstant().toString();
    }

    private static Duration sinceMidnight(Object time) {
        return Duration.ofHours(number(time, "hours"))
                .plusMinutes(number(time, "minutes"))
                .plusSeconds(number(time, "seconds"))
                .plusNanos(number(time, "nanos"));
    }

    private static Part struct(Descriptor type, Set<String> above) {
        above.add(type.getFullName());
        List<Part> parts =
                type.getFields().stream().map(field -> field(field, above)).toList();
        above.remove(type.getFullName());
        Map<String, ObjectNode> fields = new LinkedHashMap<>();
        type.getFields().forEach(field -> fields.put(field.getName(), parts.get(field.getIndex()).schema));
        return new Part(ConnectSchemas.struct(fields), (value, out) -> {
            Message message = (Message) value;
            out.writeStartObject();
            for (FieldDescriptor field : type.getFields()) {
                out.writeFieldName(field.getName());
                if (field.hasPresence() && !message.hasField(field) && !field.hasDefaultValue()) {
                    out.writeNull();
                } else {
                    parts.get(field.getIndex()).writer.write(message.getField(field), out);
                }
            }
            out.writeEndObject();
        });
    }

    private static Part field(FieldDescriptor field, Set<String> above) {
        if (field.isMapField()) {
            Part keys = single(field.getMessageType().findFieldByName("key"), above);
            Part values = single(field.getMessageType().findFieldByName("value"), above);
            return list(ConnectSchemas.map(keys.schema, values.schema), (entry, out) -> {
                out.writeStartArray();
                keys.writer.write(get(entry, "key"), out);
                values.writer.write(get(entry, "value"), out);
                out.writeEndArray();
            });
        }
        Part single = single(field, above);
        return field.isRepeated() ? list(ConnectSchemas.array(single.schema), single.writer) : single;
    }

    private static Part list(ObjectNode schema, Writer items) {
        return new Part(schema, (value, out) -> {
            out.writeStartArray();
            for (Object item : (List<?>) value) {
                items.write(item, out);
            }
            out.writeEndArray();
        });
    }

    private static Part single(FieldDescriptor field, Set<String> above) {
        return switch (field.getType()) {
            case MESSAGE, GROUP -> message(field.getMessageType(), above);
            case STRING -> text("", Object::toString);
            case ENUM -> text("", value -> ((EnumValueDescriptor) value).getName());
            case BYTES ->
                new Part(
                        ConnectSchemas.of("bytes"),
                        (value, out) -> out.writeString(
                                Base64.getEncoder().encodeToString(((ByteString) value).toByteArray())));
            case BOOL -> new Part(ConnectSchemas.of("boolean"), (value, out) -> out.writeBoolean((Boolean) value));
            case FLOAT, DOUBLE -> number("double", "", value -> value);
            case UINT32, FIXED32 -> number("int64", "", value -> Integer.toUnsignedString((Integer) value));
            case UINT64, FIXED64 ->
                new Part(
                        ConnectSchemas.decimal(UNSIGNED_DIGITS, 0),
                        (value, out) -> out.writeNumber(Long.toUnsignedString((Long) value)));
            default -> number("int64", "", value -> value);
        };
    }
}
