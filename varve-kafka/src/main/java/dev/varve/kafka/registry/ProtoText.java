package dev.varve.kafka.registry;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNullElse;

import com.google.protobuf.DescriptorProtos.DescriptorProto;
import com.google.protobuf.DescriptorProtos.Edition;
import com.google.protobuf.DescriptorProtos.EnumDescriptorProto;
import com.google.protobuf.DescriptorProtos.FeatureSet;
import com.google.protobuf.DescriptorProtos.FieldDescriptorProto;
import com.google.protobuf.DescriptorProtos.FileDescriptorProto;
import com.google.protobuf.TextFormat;
import com.squareup.wire.schema.Field;
import com.squareup.wire.schema.Location;
import com.squareup.wire.schema.internal.parser.EnumElement;
import com.squareup.wire.schema.internal.parser.FieldElement;
import com.squareup.wire.schema.internal.parser.GroupElement;
import com.squareup.wire.schema.internal.parser.MessageElement;
import com.squareup.wire.schema.internal.parser.OneOfElement;
import com.squareup.wire.schema.internal.parser.OptionElement;
import com.squareup.wire.schema.internal.parser.ProtoFileElement;
import com.squareup.wire.schema.internal.parser.ProtoParser;
import com.squareup.wire.schema.internal.parser.TypeElement;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Turns the text of a .proto file into what Protobuf's library takes, which has no parser for it. Wire parses it, as it does for Confluent's registry.
 * Only what decides how a record is read is kept, so services, extensions and custom options are left out.
 */
final class ProtoText {
    private static final String BLANK = "(?:\\s|//[^\\n]*+|/\\*.*?\\*/)*+";
    private static final Pattern EDITION = Pattern.compile("(?s)" + BLANK + "(edition\\s*=\\s*[\"'](\\w+)[\"'])");

    /** What editions have added to the grammar. Comments and strings match first, and stay as they are. */
    private static final Pattern NEWER_GRAMMAR = Pattern.compile(
            "(?s)(?<kept>//[^\\n]*+|/\\*.*?\\*/|\"(?:[^\"\\\\]++|\\\\.)*+\"|'(?:[^'\\\\]++|\\\\.)*+')"
                    + "|\\b(?:(?:export|local)\\s+(?=message\\b|enum\\b)|reserved\\s+[A-Za-z_][\\w\\s,]*+;|import\\s+option\\s+\\S+?\\s*;|features\\.(?=\\())");

    private static final Pattern MAP = Pattern.compile("map<(.+), (.+)>");
    private static final Pattern SCALAR =
            Pattern.compile("double|float|(s|u)?int(32|64)|s?fixed(32|64)|bool|string|bytes");

    private ProtoText() {}

    static FileDescriptorProto parse(String name, String text) {
        Matcher edition = EDITION.matcher(text);
        boolean hasEdition = edition.lookingAt();
        ProtoFileElement parsed =
                ProtoParser.Companion.parse(Location.get(name), hasEdition ? asProto3(text, edition) : text);
        FileDescriptorProto.Builder file = FileDescriptorProto.newBuilder()
                .setName(name)
                .setPackage(requireNonNullElse(parsed.getPackageName(), ""));
        if (hasEdition) {
            file.setSyntax("editions")
                    .setEdition(
                            Optional.ofNullable(Edition.getDescriptor().findValueByName("EDITION_" + edition.group(2)))
                                    .map(Edition::valueOf)
                                    .orElseThrow(() -> new IllegalArgumentException("it is of the edition "
                                            + edition.group(2) + ", which this Varve does not know")));
            features(parsed.getOptions())
                    .ifPresent(features -> file.getOptionsBuilder().setFeatures(features));
        } else if (parsed.getSyntax() != null) {
            file.setSyntax(parsed.getSyntax().toString());
        }
        IntStream.range(0, parsed.getPublicImports().size()).forEach(file::addPublicDependency);
        Stream.of(parsed.getPublicImports(), parsed.getImports(), parsed.getWeakImports())
                .forEach(file::addAllDependency);
        boolean isProto3 = file.getSyntax().equals("proto3");
        types(parsed.getTypes(), isProto3, file::addMessageType, file::addEnumType);
        return file.build();
    }

    /** Wire knows no editions. Their grammar is that of proto3, with a few additions that do not change how a record is read. */
    private static String asProto3(String text, MatchResult edition) {
        String older = text.substring(0, edition.start(1)) + "syntax = \"proto3\"" + text.substring(edition.end(1));
        Matcher newer = NEWER_GRAMMAR.matcher(older);
        return newer.replaceAll(found -> found.group(1) == null ? "" : "$1");
    }

    private static void types(
            List<TypeElement> types,
            boolean isProto3,
            Consumer<DescriptorProto> messages,
            Consumer<EnumDescriptorProto> enums) {
        for (TypeElement type : types) {
            if (type instanceof MessageElement message) {
                messages.accept(message(message, isProto3));
            } else if (type instanceof EnumElement values) {
                enums.accept(enumeration(values));
            }
        }
    }

