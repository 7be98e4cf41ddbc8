package dev.varve.pipeline.ingest.format;

import dev.varve.pipeline.ingest.workbook.Workbook;
import dev.varve.pipeline.ingest.workbook.XlsWorkbook;
import dev.varve.pipeline.ingest.workbook.XlsxWorkbook;
import dev.varve.shared.error.Failure;
import dev.varve.shared.text.Json;
import dev.varve.shared.text.Words;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipException;
import java.util.zip.ZipFile;
import javax.xml.stream.XMLStreamException;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.poi.EncryptedDocumentException;
import org.apache.poi.poifs.crypt.Decryptor;
import org.apache.poi.poifs.filesystem.FileMagic;
import org.apache.poi.poifs.filesystem.POIFSFileSystem;
import org.jspecify.annotations.Nullable;

/** One sheet of a workbook. */
record SheetFile(CellGrid grid) implements RowFile {
    private static final int SHEETS_TO_SEARCH = 10;
    private static final String PASSWORD = "it is protected by a password. Save it without one";
    private static final Pattern OF_NOTES = Pattern.compile(
            "(?i)notes?|read ?me|about|cover( ?(page|sheet))?|instructions|(table of )?contents|info(rmation)?");

    static SheetFile open(Formats.Request request) throws IOException {
        return new SheetFile(new CellGrid(source(request), request));
    }

    /** Returns the rows of the sheet that the source means. */
    static CellGrid.Rows source(Formats.Request request) throws IOException {
        Workbook book = workbook(request.file());
        int sheet = sheet(book, request);
        return () ->
                rows(book, sheet, request.intake().position().skipLeadingRows().orElse(0), request);
    }

    /** Goes by a file's bytes, since programs give any of these formats either extension. */
    private static Workbook workbook(Path file) throws IOException {
        FileMagic magic = FileMagic.valueOf(file.toFile());
        try {
            if (magic == FileMagic.OLE2) {
                refuseEncrypted(file);
                return XlsWorkbook.open(file);
            }
            if (magic != FileMagic.OOXML) {
                throw new IOException(
                        "it is not a workbook, but %s under that name. Save it as xlsx, or set format to what it is"
                                .formatted(
                                        magic == FileMagic.HTML || magic == FileMagic.XML ? magic : "some other file"));
            }
            checkArchive(file);
            return XlsxWorkbook.open(file);
        } catch (RuntimeException | XMLStreamException e) {
            throw unreadable(e);
        }
    }

    private static void checkArchive(Path file) throws IOException {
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

    private static void refuseEncrypted(Path file) throws IOException {
        try (POIFSFileSystem parts = new POIFSFileSystem(file.toFile(), true)) {
            if (parts.getRoot().hasEntry(Decryptor.DEFAULT_POIFS_ENTRY)) {
                throw new IOException(PASSWORD);
            }
        }
    }

    private static IOException unreadable(Exception cause) {
        return new IOException(
                cause instanceof EncryptedDocumentException
                        ? PASSWORD
                        : "Varve cannot read it as a workbook (%s), so it may be cut off or damaged. If Excel opens it, save it there again"
                                .formatted(Words.shorten(Failure.messageOf(ExceptionUtils.getRootCause(cause))
                                        .replaceAll("\\s+", " "))),
                cause);
    }

    private static Cursor<GridRow> rows(Workbook book, int sheet, int skipped, Formats.Request request)
            throws IOException {
        SheetCells cells = new SheetCells(book.countsFrom1904(), request);
        Workbook.Rows rows = book.rows(sheet);
        return Cursor.of(rows, () -> {
            try {
                Workbook.StoredRow row = rows.next();
                while (row != null && row.line() <= skipped) {
                    row = rows.next();
                }
                return row == null ? null : cells.row(row);
            } catch (RuntimeException e) {
                throw unreadable(e);
            }
        });
    }

    /** Returns the position of the sheet that the source names, or else of the first that is not hidden. */
    private static int sheet(Workbook book, Formats.Request request) throws IOException {
        List<String> names = book.sheets().stream().map(Workbook.Sheet::name).toList();
        Optional<String> name = request.intake().position().sheet();
        if (name.isEmpty() && !names.isEmpty()) {
            List<Integer> visible = IntStream.range(0, names.size())
                    .filter(i -> !book.sheets().get(i).hidden())
                    .limit(SHEETS_TO_SEARCH)
                    .boxed()
                    .toList();
            refuseNotes(book, visible, request);
            return visible.isEmpty() ? 0 : visible.get(0);
        }
        String given = name.orElse("1");
        int position = names.contains(given) || !given.matches("[1-9]\\d?")
                ? names.indexOf(given)
                : Integer.parseInt(given) - 1;
        if (position < 0 || position >= names.size()) {
            throw new IOException(
                    "it has no sheet %s. Set sheet to one of %s".formatted(Words.quote(given), Words.list(names)));
        }
        return position;
    }

    private static void refuseNotes(Workbook book, List<Integer> visible, Formats.Request request) throws IOException {
        if (visible.size() < 2 || !holdsNotes(book, visible.get(0), request)) {
            return;
        }
        for (int sheet : visible.subList(1, visible.size())) {
            if (!holdsNotes(book, sheet, request)) {
                String name = Json.quote(book.sheets().get(sheet).name());
                request.notes().suggest("sheet", name, "The first sheet holds notes.");
                request.notes()
                        .doubt(
                                "begins with the sheet %s, which holds notes, and no table"
                                        .formatted(Words.quote(book.sheets()
                                                .get(visible.get(0))
                                                .name())),
                                "Set sheet: %s, or sheet: 1 if the first is meant".formatted(name));
                return;
            }
        }
    }

    /** Notes are single texts, or labels with a value each. A sheet that has the table's columns is none. */
    private static boolean holdsNotes(Workbook book, int sheet, Formats.Request request) throws IOException {
        List<GridRow> rows = CellGrid.sample(() -> rows(book, sheet, 0, request.withoutNotes()));
        if (rows.stream()
                .limit(TitleLines.MOST)
                .anyMatch(row -> row.filled() > 0
                        && row.texts().stream().filter(text -> !text.isEmpty()).allMatch(request.known()))) {
            return false;
        }
        boolean named =
                OF_NOTES.matcher(book.sheets().get(sheet).name().strip()).matches();
        boolean prose = rows.size() < 2
                || rows.stream()
                        .anyMatch(
                                row -> row.texts().stream().anyMatch(text -> text.contains(" ") || text.endsWith(":")));
        long tabular = rows.stream()
                .filter(row -> row.filled() > 2
                        || (row.filled() == 2 && !named && !row.label().endsWith(":"))
                        || (row.filled() == 1 && !row.isAllText()))
                .count();
        return (named || prose) && tabular * 2 < Math.max(1, rows.size());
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
            cells.addAll(Collections.nCopies(row.names().size() - cells.size(), null));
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
