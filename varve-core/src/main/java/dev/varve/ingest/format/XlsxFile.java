package dev.varve.ingest.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.github.pjfanning.xlsx.SharedStringsImplementationType;
import com.github.pjfanning.xlsx.StreamingReader;
import com.github.pjfanning.xlsx.impl.StreamingSheetReader;
import dev.varve.error.Failure;
import dev.varve.text.Words;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipException;
import java.util.zip.ZipFile;
import javax.xml.stream.XMLInputFactory;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.apache.poi.openxml4j.opc.PackageRelationshipTypes;
import org.apache.poi.openxml4j.util.ZipSecureFile;
import org.apache.poi.poifs.crypt.Decryptor;
import org.apache.poi.poifs.filesystem.FileMagic;
import org.apache.poi.poifs.filesystem.POIFSFileSystem;
import org.apache.poi.ss.usermodel.Date1904Support;
import org.apache.poi.ss.usermodel.Row;
import org.apache.poi.ss.usermodel.Workbook;
import org.apache.poi.util.XMLHelper;
import org.jspecify.annotations.Nullable;

/** One sheet of a workbook. */
record XlsxFile(CellGrid grid) implements RowFile {
    static {
        // POI's own limits refuse workbooks that are merely repetitive, or have many sheets. FileLimits applies
        // instead.
        ZipSecureFile.setMinInflateRatio(Math.min(ZipSecureFile.getMinInflateRatio(), 0.001));
        ZipSecureFile.setMaxFileCount(Math.max(ZipSecureFile.getMaxFileCount(), 100_000));
        // The library passes over a CDATA section, unless its parser reports that as plain text.
        XMLInputFactory parsers = XMLHelper.newXMLInputFactory();
        parsers.setProperty(XMLInputFactory.IS_COALESCING, true);
        try {
            FieldUtils.writeDeclaredStaticField(StreamingSheetReader.class, "xmlInputFactory", parsers, true);
        } catch (IllegalAccessException e) {
            throw new IllegalStateException(e);
        }
    }

    static XlsxFile open(Formats.Request request) throws IOException {
        requireWorkbook(request.file());
        // In Strict Open XML, the library's lean table of texts adds to each one how it is pronounced.
        SharedStringsImplementationType texts = isStrict(request.file())
                ? SharedStringsImplementationType.POI_DEFAULT
                : SharedStringsImplementationType.POI_READ_ONLY;
        return new XlsxFile(new CellGrid(() -> sheetRows(request, texts), request));
    }

    private static boolean isStrict(Path file) throws IOException {
        try (ZipFile zip = new ZipFile(file.toFile())) {
            ZipEntry links = zip.getEntry("_rels/.rels");
            return links != null
                    && new String(zip.getInputStream(links).readNBytes(1 << 16), UTF_8)
                            .contains(PackageRelationshipTypes.STRICT_CORE_DOCUMENT);
        }
    }

    /** Says what a file is that only has the name of a workbook. */
    private static void requireWorkbook(Path file) throws IOException {
        FileMagic magic = FileMagic.valueOf(file.toFile());
        if (magic == FileMagic.OLE2) {
            throw new IOException(
                    isEncrypted(file)
                            ? "it is protected by a password. Save it without one"
                            : "it is in the old xls format. Save it as xlsx");
        }
        if (magic != FileMagic.OOXML) {
            throw new IOException(
                    "it is not a workbook, but %s under that name. Save it as xlsx, or set format to what it is"
                            .formatted(magic == FileMagic.HTML || magic == FileMagic.XML ? magic : "some other file"));
        }
        try (ZipFile zip = new ZipFile(file.toFile())) {
            FileLimits.checkUnpacked(
                    Files.size(file), zip.stream().mapToLong(ZipEntry::getSize).sum());
            if (zip.getEntry("xl/workbook.bin") != null || zip.getEntry("content.xml") != null) {
                throw new IOException("it is in the %s format. Save it as xlsx"
                        .formatted(zip.getEntry("content.xml") == null ? "xlsb" : "ods"));
            }
        } catch (ZipException | IllegalArgumentException e) {
            throw new IOException("it is not a whole xlsx workbook: it is cut off or damaged. Deliver it again", e);
        }
    }

