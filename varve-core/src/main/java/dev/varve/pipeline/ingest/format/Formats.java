package dev.varve.pipeline.ingest.format;

import dev.varve.lake.engine.EngineSession;
import dev.varve.project.IntakeSettings;
import dev.varve.project.Source;
import dev.varve.project.SourceFormat;
import dev.varve.shared.schema.TableColumns;
import dev.varve.shared.time.Slice;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

/** Opens a file in the format that its source, or else its name, gives. */
public final class Formats {
    private static final Map<String, SourceFormat> BY_EXTENSION = Map.ofEntries(
            Map.entry("csv", SourceFormat.CSV),
            Map.entry("tsv", SourceFormat.CSV),
            Map.entry("txt", SourceFormat.CSV),
            Map.entry("psv", SourceFormat.CSV),
            Map.entry("json", SourceFormat.JSON),
            Map.entry("jsonl", SourceFormat.JSON),
            Map.entry("ndjson", SourceFormat.JSON),
            Map.entry("parquet", SourceFormat.PARQUET),
            Map.entry("xlsx", SourceFormat.XLSX),
            Map.entry("xlsm", SourceFormat.XLSX),
            Map.entry("xls", SourceFormat.XLS),
            Map.entry("avro", SourceFormat.AVRO),
            Map.entry("xml", SourceFormat.XML));

    /** What people put beside their data, to say what it is. */
    private static final Pattern PROSE = Pattern.compile(
            "(.*/)?((?i:readme|licen[cs]e)|NOTICE|COPYING|SOURCES?|CHANGE(S|LOG)|NOTES)(\\.(?i:txt|md|pdf))?");

    /**
     * A file, and what is known before it is opened.
     * @param name the file's own, which a copy of it may not have
     * @param date of its delivery */
    public record Request(Path file, String name, Source source, Slice date, TableColumns known, FileNotes notes) {
        IntakeSettings intake() {
            return source.intake();
        }

        /** For a look at something that is not going to be loaded. */
        Request withoutNotes() {
            return new Request(file, name, source, date, known, new FileNotes(FileNotes.OnDoubt.WARN));
        }
    }

    private Formats() {}

    /** In lower case, and without that of a compression. */
    public static String extension(String name) {
        return name.toLowerCase(Locale.ROOT).replaceFirst("\\.(gz|zst)$", "").replaceFirst("^.*\\.|^[^.]*$", "");
    }

    public static Optional<SourceFormat> byName(String name) {
        return Optional.ofNullable(BY_EXTENSION.get(extension(name)));
    }

    public static boolean isCsv(String name) {
        return byName(name).equals(Optional.of(SourceFormat.CSV));
    }

    public static boolean isProse(String path) {
        return PROSE.matcher(path).matches();
    }

    /** Opens a file of JSON values, for a format that gives them a meaning of its own. */
    public static JsonFile openJson(Request request) throws IOException {
        requireBytes(request);
        return new JsonFile(TextFile.open(request));
    }

    private static void requireBytes(Request request) throws IOException {
        if (Files.size(request.file()) == 0) {
            throw new IOException("it has no bytes. Deliver it again, or add it to exclude");
        }
    }

    public static RowFile open(Request request, EngineSession session) throws IOException {
        requireBytes(request);

        Optional<SourceFormat> named = byName(request.name());
        SourceFormat format = request.intake()
                .format()
                .or(() -> named)
                .orElseThrow(
                        () -> new IOException(
                                "its name does not tell its format. Set format to csv, fixed, json, xml, parquet, avro, xlsx or xls, or narrow the files pattern"));
        return switch (format) {
            case CSV -> CsvFile.open(request);
            case JSON -> JsonRecords.open(request);
            case PARQUET -> ParquetRows.open(request.file(), session);
            case XLSX, XLS -> SheetFile.open(request);
            case AVRO -> AvroFile.open(request.file());
            case XML -> XmlFile.open(request);
            case FIXED -> new FixedFile(request);
            case DEBEZIUM -> throw new IllegalArgumentException("Change events are records, and no plain rows.");
            case DMS ->
                new DmsFile(
                        named.equals(Optional.of(SourceFormat.PARQUET))
                                ? ParquetRows.open(request.file(), session)
                                : CsvFile.open(request),
                        request.name());
        };
    }
}
