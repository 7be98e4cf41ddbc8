package dev.varve.kafka.registry;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.protobuf.DescriptorProtos.FileDescriptorProto;
import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.Descriptors.DescriptorValidationException;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.Descriptors.FileDescriptor;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

/** Links a registered Protobuf schema with the files that it imports. */
final class ProtoFiles {
    /** Serializers import these, and never register them. Google's libraries carry the text of theirs. */
    private static final Pattern WELL_KNOWN = Pattern.compile("(google|confluent)(/\\w+)+\\.proto");

    private final Map<String, String> references;
    private final Map<String, Optional<FileDescriptor>> linked = new HashMap<>();

    private ProtoFiles(Map<String, String> references) {
        this.references = references;
    }

    static FileDescriptor link(RegistryClient.Registered registered) {
        return new ProtoFiles(registered.references()).link("the registered schema", registered.text());
    }

    private FileDescriptor link(String name, String text) {
        FileDescriptorProto file = ProtoText.parse(name, text);
        try {
            // A file that is not to be had may only declare options. Any type that a field takes from it is reported.
            FileDescriptor linkedFile = FileDescriptor.buildFrom(
                    file,
                    file.getDependencyList().stream()
                            .flatMap(imported -> imported(imported).stream())
                            .toArray(FileDescriptor[]::new),
                    true);
            linkedFile.getMessageTypes().forEach(ProtoFiles::requireKnownTypes);
            return linkedFile;
        } catch (DescriptorValidationException e) {
            throw new IllegalArgumentException(e.getMessage(), e);
        }
    }

    /** Where imports may be missing, the library puts an empty message in the place of a type that it cannot find. */
    private static void requireKnownTypes(Descriptor message) {
        message.getNestedTypes().forEach(ProtoFiles::requireKnownTypes);
        for (FieldDescriptor field : message.getFields()) {
            if (field.getJavaType() == FieldDescriptor.JavaType.MESSAGE
                    && field.getMessageType().getFile().getName().endsWith(".placeholder.proto")) {
                throw new IllegalArgumentException("the type %s of %s is in no file that the schema refers to"
                        .formatted(field.toProto().getTypeName(), field.getFullName()));
            }
        }
    }

    private Optional<FileDescriptor> imported(String name) {
        // The entry also ends a circle of imports.
        if (linked.putIfAbsent(name, Optional.empty()) == null) {
            linked.put(
                    name,
                    Optional.ofNullable(references.get(name))
                            .or(() -> wellKnown(name))
                            .map(text -> link(name, text)));
        }
        return requireNonNull(linked.get(name));
    }

    private static Optional<String> wellKnown(String name) {
        try (InputStream text = WELL_KNOWN.matcher(name).matches()
                ? ProtoFiles.class.getResourceAsStream(name.startsWith("google") ? "/" + name : name)
                : null) {
            return text == null ? Optional.empty() : Optional.of(new String(text.readAllBytes(), UTF_8));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