    private static EnumDescriptorProto enumeration(EnumElement element) {
        EnumDescriptorProto.Builder values = EnumDescriptorProto.newBuilder().setName(element.getName());
        element.getConstants()
                .forEach(constant ->
                        values.addValueBuilder().setName(constant.getName()).setNumber(constant.getTag()));
        features(element.getOptions())
                .ifPresent(features -> values.getOptionsBuilder().setFeatures(features));
        return values.build();
    }

    /** The messages that the text declares come first, since a record's indexes count those alone. */
    private static DescriptorProto message(MessageElement element, boolean isProto3) {
        DescriptorProto.Builder message = DescriptorProto.newBuilder().setName(element.getName());
        types(element.getNestedTypes(), isProto3, message::addNestedType, message::addEnumType);
        if (element.getOptions().stream()
                .anyMatch(option -> option.getName().equals("map_entry")
                        && option.getValue().equals("true"))) {
            message.getOptionsBuilder().setMapEntry(true);
        }
        element.getFields().forEach(field -> add(message, field));
        element.getGroups().forEach(group -> add(message, group));
        for (OneOfElement choice : element.getOneOfs()) {
            int index = message.getOneofDeclCount();
            message.addOneofDeclBuilder().setName(choice.getName());
            choice.getFields().forEach(field -> add(message, field).setOneofIndex(index));
            choice.getGroups().forEach(group -> add(message, group).setOneofIndex(index));
        }
        for (int i = 0; isProto3 && i < element.getFields().size(); i++) {
            if (element.getFields().get(i).getLabel() == Field.Label.OPTIONAL) {
                message.getFieldBuilder(i).setProto3Optional(true).setOneofIndex(message.getOneofDeclCount());
                message.addOneofDeclBuilder().setName("_optional_" + i);
            }
        }
        return message.build();
    }

    private static FieldDescriptorProto.Builder add(DescriptorProto.Builder message, FieldElement element) {
        Matcher map = MAP.matcher(element.getType());
        if (map.matches()) {
            DescriptorProto.Builder entry = message.addNestedTypeBuilder().setName("Map" + element.getTag() + "_Entry");
            entry.getOptionsBuilder().setMapEntry(true);
            field(entry, "key", 1, null, map.group(1));
            field(entry, "value", 2, null, map.group(2));
            return field(message, element.getName(), element.getTag(), Field.Label.REPEATED, entry.getName());
        }
        FieldDescriptorProto.Builder field =
                field(message, element.getName(), element.getTag(), element.getLabel(), element.getType());
        Optional.ofNullable(element.getDefaultValue())
                .map(value ->
                        element.getType().equals("bytes") ? TextFormat.escapeBytes(value.getBytes(ISO_8859_1)) : value)
                .ifPresent(field::setDefaultValue);
        features(element.getOptions())
                .ifPresent(features -> field.getOptionsBuilder().setFeatures(features));
        return field;
    }

    private static FieldDescriptorProto.Builder add(DescriptorProto.Builder message, GroupElement group) {
        DescriptorProto.Builder type = message.addNestedTypeBuilder().setName(group.getName());
        group.getFields().forEach(field -> add(type, field));
        return field(
                        message,
                        group.getName().toLowerCase(Locale.ROOT),
                        group.getTag(),
                        group.getLabel(),
                        group.getName())
                .setType(FieldDescriptorProto.Type.TYPE_GROUP);
    }

    /** The library finds a named type by Protobuf's rules of scope, and tells a message from an enum. */
    private static FieldDescriptorProto.Builder field(
            DescriptorProto.Builder message, String name, int number, Field.@Nullable Label label, String type) {
        FieldDescriptorProto.Builder field = message.addFieldBuilder()
                .setName(name)
                .setNumber(number)
                .setLabel(
                        label == Field.Label.REPEATED
                                ? FieldDescriptorProto.Label.LABEL_REPEATED
                                : label == Field.Label.REQUIRED
                                        ? FieldDescriptorProto.Label.LABEL_REQUIRED
                                        : FieldDescriptorProto.Label.LABEL_OPTIONAL);
        return SCALAR.matcher(type).matches()
                ? field.setType(FieldDescriptorProto.Type.valueOf("TYPE_" + type.toUpperCase(Locale.ROOT)))
                : field.setTypeName(type);
    }

    /** A feature is set as {@code features.name = VALUE}, or within {@code features = {…}}. */
    private static Optional<FeatureSet> features(List<OptionElement> options) {
        Map<String, String> given = new HashMap<>();
        for (OptionElement option : options) {
            if (option.getName().equals("features") && option.getValue() instanceof Map<?, ?> all) {
                all.forEach((name, value) -> given.put(
                        "features." + name,
                        String.valueOf(value instanceof OptionElement.OptionPrimitive word ? word.getValue() : value)));
            } else if (!option.isParenthesized()) {
                given.put(option.getName(), option.getValue().toString());
            }
        }
        FeatureSet.Builder features = FeatureSet.newBuilder();
        FeatureSet.getDescriptor()
                .getFields()
                .forEach(feature -> Optional.ofNullable(given.get("features." + feature.getName()))
                        .map(value -> feature.getEnumType().findValueByName(value))
                        .ifPresent(value -> features.setField(feature, value)));
        return Optional.of(features.build()).filter(set -> set.getSerializedSize() > 0);
    }
}
