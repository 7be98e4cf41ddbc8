package dev.varve.benchmarks;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.avro.Schema;
import org.apache.avro.SchemaBuilder;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.generic.GenericRecord;
import org.apache.commons.lang3.math.NumberUtils;
import org.apache.poi.hssf.usermodel.HSSFWorkbook;
import org.apache.poi.ss.usermodel.Row;
import org.apache.poi.ss.usermodel.Sheet;
import org.apache.poi.ss.usermodel.Workbook;
import org.apache.poi.xssf.streaming.SXSSFWorkbook;

/** Saves a CSV file that has no quotes as Avro or as workbooks, with its numbers as numbers. */
public final class Resaved {
    /** A sheet of an xls file ends at row 65,536. */
    private static final int ROWS_IN_XLS = 62_500;

    private Resaved() {}

    /** @param arguments the CSV file, and the one to write, whose extension says how */
    public static void main(String[] arguments) throws IOException {
        List<String> lines = Files.readAllLines(Path.of(arguments[0]));
        String header = lines.get(0);
        List<String> rows = lines.subList(1, lines.size());
        String target = arguments[1];
        if (target.endsWith(".avro")) {
            avro(header, rows, Path.of(target));
        } else if (target.endsWith(".xlsx")) {
            sheet(new SXSSFWorkbook(), header, rows, Path.of(target));
        } else {
            for (int from = 0; from < rows.size(); from += ROWS_IN_XLS) {
                sheet(
                        new HSSFWorkbook(),
                        header,
                        rows.subList(from, Math.min(rows.size(), from + ROWS_IN_XLS)),
                        Path.of(target.replaceFirst("xls$", "part" + from / ROWS_IN_XLS + ".xls")));
            }
        }
    }

    private static void avro(String header, List<String> rows, Path target) throws IOException {
        SchemaBuilder.FieldAssembler<Schema> fields =
                SchemaBuilder.record("Employee").fields();
        String[] names = header.split(",", -1);
        String[] first = rows.get(0).split(",", -1);
        for (int i = 0; i < names.length; i++) {
            fields.name(names[i])
                    .type(i == 0 ? "long" : NumberUtils.isParsable(first[i]) ? "double" : "string")
                    .noDefault();
        }
        Schema schema = fields.endRecord();
        try (DataFileWriter<GenericRecord> file = new DataFileWriter<>(new GenericDatumWriter<>(schema))) {
            file.create(schema, target.toFile());
            for (String row : rows) {
                GenericRecord record = new GenericData.Record(schema);
                String[] values = row.split(",", -1);
                for (int i = 0; i < values.length; i++) {
                    record.put(i, NumberUtils.isParsable(values[i]) ? Double.valueOf(values[i]) : values[i]);
                }
                file.append(record);
            }
        }
    }

    private static void sheet(Workbook book, String header, List<String> rows, Path target) throws IOException {
        try (book;
                OutputStream file = Files.newOutputStream(target)) {
            Sheet sheet = book.createSheet();
            for (int line = 0; line <= rows.size(); line++) {
                Row row = sheet.createRow(line);
                String[] values = (line == 0 ? header : rows.get(line - 1)).split(",", -1);
                for (int i = 0; i < values.length; i++) {
                    if (NumberUtils.isParsable(values[i])) {
                        row.createCell(i).setCellValue(Double.parseDouble(values[i]));
                    } else {
                        row.createCell(i).setCellValue(values[i]);
                    }
                }
            }
            book.write(file);
        }
    }
}
