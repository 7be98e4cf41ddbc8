package dev.varve.project;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.varve.shared.error.UserError;
import dev.varve.shared.schema.SystemColumns;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.text.Words;
import dev.varve.shared.time.Grain;
import dev.varve.shared.time.Slice;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** Reads the files of {@code tests/}. */
public final class TestReader {
    private static final List<String> OF_A_STEP = List.of("given", "expect", "fails", "date");

    private final Project project;

    private TestReader(Project project) {
        this.project = project;
    }

    public static List<TestCase> read(Project project) {
        Path root = project.root();
        ProjectFiles.files(root, "tests/", ".sql").stream().findFirst().ifPresent(file -> {
            throw new FileLine(file, 1)
                    .error(
                            "a test is written in YAML. A query that finds bad rows goes under a model's expect, as in check: not exists (select …).");
        });
        Map<String, TestCase> tests = new LinkedHashMap<>();
        for (String file : ProjectFiles.files(root, "tests/", ".yaml", ".yml")) {
            for (YamlValue entry : YamlValue.parse(file, ProjectFiles.text(root, file), UnaryOperator.identity())
                    .items()) {
                TestCase test = new TestReader(project).test(entry);
                TestCase other = tests.put(test.name(), test);
                if (other != null) {
                    throw entry.error("the test %s is also in %s. Rename one."
                            .formatted(Words.quote(test.name()), other.place()));
                }
            }
        }
        return List.copyOf(tests.values());
    }

    private TestCase test(YamlValue entry) {
        entry.allow(Stream.concat(Stream.of("name", "description", "steps"), OF_A_STEP.stream())
                .toList());
        YamlValue steps = entry.get("steps");
        if (steps.isGiven()) {
            OF_A_STEP.forEach(key -> entry.get(key).refuse("stands beside steps. Move it into a step."));
        }
        TestCase test = new TestCase(
                entry.get("name").text(),
                entry.place(),
                steps.isGiven()
                        ? steps.items().stream()
                                .map(step -> step(step.allow(OF_A_STEP)))
                                .toList()
                        : List.of(step(entry)));
        if (test.expected().isEmpty()) {
            throw entry.error("the test %s expects nothing. Add expect, or fails.".formatted(Words.quote(test.name())));
        }
        return test;
    }

    private TestCase.Step step(YamlValue step) {
        return new TestCase.Step(
                step.place(),
                step.get("date").optional(TestReader::day),
                byTable(step.get("given"), this::given),
                byTable(step.get("expect"), this::rows),
                byTable(step.get("fails"), entry -> entry.optional().orElse("")));
    }

    private static LocalDate day(String text) {
        if (Slice.parse(text).grain() != Grain.DAY) {
            throw new UserError("write a day, such as 2020-06-25.");
        }
        return LocalDate.parse(text);
    }

    private static <T> Map<TableName, T> byTable(YamlValue tables, Function<YamlValue, T> read) {
        Map<TableName, T> all = new LinkedHashMap<>();
        for (YamlValue entry : tables.entries()) {
            TableName table = TableName.tryParse(entry.name())
                    .orElseThrow(() ->
                            entry.error(Words.quote(entry.name()) + " is not a table name. Check the indentation."));
            if (all.put(table, read.apply(entry)) != null) {
                throw entry.error(table + " is given twice. Remove one.");
            }
        }
        return all;
    }

    /** A list whose rows name their {@code _slice} is given as those slices. */
    private List<TestCase.Rows> given(YamlValue table) {
        if (!table.isList()
                || table.items().stream()
                        .noneMatch(row ->
                                row.isMapping() && row.get(SystemColumns.SLICE).isGiven())) {
            return rows(table);
        }
        Map<Slice, List<JsonNode>> slices = new TreeMap<>();
        for (YamlValue item : table.items()) {
            ObjectNode row = row(item);
            row.remove(SystemColumns.SLICE);
            slices.computeIfAbsent(
                            item.get(SystemColumns.SLICE).as(text -> slice(table, text)), slice -> new ArrayList<>())
                    .add(row);
        }
        return slices.entrySet().stream()
                .map(slice -> new TestCase.Rows(table.place(), slice.getKey(), slice.getValue(), Optional.empty()))
                .toList();
    }

    private List<TestCase.Rows> rows(YamlValue table) {
        if (!table.isMapping() || table.entries().isEmpty()) {
            return List.of(rows(table, Slice.WHOLE));
        }
        List<TestCase.Rows> slices = new ArrayList<>();
        for (YamlValue entry : table.entries()) {
            Slice slice = slice(table, entry);
            if (slices.stream().anyMatch(other -> other.slice().equals(slice))) {
                throw entry.error("the slice " + slice + " is given twice. Put its rows together.");
            }
            slices.add(rows(entry, slice));
        }
        return slices;
    }

    private Slice slice(YamlValue table, String text) {
        return project.definition(TableName.parse(table.name()).owner())
                .map(TableDefinition::grain)
                .orElse(Grain.WHOLE)
                .find(project.calendar().parse(text));
    }

    private Slice slice(YamlValue table, YamlValue entry) {
        try {
            return slice(table, entry.name());
        } catch (UserError e) {
            throw entry.error(e.getMessage() + " Rows go in a list, as in [{id: 1}].");
        }
    }

    private static TestCase.Rows rows(YamlValue rows, Slice slice) {
        if (rows.isList()) {
            return new TestCase.Rows(
                    rows.place(),
                    slice,
                    rows.items().stream().<JsonNode>map(TestReader::row).toList(),
                    Optional.empty());
        }
        if (!rows.isGiven() || rows.isMapping() || rows.isPlain() || rows.text().isBlank()) {
            throw rows.error("write the rows of %s as a list, such as [{id: 1}] or [], or as a file's text after |."
                    .formatted(rows.name()));
        }
        return new TestCase.Rows(rows.place(), slice, List.of(), rows.optional());
    }

    private static ObjectNode row(YamlValue row) {
        if (!row.isMapping()) {
            throw row.error("a row is written with its columns' names, as in {id: 1, name: Ann}.");
        }
        // {id:1} is a column of that name without a value, which would pass for a null.
        row.entries().stream()
                .filter(cell -> !cell.isGiven() && cell.name().contains(":"))
                .findFirst()
                .ifPresent(cell -> {
                    throw cell.error("put a space after the colon in " + Words.quote(cell.name()) + ".");
                });
        row.entries().stream()
                .filter(cell -> !cell.isGiven() && cell.name().matches("\\d.*"))
                .findFirst()
                .ifPresent(cell -> {
                    throw cell.error(
                            "a comma before %s has cut a value in two. Leave it out, or put quotes around the value."
                                    .formatted(cell.name()));
                });
        return (ObjectNode) row.toJson();
    }
}
