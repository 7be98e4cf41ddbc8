package dev.varve.pipeline.ingest.workbook;

import static java.util.Objects.requireNonNullElse;

import dev.varve.pipeline.ingest.workbook.Workbook.StoredCell;
import dev.varve.pipeline.ingest.workbook.Workbook.StoredRow;
import dev.varve.shared.text.Xml;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamReader;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.math.NumberUtils;
import org.apache.poi.ss.util.CellReference;
import org.apache.poi.xssf.usermodel.XSSFRichTextString;
import org.jspecify.annotations.Nullable;

/** Streams one sheet of an {@link XlsxWorkbook}. The shared strings are read only as far as its cells need them. */
final class XlsxRows implements Workbook.Rows {
    private final XlsxWorkbook book;
    private final String part;
    private final OfficePackage parts;
    private final List<String> shared = new ArrayList<>();
    private @Nullable XMLStreamReader sheet;
    private @Nullable XMLStreamReader texts;
    private long line;

    XlsxRows(XlsxWorkbook book, String part) throws IOException {
        this.book = book;
        this.part = part;
        this.parts = OfficePackage.open(book.file());
    }

    @Override
    public @Nullable StoredRow next() throws IOException {
        try {
            sheet = sheet == null ? parts.read(part) : sheet;
            if (!advance(sheet, "row", "")) {
                // A part's checksum is tested at its end.
                while (texts != null && texts.hasNext()) {
                    texts.next();
                }
                return null;
            }
            line = NumberUtils.toLong(sheet.getAttributeValue(null, "r"), line + 1);
            List<StoredCell> cells = new ArrayList<>();
            while (advance(sheet, "c", "row")) {
                String place = sheet.getAttributeValue(null, "r");
                int column = place != null
                        ? CellReference.convertColStringToIndex(StringUtils.stripEnd(place, "0123456789$"))
                        : cells.isEmpty() ? 0 : cells.get(cells.size() - 1).column() + 1;
                cells.add(cell(sheet, column));
            }
            return new StoredRow(line, cells);
        } catch (XMLStreamException e) {
            throw new IOException("it is damaged (%s). Deliver it again".formatted(Xml.brief(e)), e);
        }
    }

    /** Moves to the next element of a name. Returns false at the end of the one that is to hold it, or of the document. */
    private static boolean advance(XMLStreamReader xml, String name, String within) throws XMLStreamException {
        while (xml.hasNext()) {
            xml.next();
            if ((xml.isStartElement() && xml.getLocalName().equals(name))
                    || (xml.isEndElement() && xml.getLocalName().equals(within))) {
                return xml.isStartElement();
            }
        }
        return false;
    }

    private StoredCell cell(XMLStreamReader xml, int column) throws IOException, XMLStreamException {
        String type = requireNonNullElse(xml.getAttributeValue(null, "t"), "n");
        int style = NumberUtils.toInt(requireNonNullElse(xml.getAttributeValue(null, "s"), "0"));
        Workbook.NumberFormat format =
                style >= 0 && style < book.styles().size() ? book.styles().get(style) : Workbook.NumberFormat.GENERAL;
        String value = "";
        boolean isFormula = false;
        for (xml.next(); !(xml.isEndElement() && xml.getLocalName().equals("c")); xml.next()) {
            String element = xml.isStartElement() ? xml.getLocalName() : "";
            isFormula |= element.equals("f");
            value = element.equals("v") ? xml.getElementText() : element.equals("is") ? richText(xml) : value;
        }
        if (value.isEmpty()) {
            return new StoredCell(
                    column,
                    isFormula && !type.equals("str") ? Workbook.Type.UNCOMPUTED : Workbook.Type.TEXT,
                    "",
                    format);
        }
        return switch (type) {
            case "n", "" -> new StoredCell(column, Workbook.Type.NUMBER, value.strip(), format);
            case "b" ->
                new StoredCell(
                        column,
                        Workbook.Type.BOOLEAN,
                        String.valueOf(value.strip().matches("1|(?i)true")),
                        format);
            case "d" -> new StoredCell(column, Workbook.Type.ISO_TIME, value.strip(), format);
            case "s" -> new StoredCell(column, Workbook.Type.TEXT, shared(Integer.parseInt(value.strip())), format);
            default -> new StoredCell(column, Workbook.Type.TEXT, unescaped(value), format);
        };
    }

    private String shared(int index) throws IOException, XMLStreamException {
        texts = texts == null ? parts.read(book.texts().orElse("of shared strings")) : texts;
        while (shared.size() <= index && advance(texts, "si", "")) {
            shared.add(unescaped(richText(texts)));
        }
        return shared.get(index);
    }

    /** Joins the runs of a text, less those that say how it is pronounced. */
    private static String richText(XMLStreamReader xml) throws XMLStreamException {
        String end = xml.getLocalName();
        StringBuilder text = new StringBuilder();
        for (xml.next(); !(xml.isEndElement() && xml.getLocalName().equals(end)); xml.next()) {
            if (xml.isStartElement() && xml.getLocalName().equals("rPh")) {
                advance(xml, "", "rPh");
            } else if (xml.isStartElement() && xml.getLocalName().equals("t")) {
                text.append(xml.getElementText());
            }
        }
        return text.toString();
    }

    /** Undoes escapes such as {@code _x000D_}. */
    private static String unescaped(String text) {
        return text.contains("_x") ? new XSSFRichTextString(text).getString() : text;
    }

    @Override
    public void close() {
        parts.close();
    }
}
