package dev.varve.dbt;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.varve.shared.text.Json;
import dev.varve.shared.text.Words;
import java.util.List;
import java.util.function.UnaryOperator;

/** Makes an scd2 of each snapshot. */
record Snapshots(Tables tables, Queries queries, Notes notes) {
    private static final String OWN_KEY = "dbt_unique_key";

    /** Gives the readers of a snapshot a view with the columns that dbt adds. */
    Table addView(Table snapshot) {
        Node node = snapshot.node;
        ObjectNode json = Json.object()
                .put("resource_type", "model")
                .put("name", node.name())
                .put("schema", node.text("schema"));
        Table view = tables.add(new Node(node.id() + ".view", json), snapshot.name.table() + "_as_in_dbt");
        UnaryOperator<String> column = name -> queries.name(
                node.config("snapshot_meta_column_names").path(name).asText(name));
        String open = node.config("dbt_valid_to_current").asText("");
        view.sql = """
                select * exclude (_valid_from, _valid_to),
                  md5(concat_ws('|', %s, _valid_from)) as %s,
                  _valid_from::timestamp as %s,
                  _valid_from::timestamp as %s,
                  %s as %s
                from %s""".formatted(
                        keyOf(node).stream().map(queries::name).collect(joining(", ")),
                        column.apply("dbt_scd_id"),
                        column.apply("dbt_updated_at"),
                        column.apply("dbt_valid_from"),
                        open.isEmpty()
                                ? "_valid_to::timestamp"
                                : "coalesce(_valid_to::timestamp, %s)"
                                        .formatted(queries.of(node, open).sql()),
                        column.apply("dbt_valid_to"),
                        queries.name(snapshot));
        view.inputs.add(snapshot);
        tables.redirect(snapshot, view);
        return view;
    }

    private static List<String> keyOf(Node node) {
        List<String> given = Node.texts(node.config("unique_key"));
        List<String> columns =
                given.stream().flatMap(text -> DataTest.columnIn(text).stream()).toList();
        return columns.size() == given.size() ? columns : List.of(OWN_KEY);
    }

    void define(Table snapshot) {
        Node node = snapshot.node;
        if (keyOf(node).equals(List.of(OWN_KEY))) {
            List<String> parts = Node.texts(node.config("unique_key")).stream()
                    .map(part -> queries.of(node, part).sql())
                    .toList();
            snapshot.sql = "select *, %s as %s from (\n%s\n)"
                    .formatted(
                            parts.size() == 1 ? parts.get(0) : "concat_ws('|', " + String.join(", ", parts) + ")",
                            OWN_KEY,
                            snapshot.sql);
        }
        snapshot.settings.put("kind", "scd2").put("sparse", true).set("key", Yaml.oneOrMany(keyOf(node)));
        snapshot.inputs.forEach(Snapshots::keepDays);
        boolean closesGone = node.config("invalidate_hard_deletes").asBoolean()
                || node.config("hard_deletes").asText().equals("invalidate");
        notes.add(
                node,
                "Its history begins with the first run. To carry dbt's over, export that, and name it under history."
                        + (node.config("check_cols").asText().equals("all")
                                ? ""
                                : " A change in any column starts a row, dated by its delivery, so select only those that count%s."
                                        .formatted(
                                                node.config("check_cols").isArray()
                                                        ? ", which were "
                                                                + Words.list(Node.texts(node.config("check_cols")))
                                                        : ""))
                        + (closesGone ? "" : " The row of a key that is gone is closed, which dbt did not do."));
    }

    /** Returns whether the table has a source behind it, without which it would have no days. */
    private static boolean keepDays(Table table) {
        if (table.node.is("snapshot") || table.keepsDays) {
            return table.keepsDays;
        }
        table.keepsDays =
                table.inputs.stream().map(Snapshots::keepDays).toList().contains(true) || table.isSource();
        return table.keepsDays;
    }
}
