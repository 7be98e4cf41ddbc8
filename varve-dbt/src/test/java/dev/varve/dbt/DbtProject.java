package dev.varve.dbt;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.varve.ImportReport;
import dev.varve.Story;
import dev.varve.shared.text.Json;
import java.util.regex.Pattern;

/** A manifest as dbt would write it, for a project in a story's folder. Changes to a node are given as JSON with single quotes. */
final class DbtProject {
    final ObjectNode manifest = json("""
            {'metadata': {'dbt_schema_version': 'https://schemas.getdbt.com/dbt/manifest/v12.json', 'dbt_version': '1.9.0', 'project_name': 'shop',
              'adapter_type': 'duckdb', 'invocation_id': 'one'}, 'nodes': {}, 'sources': {}}""");

    private final Story story;

    DbtProject(Story story) {
        this.story = story;
    }

    static ObjectNode json(String text) {
        return (ObjectNode) Json.parse(text.replace('\'', '"').replace('^', '\''));
    }

    /** In the query, {@code @name} is a relation. */
    ObjectNode node(String type, String name, String sql, String more) {
        ObjectNode node = manifest.withObjectProperty(type.equals("source") ? "sources" : "nodes")
                .putObject(name);
        node.put("resource_type", type)
                .put("name", name)
                .put("alias", name)
                .put("database", "db")
                .put("schema", "main")
                .put("package_name", "shop");
        node.put("compiled_code", sql.replaceAll("@(\\w+)", "\"db\".\"main\".\"$1\""));
        Pattern.compile("(?:@|from __dbt__cte__)(\\w+)")
                .matcher(sql)
                .results()
                .forEach(read -> node.withObjectProperty("depends_on")
                        .withArrayProperty("nodes")
                        .add(read.group(1)));
        return node.setAll(json("{" + more + "}"));
    }

    DbtProject model(String name, String materialized, String sql) {
        node("model", name, sql, "'config': {'materialized': '" + materialized + "'}");
        return this;
    }

    DbtProject seed(String name, String config, String... lines) {
        story.write("seeds/" + name + ".csv", String.join("\n", lines) + "\n");
        node("seed", name, "", "'original_file_path': 'seeds/%s.csv', 'config': {%s}".formatted(name, config));
        return this;
    }

    /** @param sql its compiled query, which at least names what it reads */
    DbtProject test(String generic, String on, String arguments, String config, String sql) {
        node(
                "test",
                generic + manifest.path("nodes").size(),
                sql,
                "'attached_node': '%s', 'test_metadata': {'name': '%s', 'kwargs': {%s}}, 'config': {%s}"
                        .formatted(on, generic, arguments, config));
        return this;
    }

    ImportReport imported(String dialect) {
        return story.varve().importDbt(story.write("target/manifest.json", manifest.toString()), dialect);
    }

    ImportReport imported() {
        return imported(null);
    }
}
