package dev.varve.project;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/**
 * How the records of a change log or a topic become rows.
 *
 * @param absent what a field means that a change lacks, if the source says
 * @param namesPrimaryKey whether the source's key is given as {@code primary_key}
 */
public record ChangeRecordSettings(Optional<Absent> absent, List<MetadataColumn> metadata, boolean namesPrimaryKey) {
    public enum Absent {
        CLEAR,
        KEEP
    }

    static ChangeRecordSettings read(YamlValue source, boolean ofDebezium) {
        if (!ofDebezium) {
            source.get("primary_key").refuse("applies to the format debezium. Use key.");
        }
        return new ChangeRecordSettings(
                source.get("absent").choice(Absent.class),
                MetadataColumn.readAll(source, ofDebezium),
                source.get("primary_key").isGiven());
    }

    public boolean keepsAbsent() {
        return absent.equals(Optional.of(Absent.KEEP));
    }

    Map<String, String> hashedSettings() {
        return Map.of(
                "absent",
                keepsAbsent() ? "keep" : "",
                "metadata",
                metadata.stream().map(MetadataColumn::toString).sorted().collect(Collectors.joining(";")));
    }
}
