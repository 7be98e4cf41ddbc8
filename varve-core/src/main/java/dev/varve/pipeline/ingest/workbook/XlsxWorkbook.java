package dev.varve.pipeline.ingest.workbook;

import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import javax.xml.stream.XMLStreamConstants;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamReader;
import org.apache.commons.lang3.math.NumberUtils;

/**
 * A workbook in Office Open XML (ECMA-376, part 1), strict or not. POI opens the package, and its parts are streamed as XML, which keeps each number's digits. Elements go by their local names, which the two forms share.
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

    private interface Visitor {
        void element(String name, XMLStreamReader xml) throws XMLStreamException;
    }

    public static XlsxWorkbook open(Path file) throws IOException, XMLStreamException {
        try (OfficePackage parts = OfficePackage.open(file)) {
            String main = parts.main();
            Map<String, String> links = parts.linksOf(main);
            List<Sheet> sheets = new ArrayList<>();
            List<String> ofSheets = new ArrayList<>();
            AtomicBoolean from1904 = new AtomicBoolean();
            visit(parts.read(main), (name, xml) -> {
                if (name.equals("workbookPr") && attribute(xml, "date1904").matches("1|true")) {
                    from1904.set(true);
                }
                String part = links.get(attribute(xml, "id"));
                if (name.equals("sheet") && part != null) {
                    sheets.add(new Sheet(
                            attribute(xml, "name"), attribute(xml, "state").matches("hidden|veryHidden")));
                    ofSheets.add(part);
                }
            });
            Optional<String> styles = parts.related(main, "styles");
            return new XlsxWorkbook(
                    file,
                    sheets,
                    from1904.get(),
                    ofSheets,
                    parts.related(main, "sharedStrings"),
                    styles.isEmpty() ? List.of() : styles(parts.read(styles.get())));
        }
    }

    private static String attribute(XMLStreamReader xml, String name) {
        return requireNonNullElse(xml.getAttributeValue(null, name), "");
    }

    private static List<NumberFormat> styles(XMLStreamReader part) throws XMLStreamException {
        Map<Integer, String> patterns = new HashMap<>();
        List<NumberFormat> styles = new ArrayList<>();
        AtomicBoolean ofCells = new AtomicBoolean();
        visit(part, (name, xml) -> {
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

    private static void visit(XMLStreamReader xml, Visitor visitor) throws XMLStreamException {
        while (xml.hasNext()) {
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
