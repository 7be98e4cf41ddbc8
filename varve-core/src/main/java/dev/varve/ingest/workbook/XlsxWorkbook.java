package dev.varve.ingest.workbook;

import static java.util.Objects.requireNonNullElse;

import dev.varve.storage.ZipEntries;
import dev.varve.text.Xml;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import javax.xml.stream.XMLStreamConstants;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamReader;
import org.apache.commons.compress.archivers.zip.ZipArchiveEntry;
import org.apache.commons.compress.archivers.zip.ZipFile;
import org.apache.commons.io.FilenameUtils;
import org.apache.commons.lang3.math.NumberUtils;

/**
 * A workbook in Office Open XML (ECMA-376, part 1), strict or not. Elements go by their local names, which the two forms share.
 *
 * <p>POI's readers of this format are not used, since they pass each number through a double, and refuse a repetitive sheet by a limit that
 * holds for the whole process.
 *
 * @param parts the name in the archive of each sheet
 * @param texts that of the shared strings
 * @param styles by a cell's {@code s}
 */
public record XlsxWorkbook(
        Path file,
        List<Sheet> sheets,
        boolean countsFrom1904,
        List<String> parts,
        Optional<String> texts,
        List<NumberFormat> styles)
        implements Workbook {
    private record Link(String id, String type, String part) {}

    private interface Visitor {
        void element(String name, XMLStreamReader xml) throws XMLStreamException;
    }

    public static XlsxWorkbook open(Path file) throws IOException, XMLStreamException {
        try (ZipFile zip = ZipFile.builder().setPath(file).get()) {
            String main = part(links(zip, ""), "officeDocument")
                    .orElseThrow(
                            () -> new IOException("it is an archive, and no workbook. Give it the extension .zip"));
            List<Link> links = links(zip, main);
            List<Sheet> sheets = new ArrayList<>();
            List<String> parts = new ArrayList<>();
            AtomicBoolean from1904 = new AtomicBoolean();
            visit(zip, main, (name, xml) -> {
                if (name.equals("workbookPr") && attribute(xml, "date1904").matches("1|true")) {
                    from1904.set(true);
                }
                links.stream()
                        .filter(link -> name.equals("sheet") && link.id.equals(attribute(xml, "id")))
                        .limit(1)
                        .forEach(link -> {
                            sheets.add(new Sheet(
                                    attribute(xml, "name"),
                                    attribute(xml, "state").matches("hidden|veryHidden")));
                            parts.add(link.part);
                        });
            });
            Optional<String> styles = part(links, "styles");
            return new XlsxWorkbook(
                    file,
                    sheets,
                    from1904.get(),
                    parts,
                    part(links, "sharedStrings"),
                    styles.isEmpty() ? List.of() : styles(zip, styles.get()));
        }
    }

    private static String attribute(XMLStreamReader xml, String name) {
        return requireNonNullElse(xml.getAttributeValue(null, name), "");
    }

    private static Optional<String> part(List<Link> links, String type) {
        return links.stream()
                .filter(link -> link.type.endsWith("/" + type))
                .map(Link::part)
                .findFirst();
    }

    private static List<Link> links(ZipFile zip, String from) throws IOException, XMLStreamException {
        String folder = FilenameUtils.getPath(from);
        String list = folder + "_rels/" + FilenameUtils.getName(from) + ".rels";
        List<Link> links = new ArrayList<>();
        if (entry(zip, list).isPresent()) {
            visit(zip, list, (name, xml) -> {
                String target = attribute(xml, "Target");
                String part = requireNonNullElse(
                        FilenameUtils.normalize(target.startsWith("/") ? target.substring(1) : folder + target, true),
                        "");
                links.add(new Link(attribute(xml, "Id"), attribute(xml, "Type"), part));
            });
        }
        // Some programs name a part that they have not written.
        links.removeIf(link -> link.type.matches(".*/(styles|sharedStrings)")
                && entry(zip, link.part).isEmpty());
        return links;
    }

    private static List<NumberFormat> styles(ZipFile zip, String part) throws IOException, XMLStreamException {
        Map<Integer, String> patterns = new HashMap<>();
        List<NumberFormat> styles = new ArrayList<>();
        AtomicBoolean ofCells = new AtomicBoolean();
        visit(zip, part, (name, xml) -> {
            int id = NumberUtils.toInt(attribute(xml, "numFmtId"));
            switch (name) {
                case "numFmt" -> patterns.putIfAbsent(id, attribute(xml, "formatCode"));
                case "cellXfs", "cellStyleXfs" -> ofCells.set(name.equals("cellXfs"));
                default ->
                    Stream.of(id)
                            .filter(any -> name.equals("xf") && ofCells.get())
                            .forEach(any -> styles.add(NumberFormat.of(id, patterns)));
            }
        });
        return styles;
    }

    private static Optional<ZipArchiveEntry> entry(ZipFile zip, String part) {
        return Optional.ofNullable(zip.getEntry(part))
                .or(() -> Collections.list(zip.getEntries()).stream()
                        .filter(entry -> entry.getName().replace('\\', '/').equalsIgnoreCase(part))
                        .findFirst());
    }

    static XMLStreamReader read(ZipFile zip, String part) throws IOException, XMLStreamException {
        return Xml.reader(ZipEntries.checked(
                zip,
                entry(zip, part)
                        .orElseThrow(() -> new IOException(
                                "it is damaged, since its part " + part + " is missing. Deliver it again"))));
    }

    private static void visit(ZipFile zip, String part, Visitor visitor) throws IOException, XMLStreamException {
        for (XMLStreamReader xml = read(zip, part); xml.hasNext(); ) {
            if (xml.next() == XMLStreamConstants.START_ELEMENT) {
                visitor.element(xml.getLocalName(), xml);
            }
        }
    }

    @Override
    public Rows rows(int sheet) throws IOException {
        return new XlsxRows(this, parts.get(sheet));
    }
}
