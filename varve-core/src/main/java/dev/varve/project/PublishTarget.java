package dev.varve.project;

import dev.varve.shared.error.UserError;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.text.Words;
import dev.varve.shared.time.BusinessCalendar;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** An entry of {@code publish}: where copies of some tables go. */
public sealed interface PublishTarget {
    /** A BigQuery dataset. */
    record Dataset(String name, FileLine place, String project, String dataset, Only only, List<TableName> tables)
            implements PublishTarget {}

    /**
     * A file for each slice.
     *
     * @param raw whether text that a spreadsheet would run as a formula stays as it is
     */
    record Export(
            String name,
            FileLine place,
            ExportPattern files,
            boolean raw,
            Restate restate,
            Only only,
            List<TableName> tables)
            implements PublishTarget {}

    /** Which slices are sent. */
    enum Only {
        ALL,
        CLOSED
    }

    /** What happens to a slice's file when the slice has changed. */
    enum Restate {
        REPLACE,
        /** The file stays, and the slice gets another. */
        VERSION
    }

    Only only();

    String name();

    FileLine place();

    List<TableName> tables();

    /** As with a server's settings, the values are read when they are asked for. */
    static Supplier<List<PublishTarget>> read(YamlValue publish, BusinessCalendar calendar) {
        publish.entries()
                .forEach(entry -> ServerSettings.named(entry)
                        .allow(List.of("bigquery", "files", "raw", "only", "restate", "tables"))
                        .get("bigquery")
                        .allow(List.of("project", "dataset")));
        return () ->
                publish.entries().stream().map(entry -> of(entry, calendar)).toList();
    }

    private static PublishTarget of(YamlValue entry, BusinessCalendar calendar) {
        Only only = entry.get("only").choice(Only.ALL);
        YamlValue bigQuery = entry.get("bigquery");
        if (bigQuery.isGiven() == entry.get("files").isGiven()) {
            throw entry.error(entry.name() + " needs either files or bigquery.");
        }
        List<TableName> tables = entry.get("tables").items().stream()
                .map(table -> table.as(TableName::parse))
                .distinct()
                .toList();
        if (bigQuery.isGiven()) {
            Stream.of("raw", "restate").forEach(key -> entry.get(key).refuse("applies to files."));
            return new Dataset(
                    entry.name(),
                    entry.place(),
                    bigQuery.get("project").as(text -> matching(text, "[a-z][a-z0-9.:-]*")),
                    bigQuery.get("dataset").as(text -> matching(text, "\\w{1,1024}")),
                    only,
                    tables);
        }
        ExportPattern files = entry.get("files").as(text -> ExportPattern.parse(text, calendar));
        if (tables.isEmpty()) {
            throw entry.error(entry.name() + " needs tables, such as tables: [gold.revenue].");
        }
        if (tables.size() > 1 && !files.namesTable()) {
            throw entry.get("files").error("each table needs files of its own. Put {table} into the name.");
        }
        return new Export(
                entry.name(),
                entry.place(),
                files,
                entry.get("raw").flag().orElse(false),
                entry.get("restate").choice(Restate.REPLACE),
                only,
                tables);
    }

    private static String matching(String text, String pattern) {
        if (!text.matches(pattern)) {
            throw new UserError(Words.quote(text) + " is not a name that BigQuery allows.");
        }
        return text;
    }
}
