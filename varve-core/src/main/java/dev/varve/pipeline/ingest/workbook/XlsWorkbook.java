package dev.varve.pipeline.ingest.workbook;

import dev.varve.shared.text.Words;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.poi.hssf.record.BOFRecord;
import org.apache.poi.hssf.record.BoolErrRecord;
import org.apache.poi.hssf.record.BoundSheetRecord;
import org.apache.poi.hssf.record.CellValueRecordInterface;
import org.apache.poi.hssf.record.DateWindow1904Record;
import org.apache.poi.hssf.record.EOFRecord;
import org.apache.poi.hssf.record.ExtendedFormatRecord;
import org.apache.poi.hssf.record.FormatRecord;
import org.apache.poi.hssf.record.FormulaRecord;
import org.apache.poi.hssf.record.LabelRecord;
import org.apache.poi.hssf.record.LabelSSTRecord;
import org.apache.poi.hssf.record.NumberRecord;
import org.apache.poi.hssf.record.Record;
import org.apache.poi.hssf.record.RecordFactoryInputStream;
import org.apache.poi.hssf.record.SSTRecord;
import org.apache.poi.hssf.record.SharedValueRecordBase;
import org.apache.poi.hssf.record.StringRecord;
import org.apache.poi.hssf.usermodel.HSSFWorkbook;
import org.apache.poi.poifs.filesystem.POIFSFileSystem;
import org.apache.poi.ss.usermodel.FormulaError;
import org.jspecify.annotations.Nullable;

/**
 * A workbook in Excel's binary format, which POI streams as records. Those of the whole workbook come first, and then each sheet's.
 *
 * @param starts for each sheet, how many runs of records come before its own
 */
public record XlsWorkbook(Path file, List<Sheet> sheets, boolean countsFrom1904, List<Integer> starts)
        implements Workbook {
    public static XlsWorkbook open(Path file) throws IOException {
        try (Reader reader = new Reader(file)) {
            reader.skipTo(1);
            List<BoundSheetRecord> stored = List.of(BoundSheetRecord.orderByBofPosition(reader.sheets));
            return new XlsWorkbook(
                    file,
                    reader.sheets.stream()
                            .map(sheet -> new Sheet(sheet.getSheetname(), sheet.isHidden() || sheet.isVeryHidden()))
                            .toList(),
                    reader.from1904,
                    reader.sheets.stream()
                            .map(sheet -> stored.indexOf(sheet) + 1)
                            .toList());
        }
    }

    @Override
    public Rows rows(int sheet) throws IOException {
        Reader reader = new Reader(file);
        reader.wanted = starts.get(sheet);
        return reader;
    }

    private static final class Reader implements Rows {
        private final POIFSFileSystem container;
        private @Nullable RecordFactoryInputStream records;
        private final List<BoundSheetRecord> sheets = new ArrayList<>();
        private final Map<Integer, String> patterns = new HashMap<>();
        private final List<Integer> styles = new ArrayList<>();
        private final Map<Integer, NumberFormat> formats = new HashMap<>();
        private SSTRecord texts = new SSTRecord();
        private boolean from1904;

        /** A chart within a sheet is a run of records within the sheet's. */
        private int depth;

        private int run;
        private int wanted;

        private long line;
        private List<StoredCell> cells = new ArrayList<>();

        Reader(Path file) throws IOException {
            this.container = new POIFSFileSystem(file.toFile(), true);
        }

        private Record take() throws IOException {
            records = records != null
                    ? records
                    : new RecordFactoryInputStream(
                            container.createDocumentInputStream(
                                    HSSFWorkbook.getWorkbookDirEntryName(container.getRoot())),
                            false);
            Record record = records.nextRecord();
            if (record == null) {
                throw new IOException("it is cut off. Deliver it again");
            }
            depth += record instanceof BOFRecord ? 1 : record instanceof EOFRecord ? -1 : 0;
            run += record instanceof EOFRecord && depth == 0 ? 1 : 0;
            return record;
        }

        void skipTo(int start) throws IOException {
            while (run < start) {
                Record record = take();
                if (record instanceof BoundSheetRecord sheet) {
                    sheets.add(sheet);
                } else if (record instanceof FormatRecord format) {
                    patterns.put(format.getIndexCode(), format.getFormatString());
                } else if (record instanceof ExtendedFormatRecord style) {
                    styles.add((int) style.getFormatIndex());
                } else if (record instanceof SSTRecord shared) {
                    texts = shared;
                } else if (record instanceof DateWindow1904Record window) {
                    from1904 = window.getWindowing() == 1;
                }
            }
        }

        @Override
        public @Nullable StoredRow next() throws IOException {
            skipTo(wanted);
            while (run == wanted) {
                if (take() instanceof CellValueRecordInterface stored && depth == 1) {
                    StoredRow done = stored.getRow() + 1L == line ? null : finish();
                    if (stored.getRow() + 1L < line) {
                        throw new IOException(
                                "its rows are not stored in their order. Open it in Excel, and save it as xlsx");
                    }
                    line = stored.getRow() + 1L;
                    cells.add(cell(stored));
                    if (done != null) {
                        return done;
                    }
                }
            }
            return finish();
        }

        private @Nullable StoredRow finish() {
            StoredRow row = cells.isEmpty() ? null : new StoredRow(line, cells);
            cells = new ArrayList<>();
            return row;
        }

        private StoredCell cell(CellValueRecordInterface stored) throws IOException {
            NumberFormat format = stored.getXFIndex() < styles.size()
                    ? formats.computeIfAbsent(styles.get(stored.getXFIndex()), id -> NumberFormat.of(id, patterns))
                    : NumberFormat.GENERAL;
            Object value = value(stored);
            return new StoredCell(
                    stored.getColumn(),
                    value instanceof Double ? Type.NUMBER : value instanceof Boolean ? Type.BOOLEAN : Type.TEXT,
                    value instanceof Double number ? Words.shortest(number) : value.toString(),
                    format);
        }

        private Object value(CellValueRecordInterface stored) throws IOException {
            if (stored instanceof FormulaRecord formula) {
                return switch (formula.getCachedResultTypeEnum()) {
                    case NUMERIC -> formula.getValue();
                    case BOOLEAN -> formula.getCachedBooleanValue();
                    case ERROR ->
                        FormulaError.forInt(formula.getCachedErrorValue()).getString();
                    default -> formula.hasCachedResultString() ? textOfFormula() : "";
                };
            }
            if (stored instanceof BoolErrRecord flag) {
                return flag.isBoolean()
                        ? flag.getBooleanValue()
                        : FormulaError.forInt(flag.getErrorValue()).getString();
            }
            if (stored instanceof LabelSSTRecord label) {
                return texts.getString(label.getSSTIndex()).getString();
            }
            return stored instanceof NumberRecord number
                    ? number.getValue()
                    : stored instanceof LabelRecord label ? label.getValue() : "";
        }

        /** It follows in a record of its own, after any that describes a shared formula. */
        private String textOfFormula() throws IOException {
            Record record = take();
            return record instanceof StringRecord text
                    ? text.getString()
                    : record instanceof SharedValueRecordBase ? textOfFormula() : "";
        }

        @Override
        public void close() throws IOException {
            container.close();
        }
    }
}
