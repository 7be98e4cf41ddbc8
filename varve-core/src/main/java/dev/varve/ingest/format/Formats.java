package dev.varve.ingest.format;

import dev.varve.engine.Session;
import dev.varve.project.Feed;
import dev.varve.project.Intake;
import dev.varve.project.Source;
import dev.varve.value.Slice;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/** Opens a file in the format that its source, or else its name, gives. */
public final class Formats {
    private static final Map<String, Intake.Format> BY_EXTENSION = Map.of(
            "csv",
            Intake.Format.CSV,
            "tsv",
            Intake.Format.CSV,
            "txt",
            Intake.Format.CSV,
            "psv",
            Intake.Format.CSV,
            "json",
            Intake.Format.JSON,
            "jsonl",
            Intake.Format.JSON,
            "ndjson",
            Intake.Format.JSON,
            "parquet",
            Intake.Format.PARQUET,
            "xlsx",
            Intake.Format.XLSX,
            "xlsm",
            Intake.Format.XLSX);

    /** How much of a text file is looked at to find its encoding. */
    public enum Scrutiny {
        START,
        WHOLE
    }

    /**
     * A file, and what is known before it is opened.
     *
     * @param date of its delivery
     * @param known whether a header names a column that the table has or declares
     */
    public record Request(Path file, Source source, Slice date, Predicate<String> known, Scrutiny scrutiny) {
        Intake intake() {
            return source.intake();
        }

        String name() {
            return String.valueOf(file.getFileName());
        }
    }

    private Formats() {}

    /** In lower case, and without that of a compression. */
    public static String extension(String name) {
        return name.toLowerCase(Locale.ROOT).replaceFirst("\\.(gz|zst)$", "").replaceFirst("^.*\\.|^[^.]*$", "");
    }

    public static Optional<Intake.Format> byName(String name) {
        return Optional.ofNullable(BY_EXTENSION.get(extension(name)));
    }

    public static RowFile open(Request request, Session session) throws IOException {
        if (Files.size(request.file()) == 0) {
            throw new IOException("it has no bytes. Deliver it again, or add it to exclude");
        }
        if (request.source()
                .feed()
                .filter(feed -> feed.kind() == Feed.Kind.KAFKA)
                .isPresent()) {
            return new TopicFile(request.file(), request.source());
        }
        Optional<Intake.Format> named = byName(request.name());
        Intake.Format format = request.intake()
                .format()
                .or(() -> named)
                .orElseThrow(
                        () -> new IOException(
                                "its name does not tell its format. Set format to csv, json, parquet or xlsx, or narrow the files pattern"));
        return switch (format) {
            case CSV -> CsvFile.open(request);
            case JSON -> new JsonFile(TextFile.open(request));
            case PARQUET -> ParquetRows.open(request.file(), session);
            case XLSX -> new Workbook(request).open();
            case DEBEZIUM ->
                new DebeziumFile(
                        new JsonFile(TextFile.open(request)),
                        request.source().rules().key());
            case DMS ->
                new DmsFile(
                        named.equals(Optional.of(Intake.Format.PARQUET))
                                ? ParquetRows.open(request.file(), session)
                                : CsvFile.open(request),
                        request.name());
        };
    }
}
