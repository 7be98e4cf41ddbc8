package dev.varve.pipeline.ingest.format;

import dev.varve.lake.storage.Scratch;
import dev.varve.project.TablePosition;
import dev.varve.shared.schema.ColumnNames;
import dev.varve.shared.schema.ColumnType;
import dev.varve.shared.schema.Scalar;
import dev.varve.shared.text.Json;
import dev.varve.shared.text.Words;
import dev.varve.shared.text.Xml;
import java.io.CharConversionException;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.Reader;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.xml.XMLConstants;
import javax.xml.stream.XMLStreamConstants;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamReader;
import org.jspecify.annotations.Nullable;

/** The elements at one path of an XML document. Their attributes and children are the fields, and names go without their namespaces. */
final class XmlFile implements RowFile {
    private static final int ELEMENTS_TO_SEARCH = 100_000;

    private final Formats.Request request;
    private final List<String> path;

    /** The paths from a record to the elements that come more than once in some parent. They are arrays everywhere, also where there is one. */
    private final Set<List<String>> repeated = new HashSet<>();

    private final Map<String, ColumnType> known = new HashMap<>();
    private boolean knowsRepeats;
    private long characters;

    private XmlFile(Formats.Request request, List<String> path) {
        this.request = request;
        this.path = path;
    }

    static XmlFile open(Formats.Request request) throws IOException {
        Optional<String> records = request.intake().position().records();
        if (records.isEmpty()) {
            throw new XmlFile(request, List.of())
                    .without("it is XML, so the source must say which elements are its rows");
        }
        return new XmlFile(
                request,
                records.get().equals(TablePosition.TOP)
                        ? List.of("*")
                        : Stream.of(records.get().split("\\.", -1))
                                .map(name -> name.replaceFirst(".*:", ""))
                                .toList());
    }

    /** Walks the document, and stops at each element's start. */
    private final class Walk implements Closeable {
        private final Closeable source;
        private final XMLStreamReader xml;
        private final List<String> here = new ArrayList<>();

        Walk() throws IOException, XMLStreamException {
            if (request.intake().dialect().encoding().isPresent()) {
                Reader text = TextFile.open(request).reader();
                source = text;
                xml = Xml.reader(text);
            } else {
                InputStream bytes = TextFile.bytes(request.file());
                source = bytes;
                xml = Xml.reader(bytes);
            }
        }

        boolean advance() throws XMLStreamException {
            // Reading a record leaves the parser at that record's end.
            while (xml.hasNext()) {
                if (xml.isEndElement()) {
                    here.remove(here.size() - 1);
                }
                if (xml.next() == XMLStreamConstants.START_ELEMENT) {
                    here.add(xml.getLocalName());
                    return true;
                }
            }
            return false;
        }

        @Override
        public void close() throws IOException {
            source.close();
        }
    }

    private static IOException invalid(XMLStreamException cause) {
        String place = cause.getLocation() == null
                ? "it"
                : "line " + cause.getLocation().getLineNumber();
        return cause.getCause() instanceof IOException inner && !(inner instanceof CharConversionException)
                ? inner
                : new IOException(
                        "%s is not valid XML: %s. %s"
                                .formatted(
                                        place,
                                        Xml.brief(cause),
                                        Xml.brief(cause).contains("entity")
                                                ? "Varve reads no DTD, so have the file written without its entities"
                                                : "The file may be cut off; deliver it again"),
                        cause);
    }

    /** Returns a failure that names the likeliest path: the shortest that comes more than once. */
    private IOException without(String problem) throws IOException {
        Map<List<String>, Integer> counts = new LinkedHashMap<>();
        try (Walk walk = new Walk()) {
            for (int seen = 0;
                    seen < ELEMENTS_TO_SEARCH && counts.size() < FileLimits.COLUMNS && walk.advance();
                    seen++) {
                counts.merge(List.copyOf(walk.here), 1, Integer::sum);
            }
        } catch (XMLStreamException e) {
            return invalid(e);
        }
        String likeliest = Json.quote(String.join(
                ".",
                Collections.min(
                        counts.keySet(),
                        Comparator.comparing((List<String> found) -> counts.getOrDefault(found, 0) < 2)
                                .thenComparing(found -> Math.abs(found.size() - 2))
                                .thenComparing(found -> -counts.getOrDefault(found, 0)))));
        request.notes().suggest("records", likeliest, "These elements are the rows.");
        return new IOException("%s. %s records to their path, such as %s"
                .formatted(
                        problem,
                        path.isEmpty()
                                ? "Set"
                                : "If it is an error's answer, deliver it again. If it does have rows, set",
                        likeliest));
    }

    @Override
    public Cursor<FileRow> rows() throws IOException {
        if (!knowsRepeats) {
            try (Cursor<FileRow> rows = records()) {
                while (rows.next() != null) {
                    // Each record adds to what is known to repeat.
                }
            }
            knowsRepeats = true;
        }
        return records();
    }

    private Cursor<FileRow> records() throws IOException {
        try {
            Walk walk = new Walk();
            AtomicLong count = new AtomicLong();
            return Cursor.of(walk, () -> next(walk, count));
        } catch (XMLStreamException e) {
            throw invalid(e);
        }
    }

