package dev.varve.command.query;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.varve.lake.engine.duckdb.ConfinedSession;
import dev.varve.lake.table.TableSnapshot;
import dev.varve.lake.workspace.Workspace;
import dev.varve.project.Grants;
import dev.varve.shared.error.Failure;
import dev.varve.shared.error.UserError;
import dev.varve.shared.schema.Column;
import dev.varve.shared.schema.ColumnType;
import dev.varve.shared.schema.Schema;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.sql.Sql;
import dev.varve.shared.sql.SqlText;
import dev.varve.shared.text.Json;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.IntStream;

/**
 * The views of {@code information_schema}, made from the logs and the project. The engine's own would show only what a query has opened. A table that
 * no query could read, such as one that has not been written, is left out.
 *
 * @param columnsOfViews leaves out those that cannot be read
 */
record InformationSchema(
        Workspace workspace,
        Grants grants,
        Function<TableName, TableSnapshot> versions,
        Function<Set<TableName>, Map<TableName, Schema>> columnsOfViews) {
    /** The engine keeps the real name for itself. */
    static final String SCHEMA = "varve_information_schema";

    private static final String TABLE = "table_catalog, table_schema, table_name";
    private static final String CONSTRAINT = "constraint_catalog, constraint_schema, constraint_name";

    /** The columns of each view. Those that are marked with # hold numbers. A lake has no constraints, but tools ask for them. */
    private static final Map<String, String> VIEWS = Map.of(
            "schemata",
            "catalog_name, schema_name, schema_owner, default_character_set_catalog, default_character_set_schema, default_character_set_name, sql_path",
            "tables",
            TABLE + """
                    , table_type, self_referencing_column_name, reference_generation, user_defined_type_catalog, user_defined_type_schema, \
                    user_defined_type_name, is_insertable_into, is_typed, commit_action, TABLE_COMMENT""",
            "views",
            TABLE + ", view_definition, check_option, is_updatable, is_insertable_into",
            "columns",
            TABLE + """
                    , column_name, #ordinal_position, column_default, is_nullable, data_type, #character_maximum_length, #character_octet_length, \
                    #numeric_precision, #numeric_precision_radix, #numeric_scale, #datetime_precision, interval_type, interval_precision, \
                    character_set_catalog, character_set_schema, character_set_name, collation_catalog, collation_schema, collation_name, \
                    domain_catalog, domain_schema, domain_name, udt_catalog, udt_schema, udt_name, scope_catalog, scope_schema, scope_name, \
                    #maximum_cardinality, dtd_identifier, is_self_referencing, is_identity, identity_generation, identity_start, identity_increment, \
                    identity_maximum, identity_minimum, identity_cycle, is_generated, generation_expression, is_updatable, COLUMN_COMMENT""",
            "table_constraints",
            CONSTRAINT + ", " + TABLE
                    + ", constraint_type, is_deferrable, initially_deferred, enforced, nulls_distinct",
            "key_column_usage",
            CONSTRAINT + ", " + TABLE + ", column_name, #ordinal_position, #position_in_unique_constraint",
            "constraint_column_usage",
            TABLE + ", column_name, " + CONSTRAINT,
            "referential_constraints",
            CONSTRAINT
                    + ", unique_constraint_catalog, unique_constraint_schema, unique_constraint_name, match_option, update_rule, delete_rule");

    /** Returns a query with {@link #SCHEMA} where it names one of the views. */
    static SqlText renamedIn(SqlText query) {
        return query.replacing(at -> namesView(query, at) ? Optional.of(SCHEMA) : Optional.empty());
    }

    /** Returns the views that a query names, before {@link #renamedIn}. */
    static Set<TableName> namedIn(SqlText query) {
        return IntStream.range(0, query.tokens().size())
                .filter(at -> namesView(query, at))
                .mapToObj(at -> new TableName(SCHEMA, query.tokens().get(at + 2).name()))
                .collect(toSet());
    }

    private static boolean namesView(SqlText query, int at) {
        List<SqlText.Token> tokens = query.tokens();
        return query.has(at + 1, ".")
                && at + 2 < tokens.size()
                && tokens.get(at).name().equals("information_schema")
                && VIEWS.containsKey(tokens.get(at + 2).name());
    }

    /** The rows go to the engine as one JSON text, which it parses far sooner than as many values. */
    String select(TableName view) {
        ObjectNode columns = Json.object();
        for (String column : requireNonNull(VIEWS.get(view.table())).split(", ", -1)) {
            columns.put(column.replace("#", ""), column.startsWith("#") ? "INTEGER" : "VARCHAR");
        }
        return "SELECT unnest(from_json(%s, %s), recursive := true)"
                .formatted(
                        Sql.text(Json.array().addAll(rows(view.table())).toString()),
                        Sql.text(Json.array().add(columns).toString()));
    }

    private List<ObjectNode> rows(String view) {
        return switch (view) {
            case "schemata" ->
                tables().stream()
                        .map(TableName::schema)
                        .distinct()
                        .map(schema -> Json.object()
                                .put("catalog_name", ConfinedSession.CATALOG)
                                .put("schema_name", schema))
                        .toList();
            case "tables" -> tables().stream().map(this::table).toList();
            case "views" ->
                tables().stream().filter(this::isView).map(this::table).toList();
            case "columns" -> columns();
            default -> List.of();
        };
    }

    /** Returns the tables and views that it lists. */
    List<TableName> tables() {
        return workspace.tables().all().stream()
                .filter(table ->
                        grants.cover(table) && (isView(table) || stored(table).isPresent()))
                .toList();
    }

    private boolean isView(TableName table) {
        return workspace.project().isView(table);
    }

    private Optional<TableSnapshot> stored(TableName table) {
        try {
            return isView(table) ? Optional.empty() : Optional.of(versions.apply(table));
        } catch (Failure | UserError e) {
            // A query that names it hears why.
            return Optional.empty();
        }
    }

    private static ObjectNode named(TableName table) {
        return Json.object()
                .put("table_catalog", ConfinedSession.CATALOG)
                .put("table_schema", table.schema())
                .put("table_name", table.table());
    }

    private ObjectNode table(TableName table) {
        String description = workspace
                .project()
                .definition(table)
                .map(found -> found.rules().description())
                .filter(text -> !text.isEmpty())
                .or(() -> stored(table).map(snapshot -> snapshot.metadata().description()))
                .orElse("");
        return named(table)
                .put("table_type", isView(table) ? "VIEW" : "BASE TABLE")
                .put("TABLE_COMMENT", description.isBlank() ? null : description.strip());
    }

    private List<ObjectNode> columns() {
        List<TableName> tables = tables();
        Map<TableName, Schema> ofViews =
                columnsOfViews.apply(tables.stream().filter(this::isView).collect(toSet()));
        List<ObjectNode> rows = new ArrayList<>();
        for (TableName table : tables) {
            Optional<TableSnapshot> stored = stored(table);
            Map<String, String> comments = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
            stored.ifPresent(snapshot -> comments.putAll(snapshot.metadata().comments()));
            workspace
                    .project()
                    .definition(table)
                    .ifPresent(found -> comments.putAll(found.rules().columnDescriptions()));
            Schema schema = stored.map(TableSnapshot::schema).orElse(ofViews.getOrDefault(table, Schema.EMPTY));
            int position = 0;
            for (Column column : schema.filter(grants::coverColumn).columns()) {
                ObjectNode row = named(table)
                        .put("column_name", column.name())
                        .put("ordinal_position", ++position)
                        .put("is_nullable", "YES")
                        .put("data_type", Sql.type(column.type()))
                        .put("COLUMN_COMMENT", comments.get(column.name()));
                if (column.type() instanceof ColumnType.Decimal decimal) {
                    row.put("numeric_precision", decimal.precision())
                            .put("numeric_precision_radix", 10)
                            .put("numeric_scale", decimal.scale());
                }
                rows.add(row);
            }
        }
        return rows;
    }
}
