package dev.varve.project;

import dev.varve.project.changelog.ChangeLogFormat;
import dev.varve.project.changelog.DebeziumFormat;
import dev.varve.project.changelog.DmsFormat;
import java.util.Optional;

/** The values of a source's {@code format}. */
public enum SourceFormat {
    CSV,
    JSON,
    PARQUET,
    XLSX,
    XLS,
    AVRO,
    XML,
    FIXED,
    DMS,
    DEBEZIUM;

    /** Returns the rules that a format adds to those of any change log. */
    public static ChangeLogFormat changeLog(Optional<SourceFormat> format) {
        return switch (format.orElse(CSV)) {
            case DMS -> new DmsFormat();
            case DEBEZIUM -> new DebeziumFormat();
            default -> new ChangeLogFormat.Plain();
        };
    }
}
