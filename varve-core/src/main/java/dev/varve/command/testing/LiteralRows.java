package dev.varve.command.testing;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.DecimalNode;
import dev.varve.lake.workspace.QueryContext;
import dev.varve.pipeline.ingest.format.Cell;
import dev.varve.pipeline.ingest.format.Cursor;
import dev.varve.pipeline.ingest.format.FileNotes;
import dev.varve.pipeline.ingest.format.FileRow;
import dev.varve.pipeline.ingest.format.Formats;
import dev.varve.pipeline.ingest.format.RowFile;
import dev.varve.project.FileLine;
import dev.varve.project.Source;
import dev.varve.project.TestCase;
import dev.varve.shared.schema.Column;
import dev.varve.shared.schema.ColumnType;
import dev.varve.shared.schema.Scalar;
import dev.varve.shared.schema.Schema;
import dev.varve.shared.schema.SystemColumns;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.sql.Relation;
import dev.varve.shared.sql.Sql;
import dev.varve.shared.text.Json;
import dev.varve.shared.text.Words;
import dev.varve.shared.time.Slice;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Rows that a test spells out, on their way into SQL. Column names are in lower case, and a column that a row leaves out is null. */
record LiteralRows(List<Map<String, JsonNode>> rows, List<String> columns) {
    private static final Pattern NUMBER = Pattern.compile("-?(0|[1-9]\\d*)(\\.\\d+)?");

    /** Takes a list as it is, and reads a text as CSV. */
    static LiteralRows of(TestCase.Rows written, QueryContext context) {
        List<Map<String, JsonNode>> rows = new ArrayList<>();
        Set<String> columns = new LinkedHashSet<>();
        written.listed()
                .forEach(row -> rows.add(row.propertyStream()
                        .collect(toMap(
                                cell -> lower(cell.getKey()),
                                Map.Entry::getValue,
                                (one, other) -> {
                                    throw written.place().error("a row names a column twice. Remove one.");
                                },
                                LinkedHashMap::new))));
        written.text().ifPresent(text -> {
            try {
                readCsv(text, context, columns, rows);
            } catch (IOException e) {
                throw written.place().error("the rows cannot be read as CSV: " + e.getMessage() + ".");
            }
        });
        rows.forEach(row -> columns.addAll(row.keySet()));
        return new LiteralRows(rows, List.copyOf(columns));
    }

    private static void readCsv(
            String text, QueryContext context, Set<String> columns, List<Map<String, JsonNode>> rows)
            throws IOException {
        RowFile file = Formats.open(
                new Formats.Request(
                        Files.writeString(context.scratch().newFile("csv"), text),
                        "rows.csv",
                        Source.plain(
                                TableName.parse("rows"),
                                "{header: true, skip_leading_rows: 0, skip_rows: [], encoding: UTF-8}"),
                        Slice.WHOLE,
                        any -> true,
                        new FileNotes(FileNotes.OnDoubt.FAIL)),
                context.session());
        file.header().orElse(List.of()).forEach(name -> columns.add(lower(name)));
        try (Cursor<FileRow> cursor = file.rows()) {
            for (FileRow row = cursor.next(); row != null; row = cursor.next()) {
                if (row.problem() != null || row.cells().size() != row.names().size()) {
                    throw new IOException(row.place() + " does not fit the header");
                }
                Map<String, JsonNode> cells = new LinkedHashMap<>();
                for (int i = 0; i < row.cells().size(); i++) {
                    cells.put(
                            lower(row.names().get(i)),
                            typed(Cell.textOf(row.cells().get(i))));
                }
                rows.add(cells);
            }
        }
    }

    private static JsonNode typed(String field) {
        if (field.isEmpty() || field.matches("true|false")) {
            return Json.parse(field.isEmpty() ? "null" : field);
        }
        return NUMBER.matcher(field).matches()
                ? new DecimalNode(new BigDecimal(field))
                : Json.object().textNode(field);
    }

    private static String lower(String name) {
        return Words.trim(name).toLowerCase(Locale.ROOT);
    }

