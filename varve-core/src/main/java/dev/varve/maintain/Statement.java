package dev.varve.maintain;

import static java.util.Objects.requireNonNull;

import dev.varve.project.Project;
import dev.varve.table.TableSnapshot;
import dev.varve.value.SqlText;
import dev.varve.value.TableName;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** An SQL statement that changes a table. It makes one commit, or none. */
public sealed interface Statement permits CreateTable, Insert, Change, AlterTable, DropTable {
    /** What a statement did. */
    record Effect(String operation, TableName table, long version, long rows) {}

    /** Nothing, if the text is a query. */
    static Optional<Statement> parse(SqlText text) {
        Tokens tokens = new Tokens(text);
        Map<String, Function<Tokens, Statement>> parsers = Map.of(
                "create",
                CreateTable::parse,
                "insert",
                Insert::parse,
                "update",
                Change::parseUpdate,
                "delete",
                Change::parseDelete,
                "merge",
                Change::parseMerge,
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
    default void check(Project project, TableSnapshot stored) {
        Ownership.requireFree(project, stored);
    }

    /** Whether it makes sense for a table that does not exist. */
    default boolean needsTable() {
        return true;
    }

    /** @param bench its session knows the tables that the statement names */
    Effect run(Workbench bench, TableSnapshot stored);
}
