package dev.varve.dbt;

import dev.varve.project.ProjectReader;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.text.Words;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/** The tables of an import, with the names that they get. */
final class Tables {
    private static final int LONGEST_NAME = 100;

    private final Map<String, Table> byId = new HashMap<>();
    private final Map<List<String>, Table> byRelation = new HashMap<>();
    private final Map<TableName, Table> byName = new LinkedHashMap<>();
    private final String project;

    /** A source that names the relation of a seed or a model is that table. */
    Tables(Manifest manifest, Notes notes) {
        this.project = manifest.metadata("project_name");
        for (Node node : Stream.concat(
                        manifest.nodes("seed", "model", "snapshot").stream(), manifest.all("sources").stream())
                .toList()) {
            List<String> relation = Stream.of(node.text("database"), node.text("schema"), node.alias())
                    .filter(part -> !part.isEmpty())
                    .map(part -> part.toLowerCase(Locale.ROOT))
                    .toList();
            Table table = byRelation.get(relation);
            if (table == null || !node.is("source")) {
                table = add(node, node.alias());
                if (!table.name.table().equalsIgnoreCase(node.alias())) {
                    notes.add(
                            node,
                            "It is called %s here, since %s is taken, or is no table name."
                                    .formatted(table.name, Words.quote(node.alias())));
                }
            }
            if (!node.materialized().equals("ephemeral")) {
                byRelation.putIfAbsent(relation, table);
                byRelation.putIfAbsent(relation.subList(Math.max(0, relation.size() - 2), relation.size()), table);
            }
            byId.put(node.id(), table);
        }
    }

    /** Every table gets a schema, since a name without one could be taken for a CTE of the same name. */
    Table add(Node node, String alias) {
        String schema = Stream.of(node.text("schema"), project, "dbt")
                .map(Tables::word)
                .filter(name -> !name.isEmpty() && ProjectReader.isOwnSchema(name))
                .findFirst()
                .orElseThrow();
        String stem = StringUtils.defaultIfEmpty(word(alias), "unnamed").replaceFirst("__rejects$", "_rejects");
        TableName name = new TableName(schema, stem);
        for (int number = 2; byName.containsKey(name); number++) {
            name = new TableName(schema, stem + "_" + number);
        }
        Table table = new Table(node, name);
        byName.put(name, table);
        return table;
    }

    private static String word(String text) {
        return StringUtils.left(
                text.toLowerCase(Locale.ROOT)
                        .replaceAll("[^\\p{L}\\p{N}_]+", "_")
                        .replaceFirst("^_+", ""),
                LONGEST_NAME);
    }

    /** Has all that names one table name another in its place. */
    void redirect(Table from, Table to) {
        Stream.of(byId, byRelation).forEach(index -> index.replaceAll((key, table) -> table == from ? to : table));
    }

    List<Table> all() {
        return List.copyOf(byName.values());
    }

    Optional<Table> withId(String id) {
        return Optional.ofNullable(byId.get(id));
    }

    /** @param parts in lower case, with or without the database */
    Optional<Table> at(List<String> parts) {
        return Optional.ofNullable(byRelation.get(parts));
    }

    Optional<Table> named(String name) {
        return TableName.tryParse(name).map(byName::get);
    }
}
