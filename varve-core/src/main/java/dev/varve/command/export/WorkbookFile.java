package dev.varve.command.export;

import dev.varve.shared.error.Failure;
import dev.varve.shared.text.ValueText;
import dev.varve.shared.text.Words;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.commons.compress.archivers.zip.Zip64Mode;
import org.apache.poi.ss.SpreadsheetVersion;
import org.apache.poi.ss.usermodel.Cell;
import org.apache.poi.ss.usermodel.CellStyle;
import org.apache.poi.ss.usermodel.Row;
import org.apache.poi.ss.usermodel.Sheet;
import org.apache.poi.xssf.streaming.SXSSFWorkbook;
import org.jspecify.annotations.Nullable;

/** Writes a workbook of one sheet. A value that Excel would change, such as a number of over 15 digits, is written as text. */
public final class WorkbookFile {
    private static final SpreadsheetVersion EXCEL = SpreadsheetVersion.EXCEL2007;
    private static final int DIGITS = 15;

    /** Excel counts a 29 February 1900, so it and other programs disagree on the days before. */
    private static final LocalDate FIRST_DAY = LocalDate.of(1900, 3, 1);

    private static final LocalDate LAST_DAY = LocalDate.of(9999, 12, 31);

    /** What XML cannot hold, and the start of a text that Excel would take for an escape. */
    private static final Pattern NEEDS_ESCAPE =
            Pattern.compile("[\\x00-\\x08\\x0B-\\x1F\\uFFFE\\uFFFF]|_(?=x\\p{XDigit}{4}_)");

    private static final int COLUMN_WIDTH = 20;

    private final SXSSFWorkbook book;
    private final ZoneId zone;
    private final Map<String, CellStyle> styles = new HashMap<>();

    private WorkbookFile(SXSSFWorkbook book, ZoneId zone) {
        this.book = book;
        this.zone = zone;
    }

    /** Returns the number of rows. They stream through a temporary file. */
    public static long write(List<String> names, Iterator<List<@Nullable Object>> rows, ZoneId zone, Path file) {
        if (names.size() > EXCEL.getMaxColumns()) {
            throw tooLarge("A sheet holds " + Words.count(EXCEL.getMaxColumns(), "column"));
        }
        try (SXSSFWorkbook book = new SXSSFWorkbook(1)) {
            // LibreOffice cannot open an archive in which a small entry is marked as large.
            book.setZip64Mode(Zip64Mode.AsNeeded);
            long count = new WorkbookFile(book, zone).fill(names, rows);
            try (OutputStream out = new BufferedOutputStream(Files.newOutputStream(file))) {
                book.write(out);
            }
            return count;
        } catch (IOException e) {
            throw Failure.cannot("write the workbook", e);
        }
    }

    private long fill(List<String> names, Iterator<List<@Nullable Object>> rows) {
        Sheet sheet = book.createSheet("Sheet1");
        sheet.createFreezePane(0, 1);
        sheet.setDefaultColumnWidth(COLUMN_WIDTH);
        Row header = sheet.createRow(0);
        for (int i = 0; i < names.size(); i++) {
            setText(header.createCell(i), names.get(i), "the header");
        }
        int count = 0;
        while (rows.hasNext()) {
            if (++count > EXCEL.getLastRowIndex()) {
                throw tooLarge("A sheet holds " + Words.count(EXCEL.getLastRowIndex(), "row") + " below its header");
            }
            Row row = sheet.createRow(count);
            List<@Nullable Object> values = rows.next();
            for (int i = 0; i < values.size(); i++) {
                Object value = values.get(i);
                if (value != null) {
                    set(row.createCell(i), value, names.get(i));
                }
            }
        }
        return count;
    }

    private void set(Cell cell, Object given, String column) {
        Object value = given instanceof Instant instant ? LocalDateTime.ofInstant(instant, zone) : given;
        if (value instanceof Boolean flag) {
            cell.setCellValue(flag);
        } else if (value instanceof Double number && Double.isFinite(number)) {
            cell.setCellValue(number);
        } else if ((value instanceof Long || value instanceof BigDecimal)
                && new BigDecimal(value.toString()).stripTrailingZeros().precision() <= DIGITS) {
            int scale = value instanceof BigDecimal decimal ? decimal.scale() : 0;
            cell.setCellValue(((Number) value).doubleValue());
            cell.setCellStyle(style(scale > 0 ? "0." + "0".repeat(Math.min(scale, 2 * DIGITS)) : "0"));
        } else if (value instanceof LocalDate day && isKnown(day)) {
            cell.setCellValue(day);
            cell.setCellStyle(style("yyyy-mm-dd"));
        } else if (value instanceof LocalDateTime time && isKnown(time.toLocalDate())) {
            cell.setCellValue(time);
            cell.setCellStyle(style("yyyy-mm-dd hh:mm:ss"));
        } else {
            setText(cell, ValueText.text(given), column);
        }
    }

    private static boolean isKnown(LocalDate day) {
        return !day.isBefore(FIRST_DAY) && !day.isAfter(LAST_DAY);
    }

    /** The format {@code @} keeps it text, also when someone edits the cell. */
    private void setText(Cell cell, String text, String column) {
        String escaped = NEEDS_ESCAPE
                .matcher(text)
                .replaceAll(found -> String.format(
                        Locale.ROOT, "_x%04X_", (int) found.group().charAt(0)));
        if (escaped.length() > EXCEL.getMaxTextLength()) {
            throw tooLarge("A cell holds %s, and %s has more in row %s"
                    .formatted(Words.count(EXCEL.getMaxTextLength(), "character"), column, cell.getRowIndex()));
        }
        cell.setCellValue(escaped);
        cell.setCellStyle(style("@"));
    }

    private CellStyle style(String format) {
        return styles.computeIfAbsent(format, key -> {
            CellStyle style = book.createCellStyle();
            style.setDataFormat(book.createDataFormat().getFormat(format));
            return style;
        });
    }

    private static Failure tooLarge(String limit) {
        return new Failure(limit + ". Write less, or write CSV or Parquet.");
    }
}
