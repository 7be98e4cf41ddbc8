package dev.varve.project;

import dev.varve.error.UserError;
import dev.varve.schema.TableName;
import dev.varve.text.Words;
import java.util.List;
import java.util.function.Supplier;

/** A BigQuery dataset that holds copies of some tables. */
public record PublishTarget(String name, FileLine place, String project, String dataset, List<TableName> tables) {
    /** As with a server's settings, the values are read when they are asked for. */
    static Supplier<List<PublishTarget>> read(YamlValue publish) {
        publish.entries()
                .forEach(entry -> ServerSettings.named(entry)
                        .allow(List.of("bigquery", "tables"))
                        .get("bigquery")
                        .allow(List.of("project", "dataset")));
        return () -> publish.entries().stream()
                .map(entry -> new PublishTarget(
                        entry.name(),
                        entry.place(),
                        entry.get("bigquery").get("project").as(text -> matching(text, "[a-z][a-z0-9.:-]*")),
                        entry.get("bigquery").get("dataset").as(text -> matching(text, "\\w{1,1024}")),
                        entry.get("tables").items().stream()
                                .map(table -> table.as(TableName::parse))
                                .distinct()
                                .toList()))
                .toList();
    }

    private static String matching(String text, String pattern) {
        if (!text.matches(pattern)) {
            throw new UserError(Words.quote(text) + " is not a name that BigQuery allows.");
        }
        return text;
    }
}
