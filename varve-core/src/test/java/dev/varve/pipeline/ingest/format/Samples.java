package dev.varve.pipeline.ingest.format;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.apache.avro.file.CodecFactory;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.generic.GenericRecord;
import org.apache.poi.hssf.usermodel.HSSFWorkbook;
import org.apache.poi.ss.usermodel.CellStyle;
import org.apache.poi.ss.usermodel.Row;
import org.apache.poi.ss.usermodel.Sheet;
import org.apache.poi.ss.usermodel.Workbook;
import org.apache.poi.xssf.usermodel.XSSFWorkbook;

/** Writes files by their formats' own libraries. */
public final class Samples {
    private Samples() {}

    public static byte[] zip(Map<String, byte[]> members) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ZipOutputStream zip = new ZipOutputStream(bytes)) {
            for (Map.Entry<String, byte[]> member : members.entrySet()) {
                zip.putNextEntry(new ZipEntry(member.getKey()));
                zip.write(member.getValue());
            }
        }
        return bytes.toByteArray();
    }

    public static byte[] avro(org.apache.avro.Schema schema, String codec, List<List<Object>> rows) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (DataFileWriter<GenericRecord> file = new DataFileWriter<>(new GenericDatumWriter<>(schema))) {
            file.setCodec(CodecFactory.fromString(codec)).create(schema, bytes);
            for (List<Object> row : rows) {
                GenericRecord record = new org.apache.avro.generic.GenericData.Record(schema);
                IntStream.range(0, row.size()).forEach(i -> record.put(i, row.get(i)));
                file.append(record);
            }
        }
        return bytes.toByteArray();
    }

    /** @param sheets in order, by their names */
    public static byte[] workbook(boolean xls, Map<String, List<List<Object>>> sheets) throws IOException {
        try (Workbook book = xls ? new HSSFWorkbook() : new XSSFWorkbook()) {
            CellStyle dates = book.createCellStyle();
            dates.setDataFormat(book.createDataFormat().getFormat("dd.mm.yyyy"));
            sheets.forEach((name, rows) -> {
                Sheet sheet = book.createSheet(name);
                for (List<Object> values : rows) {
                    Row row = sheet.createRow(sheet.getPhysicalNumberOfRows());
                    IntStream.range(0, values.size()).forEach(i -> set(row.createCell(i), values.get(i), dates));
                }
            });
            book.getCreationHelper().createFormulaEvaluator().evaluateAll();
            ByteArrayOutputStream bytes = new ByteArrayOutputStream();
            book.write(bytes);
            return bytes.toByteArray();
        }
    }

    private static void set(org.apache.poi.ss.usermodel.Cell cell, Object value, CellStyle dates) {
        if (value instanceof Number number) {
            cell.setCellValue(number.doubleValue());
        } else if (value instanceof Boolean flag) {
            cell.setCellValue(flag);
        } else if (value instanceof LocalDate date) {
            cell.setCellValue(date);
            cell.setCellStyle(dates);
        } else if (value instanceof String text && text.startsWith("=")) {
            cell.setCellFormula(text.substring(1));
        } else if (value != null) {
            cell.setCellValue(value.toString());
        }
    }
}
