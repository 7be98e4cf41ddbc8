package dev.varve.ingest.format;

import static java.util.Objects.requireNonNullElse;

import dev.varve.schema.Scalar;
import dev.varve.text.Words;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.time.Duration;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.dhatim.fastexcel.reader.CellType;
import org.dhatim.fastexcel.reader.ReadableWorkbook;
import org.dhatim.fastexcel.reader.ReadingOptions;
import org.dhatim.fastexcel.reader.Row;
import org.dhatim.fastexcel.reader.Sheet;
import org.jspecify.annotations.Nullable;

/** One sheet of an xlsx file. A formula gives its stored result. */
record XlsxFile(Formats.Request request) {
    private static final Pattern DECORATION =
            Pattern.compile("\"[^\"]*\"|\\\\.|_.|\\*.|\\[(?![hms]+])[^]]*]|general|e[+-]|am/pm");
    private static final long DAY_MILLISECONDS = 86_400_000;
    /** Excel counts a 29 February 1900, so its days from March of that year on begin here. */
    private static final LocalDate DAY_ZERO = LocalDate.of(1899, 12, 30);

    private static final int LEAP_BUG = 60;
    private static final int DAYS_TO_1904 = 1462;
    private static final int LAST_DAY = 2_958_466;

    private record SheetFile(CellGrid grid) implements RowFile {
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
        public List<String> warnings() {
            return grid.warnings();
        }
    }

    RowFile open() throws IOException {
        long unpacked;
        try (ZipFile zip = new ZipFile(request.file().toFile())) {
            unpacked = zip.stream().mapToLong(ZipEntry::getSize).sum();
        } catch (IOException | IllegalArgumentException e) {
            throw unreadable(e);
        }
        FileLimits.checkUnpacked(Files.size(request.file()), unpacked);
        return new SheetFile(new CellGrid(this::rows, request));
    }

    private static IOException unreadable(Exception cause) {
        return new IOException(
                "it is not a whole xlsx workbook. It may be cut off, encrypted or an old xls; save it again as xlsx",
                cause);
    }

    private Cursor<GridRow> rows() throws IOException {
        ReadableWorkbook book;
        try {
            book = new ReadableWorkbook(request.file().toFile(), new ReadingOptions(true, false));
        } catch (IOException | RuntimeException e) {
            throw unreadable(e);
        }
        try {
            int skipped = request.intake().dialect().skipLeadingRows().orElse(0);
            Iterator<Row> rows = sheet(book).openStream().iterator();
            return Cursor.of(book, () -> {
                try {
                    while (rows.hasNext()) {
                        Row row = rows.next();
                        if (row.getRowNum() > skipped) {
                            return row(row, book);
                        }
                    }
                    return null;
                } catch (RuntimeException e) {
                    throw unreadable(e);
                }
            });
        } catch (IOException | RuntimeException e) {
            book.close();
            throw e instanceof IOException known ? known : unreadable(e);
        }
    }

    private Sheet sheet(ReadableWorkbook book) throws IOException {
        Optional<String> name = request.intake().dialect().sheet();
        if (name.isEmpty()) {
            return book.getFirstSheet();
        }
        return book.findSheet(name.get())
                .or(() -> name.filter(text -> text.matches("[1-9]\\d?"))
                        .flatMap(number -> book.getSheet(Integer.parseInt(number) - 1)))
                .orElseThrow(() -> new IOException("it has no sheet %s. Set sheet to one of %s"
                        .formatted(
                                Words.quote(name.get()),
                                Words.list(book.getSheets().map(Sheet::getName).toList()))));
    }

    private static GridRow row(Row row, ReadableWorkbook book) throws IOException {
        List<@Nullable Cell> cells = new ArrayList<>();
        for (int i = 0; i < row.getCellCount(); i++) {
            cells.add(row.getOptionalCell(i).map(cell -> cell(cell, book)).orElse(null));
        }
        while (!cells.isEmpty() && cells.get(cells.size() - 1) == null) {
            cells.remove(cells.size() - 1);
        }
        if (cells.size() > FileLimits.COLUMNS) {
            throw new IOException(FileLimits.tooManyColumns());
        }
        return new GridRow(row.getRowNum(), cells, null, () -> Cell.json(new Cell.Items(cells)));
    }

    private static @Nullable Cell cell(org.dhatim.fastexcel.reader.Cell cell, ReadableWorkbook book) {
        Object value = cell.getType() == CellType.ERROR ? cell.getRawValue() : cell.getValue();
        if (value instanceof Boolean flag) {
            return new Cell.Typed(Scalar.BOOLEAN, flag.toString());
        }
        if (!(value instanceof BigDecimal number)) {
            return value == null || value.toString().isEmpty()
                    ? null
                    : new Cell.Text(value.toString(), Cell.Origin.SHEET);
        }
        String format = format(cell);
        if (format.matches(".*[ydhs].*|.*m.*") && number.signum() >= 0 && number.doubleValue() < LAST_DAY) {
            return time(number, format, book);
        }
        if (number.stripTrailingZeros().scale() > 0 || number.precision() - number.scale() > 18) {
            return new Cell.Numeric(Words.shortest(number.doubleValue()));
        }
        String whole = number.toBigInteger().toString();
        // A format of zeros is how a sheet keeps the leading zeros of a code.
        return format.matches("0{2,}") && whole.length() < format.length() && number.signum() >= 0
                ? new Cell.Text("0".repeat(format.length() - whole.length()) + whole, Cell.Origin.SHEET)
                : new Cell.Numeric(whole);
    }

    /** The letters of the cell's number format. Built-in formats that depend on the locale have only a number. */
    private static String format(org.dhatim.fastexcel.reader.Cell cell) {
        int id = requireNonNullElse(cell.getDataFormatId(), 0);
        if ((id >= 14 && id <= 17) || (id >= 27 && id <= 31) || id == 36 || (id >= 50 && id <= 58)) {
            return "ymd";
        }
        return DECORATION
                .matcher(requireNonNullElse(cell.getDataFormatString(), "").toLowerCase(Locale.ROOT))
                .replaceAll("");
    }

    private static Cell time(BigDecimal serial, String format, ReadableWorkbook book) {
        Duration since = Duration.ofMillis(Math.round(serial.doubleValue() * DAY_MILLISECONDS));
        boolean clock = format.matches(".*[hs].*");
        if (clock && !format.matches(".*[yd].*") && (since.toDays() == 0 || format.contains("["))) {
            String fraction =
                    since.toMillisPart() == 0 ? "" : String.format(Locale.ROOT, ".%03d", since.toMillisPart());
            return new Cell.Text(
                    String.format(
                            Locale.ROOT,
                            "%02d:%02d:%02d%s",
                            since.toHours(),
                            since.toMinutesPart(),
                            since.toSecondsPart(),
                            fraction),
                    Cell.Origin.TYPED);
        }
        LocalDateTime time = DAY_ZERO.plusDays(book.isDate1904() ? DAYS_TO_1904 : since.toDays() < LEAP_BUG ? 1 : 0)
                .atStartOfDay()
                .plus(since);
        return clock || !time.toLocalTime().equals(LocalTime.MIDNIGHT)
                ? new Cell.Typed(Scalar.TIMESTAMP, time.toString())
                : new Cell.Typed(Scalar.DATE, time.toLocalDate().toString());
    }
}
