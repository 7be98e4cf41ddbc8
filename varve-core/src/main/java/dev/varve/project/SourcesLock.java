package dev.varve.project;

import dev.varve.shared.error.Failure;
import dev.varve.shared.error.UserError;
import dev.varve.shared.schema.Column;
import dev.varve.shared.schema.ColumnType;
import dev.varve.shared.schema.Schema;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.text.Json;
import dev.varve.shared.text.Words;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.UnaryOperator;

/** The file that holds the columns of the sources and of the free tables, so that a checkout without data can be checked. */
public final class SourcesLock {
    public static final String FILE = "sources.lock.yaml";

    private SourcesLock() {}

    /** Returns nothing if the project has no such file. */
    public static Map<TableName, Schema> read(Path root) {
        Map<TableName, Schema> tables = new TreeMap<>();
        if (Files.exists(root.resolve(FILE))) {
            for (YamlValue table : YamlValue.parse(FILE, ProjectFiles.text(root, FILE), UnaryOperator.identity())
                    .entries()) {
                tables.put(
                        TableName.tryParse(table.name())
                                .orElseThrow(() -> table.error(Words.quote(table.name())
                                        + " is not a table name. Write the file again with varve check --save.")),
                        new Schema(table.entries().stream()
                                .map(column -> new Column(column.name(), column.as(ColumnType::parse)))
                                .toList()));
            }
        }
        return tables;
    }

    /** Returns whether the file can hold these columns. A struct's field must have a plain name for that. */
    public static boolean canHold(Schema schema) {
        return schema.columns().stream().allMatch(column -> hasPlainFields(column.type()));
    }

    private static boolean hasPlainFields(ColumnType type) {
        try {
            return ColumnType.parse(type.toString()).toString().equalsIgnoreCase(type.toString());
        } catch (UserError e) {
            return false;
        }
    }

    public static void write(Path root, Map<TableName, Schema> tables) {
        StringBuilder yaml = new StringBuilder(
                "# Written by varve check --save. Commit it, so that a checkout without data can be checked and tested.\n");
        new TreeMap<>(tables).forEach((table, schema) -> {
            yaml.append(scalar(table.toString())).append(":\n");
            schema.columns()
                    .forEach(column -> yaml.append("  %s: %s\n"
                            .formatted(
                                    scalar(column.name()), scalar(column.type().toString()))));
        });
        try {
            Files.writeString(root.resolve(FILE), yaml);
        } catch (IOException e) {
            throw Failure.cannot("write " + FILE, e);
        }
    }

    private static String scalar(String text) {
        return text.matches("[a-zA-Z_][\\w.]*") ? text : Json.quote(text);
    }
}
