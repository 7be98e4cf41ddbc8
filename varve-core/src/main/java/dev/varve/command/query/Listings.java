package dev.varve.command.query;

import dev.varve.lake.engine.duckdb.ConfinedSession;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.sql.Sql;
import dev.varve.shared.sql.SqlText;
import java.util.List;
import java.util.Locale;

/** {@code SHOW TABLES} and its like, as queries of the information schema. They keep the columns that DuckDB gives them. */
public final class Listings {
    private static final String TABLES = """
            SELECT %s AS name, TABLE_COMMENT AS description FROM information_schema.tables WHERE %s ORDER BY 1""";

    private static final String ALL_TABLES = """
            SELECT table_catalog AS database, table_schema AS schema, table_name AS name,
                   list(column_name ORDER BY ordinal_position) AS column_names,
                   list(data_type ORDER BY ordinal_position) AS column_types, false AS temporary
            FROM information_schema.columns GROUP BY ALL ORDER BY ALL""";

    private Listings() {}

    /** Returns the query that answers a statement, or the statement itself if it lists nothing. */
    public static SqlText asQuery(SqlText statement) {
        if (!statement.has(0, "show") && !statement.has(0, "describe")) {
            return statement;
        }
        List<SqlText.Token> tokens = statement.tokens();
        if (tokens.size() == 4 && (statement.has(1, "tables", "from") || statement.has(1, "tables", "in"))) {
            return new SqlText(TABLES.formatted(
                    "table_name", "table_schema = " + Sql.text(tokens.get(3).name())));
        }
        return switch (statement.from(1).normalized().toLowerCase(Locale.ROOT)) {
            case "tables" ->
                new SqlText(TABLES.formatted(
                        "concat_ws('.', nullif(table_schema, %s), table_name)"
                                .formatted(Sql.text(TableName.DEFAULT_SCHEMA)),
                        "true"));
            case "", "all tables" -> new SqlText(ALL_TABLES);
            case "schemas" ->
                new SqlText(
                        "SELECT catalog_name AS database_name, schema_name FROM information_schema.schemata ORDER BY ALL");
            case "databases" -> new SqlText("SELECT %s AS database_name".formatted(Sql.text(ConfinedSession.CATALOG)));
            default -> statement;
        };
    }
}
