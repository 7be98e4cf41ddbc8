package dev.varve.dbt;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.varve.lake.engine.EngineSession;
import dev.varve.lake.engine.Row;
import dev.varve.project.FilePattern;
import dev.varve.shared.error.Failure;
import dev.varve.shared.schema.ColumnNames;
import dev.varve.shared.schema.SystemColumns;
import dev.varve.shared.sql.Sql;
import dev.varve.shared.sql.SqlText;
import dev.varve.shared.text.Json;
import dev.varve.shared.text.Words;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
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
record Sources(Manifest manifest, Tables tables, Queries queries, Path root, EngineSession session, Notes notes) {
    private static final List<String> ORIGINS = List.of("files", "jdbc", "kafka", "delta", "python");

    void define() {
        List<Table> all = tables.all();
        for (Table table : all) {
            if (table.node.is("seed")) {
                ofSeed(table);
            } else if (table.isSource()) {
                ofSource(
                        table,
                        all.stream()
                                .filter(reader -> reader.inputs.contains(table))
                                .toList());
            }
        }
    }

    private void ofSeed(Table table) {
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
                "FROM read_csv(%s, header = false, all_varchar = true, delim = %s, quote = '\"', escape = '\"', comment = '', skip = 0, null_padding = true, strict_mode = false, hive_partitioning = false, parallel = false)"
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
        List<String> values = new ArrayList<>();
        columns.forEach((header, column) -> {
            String given = table.node.config("column_types").path(header).asText("");
            Optional<String> declared = column.declared(given, adapter);
            String type = declared.orElse(given.isEmpty() ? column.type() : "string");
            String name = ColumnNames.declared(header);
            String own = queries.name(name);
            Optional<String> conversion = column.conversion(own, type);
            if (!name.isEmpty()) {
                types.put(name, conversion.isPresent() ? "string" : type);
                values.add(
                        conversion.isEmpty() && name.equalsIgnoreCase(header.strip())
                                ? own
                                : conversion.orElse(own) + " as " + queries.name(header.strip()));
            }
            if (!adapter.equals("duckdb") || !type.equals("string")) {
                nulls.addAll(column.nulls);
            }
            if (name.isEmpty() || SystemColumns.includes(header)) {
                notes.add(
                        table.node,
                        "Its column %s has a name that no table can have here. Give it another in the file."
                                .formatted(Words.quote(header)));
            }
            if (declared.isEmpty() && !given.isEmpty()) {
                notes.add(
                        table.node,
                        "Its column %s is a string, since Varve has no type %s. Cast it in its readers."
                                .formatted(name, given));
            }

            if (column.hasComma && !type.equals("string")) {
                table.settings.put("decimal", ".");
            }
        });
        nulls.stream()
                .filter(spelling -> !spelling.isEmpty())
                .forEach(spelling -> table.settings.withArrayProperty("nulls").add(spelling));
        table.settings.set("columns", types);
        if (values.stream().anyMatch(value -> value.contains(" as "))) {
            readThroughView(table, values);
        }
    }

    /** A source never rounds, and has plain names. So the file gets a source of its own, and the seed becomes a view that does the rest. */
    private void readThroughView(Table seed, List<String> values) {
        Node node = seed.node;
        Table file = tables.add(
                new Node(node.id(), node.json().<ObjectNode>deepCopy().without(List.of("columns", "description"))),
                seed.name.table() + "_file");
        file.settings.setAll(seed.settings);
        seed.settings.removeAll();
        seed.node = new Node(
                node.id(),
                node.json().<ObjectNode>deepCopy().put("resource_type", "model").without(List.of("config", "meta")));
        seed.sql = "select\n  %s\nfrom %s".formatted(String.join(",\n  ", values), queries.name(file));
        seed.inputs.add(file);
    }

    /** A header loses its leading underscore unless its column is declared, so those are that dbt describes, or that a reader of this source alone names. */
    private void ofSource(Table table, List<Table> readers) {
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
