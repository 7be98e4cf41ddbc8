package dev.varve.command.dml;

import static java.util.Objects.requireNonNull;

import dev.varve.lake.catalog.Ownership;
import dev.varve.lake.table.TableSnapshot;
import dev.varve.lake.workspace.QueryContext;
import dev.varve.lake.workspace.Workspace;
import dev.varve.lake.workspace.WriteSession;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.sql.SqlText;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** An SQL statement that changes a table. It makes one commit, or none. */
public sealed interface Statement permits CreateTable, Insert, RowLevelStatement, AlterTable, DropTable {
    /** What a statement did. */
    record Effect(String operation, TableName table, long version, long rows) {}

    /** Returns empty if the text is a query. */
    static Optional<Statement> parse(SqlText text) {
        StatementTokens tokens = new StatementTokens(text);
        Map<String, Function<StatementTokens, Statement>> parsers = Map.of(
                "create",
                CreateTable::parse,
                "insert",
                Insert::parse,
                "update",
                RowLevelStatement::parseUpdate,
                "delete",
                RowLevelStatement::parseDelete,
                "merge",
                RowLevelStatement::parseMerge,
                "alter",
                AlterTable::parse,
                "drop",
                DropTable::parse);
        return parsers.keySet().stream()
                .filter(tokens::sees)
                .findFirst()
                .filter(tokens::take)
                .map(verb -> requireNonNull(parsers.get(verb)).apply(tokens));
    }

    TableName table();

    /** Refuses a table that this statement may not change. */
    default void check(Workspace workspace, TableSnapshot stored) {
        Ownership.requireFree(workspace.project(), stored);
    }

    /** Returns whether it makes sense for a table that does not exist. */
    default boolean needsTable() {
        return true;
    }

    /** @param context its session knows the tables that the statement names */
    Effect run(WriteSession writer, QueryContext context, TableSnapshot stored);
}
