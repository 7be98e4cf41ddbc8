package dev.varve.project;

import static java.util.Objects.requireNonNullElse;

import dev.varve.shared.error.UserError;
import dev.varve.shared.schema.ColumnNames;
import dev.varve.shared.schema.SystemColumns;
import dev.varve.shared.text.Words;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A column that is filled from what comes with a record, and not from its row.
 *
 * @param name of the header, or of the field of Debezium's {@code source}; otherwise empty
 */
public record MetadataColumn(String column, Part part, String name) {
    private static final Pattern FORM = Pattern.compile("key|timestamp|(header|source)\\.(.+)");

    public enum Part {
        KEY,
        TIMESTAMP,
        HEADER,
        SOURCE
    }

    static List<MetadataColumn> readAll(YamlValue source, boolean ofDebezium) {
        boolean ofTopic = source.get("kafka").isGiven();
        if (!ofTopic && !ofDebezium) {
            source.get("metadata").refuse("applies to topics, and to the format debezium.");
        }
        List<MetadataColumn> all = new ArrayList<>();
        for (YamlValue entry : source.get("metadata").entries()) {
            MetadataColumn column = entry.as(text -> parse(entry.name(), text));
            if (column.part == Part.SOURCE && !ofDebezium) {
                throw entry.error("only Debezium's events have a source. Add format: debezium.");
            }
            if (!ofTopic && (column.part == Part.KEY || column.part == Part.HEADER)) {
                throw entry.error(
                        "only a topic's records have a key and headers. A file has timestamp and source.FIELD.");
            }
            if (all.stream().anyMatch(other -> other.column.equals(column.column))) {
                throw entry.error("metadata names the column " + column.column + " twice.");
            }
            all.add(column);
        }
        return all;
    }

    private static MetadataColumn parse(String spelling, String text) {
        String column = ColumnNames.normalize(spelling);
        Matcher form = FORM.matcher(text);
        if (column.isEmpty() || SystemColumns.includes(spelling)) {
            throw new UserError(Words.quote(spelling) + " cannot be a column's name.");
        }
        if (!form.matches()) {
            throw new UserError(Words.quote(text) + " is not key, timestamp, header.NAME or source.FIELD.");
        }
        return new MetadataColumn(
                column,
                Part.valueOf(requireNonNullElse(form.group(1), text).toUpperCase(Locale.ROOT)),
                requireNonNullElse(form.group(2), ""));
    }

    @Override
    public String toString() {
        return column + ": " + Words.of(part) + (name.isEmpty() ? "" : "." + name);
    }
}