    /** Gives each row the date that it stands under, in the column that slices its table. */
    LiteralRows dated(String partition, TestCase.Rows written) {
        String column = lower(partition);
        JsonNode date = Json.object().textNode(written.slice().toString());
        List<Map<String, JsonNode>> all = new ArrayList<>();
        for (Map<String, JsonNode> row : rows) {
            Map<String, JsonNode> filled = new LinkedHashMap<>(row);
            if (!filled.computeIfAbsent(column, any -> date).asText().equals(date.asText())) {
                throw written.place()
                        .error("a row under %s has another %s, which is what slices its table. Leave that column out."
                                .formatted(written.slice(), column));
            }
            all.add(filled);
        }
        return new LiteralRows(
                all,
                Stream.concat(columns.stream(), Stream.of(column)).distinct().toList());
    }

    static LiteralRows concat(List<LiteralRows> parts) {
        return new LiteralRows(
                parts.stream().flatMap(part -> part.rows.stream()).toList(),
                parts.stream().flatMap(part -> part.columns.stream()).distinct().toList());
    }

    /** Returns the columns with the types that their values suggest, for a table whose own are not known. */
    Schema inferred() {
        return new Schema(columns.stream()
                .map(column -> new Column(
                        column,
                        infer(rows.stream()
                                .map(row -> row.get(column))
                                .filter(value -> value != null && !value.isNull())
                                .toList())))
                .toList());
    }

    private static ColumnType infer(List<JsonNode> values) {
        Predicate<Predicate<JsonNode>> all =
                test -> !values.isEmpty() && values.stream().allMatch(test);
        if (all.test(JsonNode::isNumber)) {
            return all.test(value -> value.asText().matches("-?\\d{1,18}")) ? Scalar.LONG : Scalar.DOUBLE;
        }
        if (all.test(value -> value.asText().matches("\\d{4}-\\d\\d-\\d\\d([T ]\\d\\d:\\d\\d.*)?"))) {
            return all.test(value -> !value.asText().contains(":")) ? Scalar.DATE : Scalar.TIMESTAMP;
        }
        return all.test(JsonNode::isBoolean) ? Scalar.BOOLEAN : Scalar.STRING;
    }

    /** Refuses a column that the table does not have. */
    LiteralRows within(Schema schema, TableName table, FileLine place) {
        columns.stream().filter(column -> !schema.has(column)).findFirst().ifPresent(column -> {
            throw place.error("%s has no column %s.%s"
                    .formatted(
                            table,
                            column,
                            Words.suggestOrList(column, schema.data().names())));
        });
        return this;
    }

    /** Returns the rows in these columns. Reading them fails for a value that its column's type would change. */
    Relation as(Schema schema) {
        if (rows.isEmpty()) {
            return Relation.empty(schema);
        }
        String values = rows.stream()
                .map(row -> schema.names().stream()
                        .map(column -> Sql.literal(text(column, row.get(lower(column))), Scalar.STRING))
                        .collect(joining(", ", "(", ")")))
                .collect(joining(", "));
        return new Relation(
                "SELECT %s FROM (VALUES %s) AS given(%s)"
                        .formatted(
                                schema.columns().stream()
                                        .map(column -> converted(column) + " AS " + Sql.name(column.name()))
                                        .collect(joining(", ")),
                                values,
                                Sql.names(schema.names())),
                schema);
    }

    private static @Nullable String text(String column, @Nullable JsonNode value) {
        if (value == null || value.isNull()) {
            return null;
        }
        if (column.equals(SystemColumns.SLICE) && value.asText().matches("\\d{4}-\\d\\d(-\\d\\dT\\d\\d)?")) {
            return Slice.parse(value.asText()).value().toString();
        }
        return value.isContainerNode()
                ? value.toString()
                : value.isNumber() ? value.decimalValue().toPlainString() : value.asText();
    }

    private static String converted(Column column) {
        String text = "given." + Sql.name(column.name());
        ColumnType type = column.type();
        if (type.isNested() || type == Scalar.DOUBLE || type == Scalar.FLOAT) {
            return Sql.cast(type.isNested() ? "CAST(" + text + " AS JSON)" : text, type);
        }
        return Sql.exactCast(
                text, Scalar.STRING, type, "%s is of the type %s, which cannot hold ".formatted(column.name(), type));
    }
}
