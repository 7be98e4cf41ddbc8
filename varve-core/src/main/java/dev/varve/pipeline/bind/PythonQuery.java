package dev.varve.pipeline.bind;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.varve.lake.engine.EmbeddedSession;
import dev.varve.lake.engine.Row;
import dev.varve.lake.python.Python;
import dev.varve.lake.storage.Scratch;
import dev.varve.lake.table.TableSnapshot;
import dev.varve.lake.workspace.QueryContext;
import dev.varve.project.Model;
import dev.varve.project.PythonCode;
import dev.varve.project.model.Scd2Sql;
import dev.varve.shared.error.Failure;
import dev.varve.shared.schema.Column;
import dev.varve.shared.schema.Schema;
import dev.varve.shared.sql.Relation;
import dev.varve.shared.sql.Sql;
import dev.varve.shared.text.Json;
import dev.varve.shared.time.Slice;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Has a Python model compute one slice. Its inputs go to the worker as files, and its result comes back as one.
 *
 * @param binder has defined what the slice sees of each input
 */
public record PythonQuery(QueryBinder binder, QueryContext context, PythonCode code) {
    /** Returns the code's rows, with their declared types. */
    public Relation rows(Slice slice, String recipe) {
        context.python().settings().requireOwn(code);
        EmbeddedSession session = context.embedded();
        Path output = context.scratch().newFile("parquet");
        session.discardOnClose(output);
        JsonNode answer;
        try (Python.Call call = context.python().open(recipe, session.zone());
                Scratch folder = context.scratch().folder()) {
            ObjectNode request = Json.object()
                    .put("zone", session.zone().getId())
                    .put("folder", folder.path().toAbsolutePath().toString())
                    .put("output", output.toAbsolutePath().toString());
            request.set("values", values());
            ObjectNode inputs = request.putObject("inputs");
            binder.pythonInputs().forEach((name, rows) -> {
                Path file = folder.newFile("parquet");
                session.handOver(rows, file);
                inputs.put(name, file.toAbsolutePath().toString());
            });
            answer = call.ask("model", code, request, slice.in(binder.model().name()), session::isInterrupted);
        }
        return binder.declared(
                answer.path("columns").asInt() == 0
                        ? withoutRows()
                        : typed(
                                session.prepare(
                                        "FROM read_parquet(%s, hive_partitioning = false)".formatted(Sql.path(output))),
                                Json.list(answer.path("untyped"), JsonNode::asText)));
    }

    private ObjectNode values() {
        Map<String, String> literals = binder.pythonValues();
        ObjectNode values = Json.object();
        if (!literals.isEmpty()) {
            Row row = context.session()
                    .query("SELECT " + String.join(", ", literals.values()))
                    .get(0);
            literals.keySet()
                    .forEach(name -> values.set(name, tagged(row.values().get(values.size()))));
        }
        return values;
    }

    private static JsonNode tagged(@Nullable Object value) {
        ArrayNode list = Json.array();
        if (value instanceof List<?> items) {
            items.forEach(item -> list.add(tagged(item)));
            return list;
        }
        if (value instanceof Instant time) {
            return Json.object().put("time", time.toString().replace("Z", "+00:00"));
        }
        if (value instanceof LocalDate || value instanceof BigDecimal) {
            return Json.object().put(value instanceof LocalDate ? "date" : "decimal", value.toString());
        }
        return list.pojoNode(value);
    }

    /** Returns the stored columns that a model's code has given, under their present names and declared types, and any others that it declares. */
    public static Schema expectedColumns(Model model, TableSnapshot stored) {
        Schema declared = model.options().types();
        Schema given = stored.schema().data().filter(name -> !Scd2Sql.isValidity(name));
        return new Schema(Relation.empty(given).renaming(model.rules().was().columns()).schema().columns().stream()
                        .map(column -> new Column(
                                column.name(), declared.type(column.name()).orElse(column.type())))
                        .toList())
                .plus(declared.columns());
    }

    private Schema known() {
        return expectedColumns(
                binder.model(), context.catalog().snapshot(binder.model().name()));
    }

    private Relation withoutRows() {
        if (known().columns().isEmpty()) {
            throw new Failure(
                    code.file()
                            + ": the result has no columns, and the table has none yet. Give an empty table its schema, or declare columns with their types.");
        }
        return Relation.empty(known());
    }

    /** A guess at the type of a column that has only nulls would become that of the whole table. */
    private Relation typed(Relation rows, List<String> untyped) {
        return rows.as(new Schema(rows.schema().columns().stream()
                .map(column -> !untyped.contains(column.name())
                        ? column
                        : new Column(
                                column.name(),
                                known().type(column.name())
                                        .orElseThrow(() -> new Failure(
                                                "%s: the column %s has no value that tells its type. Cast it, or declare it, as in columns: {%2$s: string}."
                                                        .formatted(code.file(), column.name())))))
                .toList()));
    }
}
