package dev.varve.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Map.entry;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import com.google.protobuf.DescriptorProtos.FileDescriptorProto;
import com.google.protobuf.DescriptorProtos.FileDescriptorSet;
import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.Descriptors.FileDescriptor;
import com.google.protobuf.DynamicMessage;
import com.google.protobuf.TextFormat;
import dev.varve.Servers;
import dev.varve.Story;
import dev.varve.kafka.registry.RegistryRecords;
import dev.varve.shared.sql.Sql;
import java.io.InputStream;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;

/** Draws .proto files, has Protobuf's own compiler read them, and draws messages of their types. */
final class RandomProtobuf {
    private static final List<String> WELL_KNOWN = List.of(
            "google/protobuf/descriptor",
            "google/protobuf/timestamp",
            "google/protobuf/duration",
            "google/protobuf/wrappers",
            "google/type/date",
            "google/type/datetime",
            "google/type/decimal",
            "google/type/money",
            "confluent/type/decimal");
    private static final List<String> SCALARS = List.of(
            "double",
            "float",
            "int32",
            "int64",
            "uint32",
            "uint64",
            "sint32",
            "sint64",
            "fixed32",
            "fixed64",
            "sfixed32",
            "sfixed64",
            "bool",
            "string",
            "bytes");

    final Map<String, String> files = new LinkedHashMap<>();
    private final Random random;
    private final List<String> types = new ArrayList<>(List.of(
            "google.protobuf.Timestamp",
            "google.protobuf.Int64Value",
            "google.type.Date",
            "google.type.DateTime",
            "google.type.Decimal",
            "google.type.Money",
            "confluent.type.Decimal"));
    private String syntax;
    private int names;

    /** The last of its files is the registered one, which imports the others. */
    RandomProtobuf(Random random) {
        this.random = random;
        files.put(
                "options.proto",
                "syntax = 'proto3'; import 'google/protobuf/descriptor.proto'; extend google.protobuf.FieldOptions { string note = 50001; }");
        file("common/money.proto", pick(List.of("shop", "shop.common")), "");
        file("order.proto", "shop", "import 'common/money.proto';\n");
    }

    private <T> T pick(List<T> values) {
        return values.get(random.nextInt(values.size()));
    }

    private void file(String name, String home, String imports) {
        syntax = pick(List.of("proto2", "proto3", "2023", "2024"));
        String head =
                "// It's an edition = \"2023\" only below.\n%s = \"%s\";\npackage %s;\nimport \"options.proto\";\n%s"
                        .formatted(isEdition() ? "edition" : "syntax", syntax, home, imports);
        files.put(
                name,
                head
                        + WELL_KNOWN.stream()
                                .map(known -> "import \"" + known + ".proto\";\n")
                                .collect(joining())
                        + IntStream.range(0, 1 + random.nextInt(3))
                                .mapToObj(i -> "enum E%s { A%1$s = 0; B%1$s = 7; }\n".formatted(declareEnum(home))
                                        + message(home, 0))
                                .collect(joining()));
    }

    private int declareEnum(String home) {
        // A closed enum cannot be used in proto3.
        if (!syntax.equals("proto2")) {
            types.add(home + ".E" + names);
        }
        return names++;
    }

    private boolean isEdition() {
        return syntax.startsWith("20");
    }

    private String message(String scope, int depth) {
        String name = "M" + names++;
        StringBuilder body = new StringBuilder(isEdition() ? "reserved gone, lost;\n" : "reserved \"gone\";\n");
        for (int number = 1, count = 1 + random.nextInt(6); number <= count; number++) {
            body.append(field(number))
                    .append(depth < 2 && random.nextInt(4) == 0 ? message(scope + "." + name, depth + 1) : "");
        }
        types.add(pick(List.of("", ".")) + scope + "." + name);
        return "%smessage %s {\n%s}\n".formatted(syntax.equals("2024") ? "export " : "", name, body);
    }

    private String field(int number) {
        boolean isScalar = random.nextBoolean();
        String type = pick(isScalar ? SCALARS : types);
        String field = "%s f%s = %2$s [(note) = \"reserved a;\"%%s];".formatted(type, number);
        String feature = !isEdition() || random.nextBoolean()
                ? ""
                : isScalar
                        ? pick(List.of(
                                ", features.field_presence = IMPLICIT", ", features = {field_presence: IMPLICIT}"))
                        : type.matches(".*M\\d+") ? ", features.message_encoding = DELIMITED" : "";
        return switch (random.nextInt(6)) {
                    case 0 -> "repeated " + field.formatted("");
                    case 1 -> "map<%s, %s> f%s = %3$s;".formatted(pick(List.of("string", "int32")), type, number);
                    case 2 -> "oneof o%s { %s }".formatted(number, field.formatted(""));
                    default ->
                        (syntax.equals("proto2") || (syntax.equals("proto3") && random.nextBoolean())
                                        ? "optional "
                                        : "")
                                + field.formatted(
                                        type.equals("sint64") && syntax.equals("proto2") ? ", default = -5" : feature);
                }
                + "\n";
    }