    private static boolean isEncrypted(Path file) throws IOException {
        try (POIFSFileSystem parts = new POIFSFileSystem(file.toFile(), true)) {
            return parts.getRoot().hasEntry(Decryptor.DEFAULT_POIFS_ENTRY);
        } catch (RuntimeException e) {
            throw unreadable(e);
        }
    }

    private static IOException unreadable(RuntimeException cause) {
        return new IOException(
                "Varve cannot read it as a workbook (%s). If Excel opens it, save it there again"
                        .formatted(Words.shorten(Failure.messageOf(ExceptionUtils.getRootCause(cause))
                                .replaceAll("\\s+", " "))),
                cause);
    }

    private static Cursor<GridRow> sheetRows(Formats.Request request, SharedStringsImplementationType texts)
            throws IOException {
        Workbook book;
        // Given a file, the library opens it for writing too. Given a stream, it works on a copy.
        try (InputStream bytes = Files.newInputStream(request.file())) {
            book = StreamingReader.builder()
                    .bufferSize(1 << 16)
                    .setSharedStringsImplementationType(texts)
                    .open(bytes);
        } catch (RuntimeException e) {
            throw unreadable(e);
        }
        try {
            int skipped = request.intake().position().skipLeadingRows().orElse(0);
            SheetCells cells = new SheetCells(book instanceof Date1904Support dates && dates.isDate1904(), request);
            Iterator<Row> rows = book.getSheetAt(
                            sheet(book, request.intake().position().sheet()))
                    .rowIterator();
            return Cursor.of(book, () -> {
                try {
                    while (rows.hasNext()) {
                        Row row = rows.next();
                        if (row.getRowNum() >= skipped) {
                            return cells.row(row);
                        }
                    }
                    return null;
                } catch (RuntimeException e) {
                    throw unreadable(e);
                }
            });
        } catch (IOException | RuntimeException e) {
            book.close();
            throw e instanceof RuntimeException unknown ? unreadable(unknown) : (IOException) e;
        }
    }

    /** Returns the position of the sheet that the source names, or else of the first that is not hidden. */
    private static int sheet(Workbook book, Optional<String> name) throws IOException {
        List<String> names = IntStream.range(0, book.getNumberOfSheets())
                .mapToObj(book::getSheetName)
                .toList();
        if (name.isEmpty()) {
            return IntStream.range(0, names.size())
                    .filter(i -> !book.isSheetHidden(i) && !book.isSheetVeryHidden(i))
                    .findFirst()
                    .orElse(0);
        }
        int position = names.contains(name.get()) || !name.get().matches("[1-9]\\d?")
                ? names.indexOf(name.get())
                : Integer.parseInt(name.get()) - 1;
        if (position < 0 || position >= names.size()) {
            throw new IOException(
                    "it has no sheet %s. Set sheet to one of %s".formatted(Words.quote(name.get()), Words.list(names)));
        }
        return position;
    }

    @Override
    public Cursor<FileRow> rows() throws IOException {
        Cursor<FileRow> rows = grid.rows();
        return Cursor.of(rows, () -> {
            FileRow row = rows.next();
            if (row == null || row.cells().size() >= row.names().size()) {
                return row;
            }
            // A sheet does not store the empty cells at a row's end.
            List<@Nullable Cell> cells = new ArrayList<>(row.cells());
            while (cells.size() < row.names().size()) {
                cells.add(null);
            }
            return new FileRow(row.number(), row.line(), row.names(), cells, null, null, row.raw());
        });
    }

    @Override
    public Optional<List<String>> header() {
        return grid.header();
    }

    @Override
    public boolean mayGroupWithPoints() {
        return true;
    }
}
