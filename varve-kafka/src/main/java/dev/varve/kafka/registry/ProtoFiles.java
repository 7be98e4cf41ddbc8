package dev.varve.kafka.registry;

import com.google.protobuf.Descriptors.DescriptorValidationException;
import com.google.protobuf.Descriptors.FileDescriptor;
import com.squareup.wire.schema.internal.parser.ProtoParser;
import io.apicurio.registry.utils.protobuf.schema.FileDescriptorUtils;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Parses a registered Protobuf schema. Registries give its text, and Protobuf's own library has no parser for that. */
final class ProtoFiles {
    /** What Confluent's serializers import, and never register.  */
    private static final Map<String, String> BUILT_IN = Map.of(
            "confluent/type/decimal.proto",
            "syntax = \"proto3\"; package confluent.type; message Decimal { bytes value = 1; uint32 precision = 2; int32 scale = 3; }",
            "confluent/meta.proto",
            """
            syntax = "proto3"; package confluent; import "google/protobuf/descriptor.proto";
            message Meta { string doc = 1; map<string, string> params = 2; repeated string tags = 3; }
            extend google.protobuf.FileOptions { Meta file_meta = 1088; }
            extend google.protobuf.MessageOptions { Meta message_meta = 1088; }
            extend google.protobuf.FieldOptions { Meta field_meta = 1088; }
            extend google.protobuf.EnumOptions { Meta enum_meta = 1088; }
            extend google.protobuf.EnumValueOptions { Meta enum_value_meta = 1088; }
            """);

    private final Map<String, String> texts = new LinkedHashMap<>();
    private final Map<String, FileDescriptor> files = new LinkedHashMap<>();

    private ProtoFiles() {}

    static FileDescriptor parse(RegistryClient.Registered registered) {
        ProtoFiles all = new ProtoFiles();
        BUILT_IN.forEach((name, text) -> {
            if (Stream.concat(Stream.of(registered.text()), registered.references().values().stream())
                    .anyMatch(importer -> importer.contains(name))) {
                all.add(name, text);
            }
        });
        registered.references().forEach(all::add);
        return all.add("registered.proto", registered.text());
    }

    private FileDescriptor add(String name, String text) {
        try {
            Optional<String> home =
                    Optional.ofNullable(ProtoParser.Companion.parse(FileDescriptorUtils.DEFAULT_LOCATION, text)
                            .getPackageName());
            FileDescriptor file = FileDescriptorUtils.protoFileToFileDescriptor(text, name, home, texts, files);
            texts.put(name, text);
            files.put(name, file);
            return file;
        } catch (DescriptorValidationException e) {
            throw new IllegalArgumentException(e.getMessage(), e);
        }
    }
}
