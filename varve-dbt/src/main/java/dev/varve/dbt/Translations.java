package dev.varve.dbt;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.varve.lake.python.Python;
import dev.varve.project.PythonCode;
import dev.varve.shared.error.Failure;
import dev.varve.shared.error.UserError;
import dev.varve.shared.text.Json;
import dev.varve.spi.Importer;
import java.io.IOException;
import java.time.ZoneOffset;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.io.IOUtils;

/** Has sqlglot, in the project's Python, translate all of an import's SQL at once. */
final class Translations {
    private static final List<String> DIALECTS = List.of("snowflake", "bigquery", "redshift", "postgres", "databricks");

    private final Map<String, JsonNode> translated = new HashMap<>();
    private final String dialect;
    private final Notes notes;

    Translations(Importer.Request request, Manifest manifest, Supplier<Stream<String>> texts, Notes notes) {
        this.notes = notes;
        this.dialect = request.dialect().orElse("").toLowerCase(Locale.ROOT);
        String adapter = manifest.metadata("adapter_type");
        if (request.dialect().isPresent()) {
            translate(
                    request,
                    texts.get().filter(text -> !text.isBlank()).distinct().toList());
        } else if (!adapter.equals("duckdb") && !adapter.isEmpty()) {
            notes.add(
                    manifest.metadata("project_name"),
                    "Its queries are written for %s, and Varve runs them on DuckDB, where some give other figures. %s"
                            .formatted(
                                    adapter,
                                    DIALECTS.contains(adapter)
                                            ? "Import again with --dialect " + adapter + "."
                                            : "Compare each table with varve diff --against."));
        }
    }

    private void translate(Importer.Request request, List<String> texts) {
        if (!DIALECTS.contains(dialect)) {
            throw new UserError("--dialect takes %s. For DuckDB's own queries, leave it out."
                    .formatted(String.join(", ", DIALECTS)));
        }
        ObjectNode asked = Json.object();
        texts.forEach(asked.putObject("argument").put("dialect", dialect).putArray("texts")::add);
        Python python = request.python().get();
        try (Python.Call call = python.open("sqlglot", ZoneOffset.UTC)) {
            String script = IOUtils.toString(requireNonNull(Translations.class.getResource("translate.py")), UTF_8);
            JsonNode results = call.ask(
                            "call", new PythonCode("translate.py", script, Map.of(), ""), asked, "sqlglot", () -> false)
                    .path("result");
            if (!results.isArray()) {
                throw new Failure(
                        "--dialect needs sqlglot, and %s does not have it. Install it there, or name another Python in varve.yaml, as in python: {command: .venv/bin/python}."
                                .formatted(python.settings().command().get(0)));
            }
            IntStream.range(0, texts.size()).forEach(i -> translated.put(texts.get(i), results.path(i)));
        } catch (IOException e) {
            throw Failure.cannot("read the translator", e);
        }
    }

    /** Returns one of a node's texts as DuckDB's SQL, or as it is. */
    String of(Node node, String text) {
        JsonNode result = translated.getOrDefault(text, MissingNode.getInstance());
        if (result.has("error")) {
            notes.add(
                    node,
                    "sqlglot cannot translate it (%s), so it is as dbt had it. Rewrite it for DuckDB."
                            .formatted(result.path("error").asText()));
        }
        if (result.path("divides").asBoolean()) {
            notes.add(
                    node,
                    "Its / has become //, which cuts off between whole numbers as %s does. A sum may be of another type here, so compare it with varve diff --against."
                            .formatted(dialect));
        }
        return result.path("sql").asText(text);
    }
}