    private @Nullable FileRow next(Walk walk, AtomicLong count) throws IOException {
        boolean parentIsEmpty = false;
        try {
            while (walk.advance()) {
                if (walk.here.equals(path) || path.equals(List.of("*"))) {
                    long line = walk.xml.getLocation().getLineNumber();
                    characters = 0;
                    Cell.Fields row =
                            element(walk.xml, List.of(), name -> known.computeIfAbsent(name, request.known()::typeOf));
                    return new FileRow(
                            count.incrementAndGet(), line, row.names(), row.values(), null, null, () -> Cell.json(row));
                }
                List<String> parent = path.subList(0, path.size() - 1);
                parentIsEmpty = walk.here.equals(parent)
                        || (parentIsEmpty && walk.here.size() <= parent.size())
                        || (parentIsEmpty
                                && !walk.here.subList(0, parent.size()).equals(parent));
            }
        } catch (XMLStreamException e) {
            throw invalid(e);
        }
        // A document that has other elements in their place, as an error's answer does, must not pass for an empty
        // delivery.
        if (count.get() == 0 && !parentIsEmpty) {
            throw without("it has no records under " + String.join(".", path));
        }
        return null;
    }

    /** Returns the fields of the element that the parser stands at. Its own text goes by its own name, and an attribute whose name a child has gets an @. */
    private Cell.Fields element(XMLStreamReader xml, List<String> at, Function<String, ColumnType> types)
            throws IOException, XMLStreamException {
        String own = xml.getLocalName();
        Map<String, String> attributes = new LinkedHashMap<>();
        for (int i = 0; i < xml.getAttributeCount(); i++) {
            if (!XMLConstants.W3C_XML_SCHEMA_INSTANCE_NS_URI.equals(xml.getAttributeNamespace(i))) {
                attributes.put(xml.getAttributeLocalName(i), counted(xml.getAttributeValue(i), xml));
            }
        }
        Map<String, List<Cell.Fields>> children = new LinkedHashMap<>();
        StringBuilder text = new StringBuilder();
        while (xml.next() != XMLStreamConstants.END_ELEMENT) {
            if (xml.isStartElement()) {
                String name = counted(xml.getLocalName(), xml);
                ColumnType type =
                        types.apply(name) instanceof ColumnType.Array array ? array.element() : types.apply(name);
                children.computeIfAbsent(name, any -> new ArrayList<>())
                        .add(element(
                                xml,
                                below(at, name),
                                field -> type instanceof ColumnType.Struct struct
                                        ? struct.fields()
                                                .type(ColumnNames.normalize(field))
                                                .orElse(Scalar.UNKNOWN)
                                        : Scalar.UNKNOWN));
            } else if (xml.isCharacters()) {
                text.append(counted(xml.getText(), xml));
            }
        }
        Cell.Fields fields = new Cell.Fields(new ArrayList<>(), new ArrayList<>());
        if (children.isEmpty()
                ? !at.isEmpty() || attributes.isEmpty() || !text.toString().isBlank()
                : !text.toString().isBlank()) {
            add(fields, children.isEmpty() && !at.isEmpty() ? "" : own, text(text.toString()));
        }
        attributes.forEach((name, value) -> add(fields, children.containsKey(name) ? "@" + name : name, text(value)));
        children.forEach((name, all) -> addChild(fields, name, all, below(at, name), types.apply(name)));
        return fields;
    }

    private static List<String> below(List<String> at, String name) {
        return at.isEmpty()
                ? List.of(name)
                : Stream.concat(at.stream(), Stream.of(name)).toList();
    }

    /** A child without children has its text under an empty name. Its attributes become fields beside it, so that its shape does not depend on them. */
    private void addChild(Cell.Fields fields, String name, List<Cell.Fields> all, List<String> at, ColumnType type) {
        if (all.size() > 1) {
            repeated.add(at);
        }
        Cell.Fields only = all.get(0);
        if (repeated.contains(at) || type instanceof ColumnType.Array) {
            List<@Nullable Cell> items = new ArrayList<>();
            all.forEach(item -> items.add(
                    item.names().equals(List.of(""))
                            ? item.values().get(0)
                            : new Cell.Fields(
                                    item.names().stream()
                                            .map(field -> field.isEmpty() ? name : field)
                                            .toList(),
                                    item.values())));
            add(fields, name, new Cell.Items(items));
        } else if (only.names().contains("")) {
            IntStream.range(0, only.names().size())
                    .forEach(i -> add(
                            fields,
                            i == 0 ? name : name + "_" + only.names().get(i),
                            only.values().get(i)));
        } else {
            add(fields, name, only);
        }
    }

    private static void add(Cell.Fields fields, String name, @Nullable Cell value) {
        fields.names().add(name);
        fields.values().add(value);
    }

    private @Nullable Cell text(String given) {
        return given.isBlank()
                ? null
                : new Cell.Text(request.intake().dialect().trim() ? given.strip() : given, Cell.Origin.FIELD);
    }

    private String counted(String text, XMLStreamReader xml) throws IOException {
        characters += text.length();
        if (characters > FileLimits.RECORD_CHARACTERS) {
            throw new IOException(
                    "the record at line %s is longer than the limit of %s. Check that records names its rows"
                            .formatted(
                                    xml.getLocation().getLineNumber(),
                                    Words.count(FileLimits.RECORD_CHARACTERS, "character")));
        }
        return text;
    }

    @Override
    public Optional<Bulk> bulk(Scratch scratch, boolean padded) throws IOException {
        return FlatRecords.bulk(this, Cell.Origin.FIELD, scratch);
    }
}
