package dev.varve.dbt;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.varve.lake.engine.EngineSession;
import dev.varve.lake.engine.Row;
import dev.varve.project.FilePattern;
import dev.varve.shared.error.Failure;
import dev.varve.shared.schema.ColumnNames;
import dev.varve.shared.sql.Sql;
import dev.varve.shared.sql.SqlText;
import dev.varve.shared.text.Json;
import dev.varve.shared.text.Words;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Gives seeds and sources their settings. */
record Sources(Manifest manifest, Path root, EngineSession session, Notes notes) {
    private static final List<String> ORIGINS = List.of("files", "jdbc", "kafka", "delta", "python");

    void ofSeed(Table table) {
        List<Path> places = manifest.placesOf(table.node, root);
        Path file = places.stream().filter(Files::isRegularFile).findFirst().orElse(places.get(0));
        String delimiter = table.node.config("delimiter").asText(",");
        table.settings
                .put("files", FilePattern.escape(root.relativize(file).toString()))
                .put("delivery", table.keepsDays ? "full" : "static")
                .put("delimiter", delimiter)
                .put("header", true)
                .putArray("skip_rows");
        try {
            declare(table, columnsOf(file, delimiter));
        } catch (Failure e) {
            notes.add(
                    table.node,
                    "Its columns have no types yet, since %s. Import again once it can be read."
                            .formatted(
                                    Files.exists(file)
                                            ? "its file is no CSV file in UTF-8"
                                            : "there is no file " + file));
        }
    }

    private Map<String, SeedColumn> columnsOf(Path file, String delimiter) {
        Map<String, SeedColumn> columns = new LinkedHashMap<>();
        try (EngineSession.Rows rows = session.stream(
                "FROM read_csv(%s, header = false, all_varchar = true, delim = %s, quote = '\"', escape = '\"', comment = '', skip = 0, null_padding = true, hive_partitioning = false, parallel = false)"
                        .formatted(Sql.path(file), Sql.text(delimiter)))) {
            List<SeedColumn> inOrder = Optional.ofNullable(rows.next()).stream()
                    .flatMap(header -> header.values().stream())
                    .map(name -> columns.computeIfAbsent(Objects.toString(name, ""), any -> new SeedColumn()))
                    .toList();
            for (Row row = rows.next(); row != null; row = rows.next()) {
                for (int i = 0; i < inOrder.size(); i++) {
                    Optional.ofNullable(row.values().get(i))
                            .map(String::valueOf)
                            .ifPresent(inOrder.get(i)::add);
                }
            }
        }
        return columns;
    }

    /** dbt-duckdb has DuckDB copy the file, which takes the text NULL as it is. */
    private void declare(Table table, Map<String, SeedColumn> columns) {
        String adapter = manifest.metadata("adapter_type");
        Set<String> nulls = new TreeSet<>();
        ObjectNode types = Json.object();
        columns.forEach((header, column) -> {
            String given = table.node.config("column_types").path(header).asText("");
            Optional<String> declared = column.declared(given, adapter);
            String type = declared.orElse(given.isEmpty() ? column.type() : "string");
            String name = ColumnNames.declared(header);
            if (!name.isEmpty()) {
                types.put(name, type);
            }
            if (!adapter.equals("duckdb") || !type.equals("string")) {
                nulls.addAll(column.nulls);
            }
            if (!name.equalsIgnoreCase(header)) {
                notes.add(
                        table.node,
                        "Its column %s is called %s here. Use that name in its readers."
                                .formatted(Words.quote(header), Words.quote(name)));
            }
            if (declared.isEmpty() && !given.isEmpty()) {
                notes.add(
                        table.node,
                        "Its column %s is a string, since Varve has no type %s. Cast it in its readers."
                                .formatted(name, given));
            }
            if (column.hasPercent && !type.equals("string")) {
                types.put(name, "double");
                notes.add(
                        table.node,
                        "In %s, Varve takes 5%% for 0.05, where dbt took it for 5. Multiply it in its readers."
                                .formatted(name));
            }
            if (column.hasComma && !type.equals("string")) {
                table.settings.put("decimal", ".");
            }
        });
        nulls.stream()
                .filter(spelling -> !spelling.isEmpty())
                .forEach(spelling -> table.settings.withArrayProperty("nulls").add(spelling));
        table.settings.set("columns", types);
    }

    /** A header loses its leading underscore unless its column is declared, so those are that dbt describes, or that a reader of this source alone names. */
    void ofSource(Table table, List<Table> readers) {
        if (ORIGINS.stream().noneMatch(table.node.meta("varve")::has)) {
            table.settings.put("files", "landing/%s/%s.*".formatted(table.name.schema(), table.name.table()));
            notes.add(
                    table.node,
                    "Say where %s comes from, in varve.yaml or under meta.varve in dbt. Until then, it waits for an export at %s."
                            .formatted(table.name, table.settings.path("files").asText()));
        }
        Stream.concat(
                        table.node.json().path("columns").propertyStream().map(Map.Entry::getKey),
                        readers.stream()
                                .filter(reader -> reader.inputs.size() == 1)
                                .flatMap(reader -> columnsIn(new SqlText(reader.sql))))
                .map(name -> name.toLowerCase(Locale.ROOT))
                .filter(name -> name.startsWith("_")
                        && ColumnNames.declared(name).equals(name)
                        && table.setting("delta").isMissingNode())
                .forEach(name -> table.settings.withObjectProperty("columns").putObject(name));
    }

    /** Leaves out the names that the query itself gives to a column, a table or a CTE. */
    private static Stream<String> columnsIn(SqlText sql) {
        Map<Boolean, List<String>> byOwn = IntStream.range(0, sql.tokens().size())
                .filter(at -> sql.tokens().get(at).type() != SqlText.TokenType.STRING)
                .boxed()
                .collect(Collectors.partitioningBy(
                        at -> sql.has(at - 1, "as")
                                || sql.has(at + 1, "as", "(")
                                || sql.has(at + 1, ".")
                                || sql.has(at + 1, "("),
                        Collectors.mapping(at -> sql.tokens().get(at).name(), Collectors.toList())));
        return byOwn.getOrDefault(false, List.of()).stream()
                .filter(name -> name.startsWith("_")
                        && !byOwn.getOrDefault(true, List.of()).contains(name));
    }
}