    FileDescriptor compile(Story story) throws Exception {
        for (String known : WELL_KNOWN) {
            try (InputStream text = RegistryRecords.class.getResourceAsStream(
                    (known.startsWith("google") ? "/" : "") + known + ".proto")) {
                story.write("proto/" + known + ".proto", text.readAllBytes());
            }
        }
        files.forEach((name, text) -> story.write("proto/" + name, text));
        Process compiler = new ProcessBuilder(
                        Servers.program("protoc").toString(), "--include_imports", "-o", "all", "order.proto")
                .directory(story.root().resolve("proto").toFile())
                .redirectErrorStream(true)
                .start();
        String said = new String(compiler.getInputStream().readAllBytes(), UTF_8);
        assertThat(compiler.waitFor()).as(said).isZero();
        Map<String, FileDescriptor> linked = new HashMap<>();
        for (FileDescriptorProto file : FileDescriptorSet.parseFrom(
                        Files.readAllBytes(story.root().resolve("proto/all")))
                .getFileList()) {
            linked.put(
                    file.getName(),
                    FileDescriptor.buildFrom(
                            file,
                            file.getDependencyList().stream().map(linked::get).toArray(FileDescriptor[]::new)));
        }
        return linked.get("order.proto");
    }

    DynamicMessage value(Descriptor type, String path, Facts facts) throws TextFormat.ParseException {
        DynamicMessage.Builder message = DynamicMessage.newBuilder(type);
        String known = wellKnown(type, path, facts);
        TextFormat.merge(known, message);
        for (FieldDescriptor field : known.isEmpty() ? type.getFields() : List.<FieldDescriptor>of()) {
            String own = path.isEmpty() ? field.getName() : "(" + path + ")." + field.getName();
            if (field.isRepeated()) {
                for (int i = 1,
                                count =
                                        facts.number(
                                                (field.isMapField() ? "cardinality(" : "len(") + own + ")",
                                                random.nextInt(3));
                        i <= count;
                        i++) {
                    message.addRepeatedField(
                            field,
                            field.isMapField()
                                    ? entry(field.getMessageType(), own, i, facts)
                                    : single(field, "(" + own + ")[" + i + "]", facts));
                }
            } else if (field.hasPresence() && random.nextInt(3) == 0) {
                facts.is(own, field.hasDefaultValue() ? "-5" : "null", "");
            } else {
                message.setField(field, single(field, own, facts));
            }
        }
        return message.build();
    }

    private DynamicMessage entry(Descriptor type, String path, int number, Facts facts)
            throws TextFormat.ParseException {
        FieldDescriptor key = type.findFieldByName("key");
        FieldDescriptor value = type.findFieldByName("value");
        boolean isText = key.getType() == FieldDescriptor.Type.STRING;
        return DynamicMessage.newBuilder(type)
                .setField(key, isText ? "Key " + number : number)
                .setField(
                        value,
                        single(value, "(%s)[%s]".formatted(path, isText ? "'Key " + number + "'" : number), facts))
                .build();
    }

    /** Returns a value in Protobuf's text format, or nothing for a type that is read field by field. */
    private String wellKnown(Descriptor type, String path, Facts facts) {
        return switch (type.getFullName()) {
            case "google.protobuf.Timestamp" -> {
                Instant time = facts.instant(path, ChronoUnit.MICROS);
                yield "seconds: %s nanos: %s".formatted(time.getEpochSecond(), time.getNano());
            }
            case "google.type.DateTime" ->
                "year: %1$tY month: 0x%2$x day: %1$te hours: %1$tk minutes: 0x%3$x utc_offset {seconds: 3600}"
                        .formatted(
                                dateTime(facts.instant(path, ChronoUnit.MINUTES).atOffset(ZoneOffset.ofHours(1))));
            case "google.type.Date" ->
                "year: %1$tY month: %2$s day: %1$te"
                        .formatted(dateTime(facts.date(path).atStartOfDay().atOffset(ZoneOffset.UTC)));
            case "google.protobuf.Int64Value" -> "value: " + facts.number(path, facts.whole());
            case "google.type.Decimal" ->
                "value: '" + facts.number(path, BigDecimal.valueOf(random.nextInt(), 2)) + "'";
            case "confluent.type.Decimal" ->
                "scale: 3 value: '"
                        + TextFormat.escapeBytes(facts.number(path, BigDecimal.valueOf(random.nextInt(), 3))
                                .unscaledValue()
                                .toByteArray())
                        + "'";
            default -> "";
        };
    }

    private static Object[] dateTime(OffsetDateTime time) {
        return new Object[] {time, time.getMonthValue(), time.getMinute()};
    }

    private Object single(FieldDescriptor field, String path, Facts facts) throws TextFormat.ParseException {
        long whole = facts.whole();
        return switch (field.getType()) {
            case MESSAGE, GROUP -> value(field.getMessageType(), path, facts);
            case ENUM ->
                facts.is(
                        path,
                        Sql.text(field.getEnumType()
                                .getValues()
                                .get((int) whole & 1)
                                .getName()),
                        field.getEnumType().getValues().get((int) whole & 1));
            case STRING -> facts.text(path);
            case BYTES -> ByteString.copyFrom(facts.bytes(path, random.nextInt(4)));
            case BOOL -> facts.number(path, random.nextBoolean());
            case FLOAT -> facts.number(path, (float) facts.fraction());
            case DOUBLE -> facts.number(path, facts.fraction());
            case UINT32, FIXED32 -> facts.is(path, Integer.toUnsignedString((int) whole), (int) whole);
            case UINT64, FIXED64 -> facts.is(path, Long.toUnsignedString(whole), whole);
            case INT32, SINT32, SFIXED32 -> facts.number(path, (int) whole);
            default -> facts.number(path, whole);
        };
    }
}
